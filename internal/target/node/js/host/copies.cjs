// Copies a live object, and puts it back in place. Copies share what has not changed, so a large state stays cheap.

const { EventEmitter } = require("node:events");

/** @type {WeakMap<object, object>} the live object that each copy was made of */
const originals = new WeakMap();

/**
 * Reports whether a value is data that can be copied. A socket, a date or a promise is kept as it is.
 * @param {any} value
 */
function isData(value) {
  if (typeof value !== "object" || value === null || value instanceof EventEmitter) return false;
  return /^\[object (Object|Array|Map|Set)\]$/.test(Object.prototype.toString.call(value));
}

/**
 * @param {any} value
 * @returns {[any, any][]}
 */
function entries(value) {
  if (value instanceof Set) return [...[...value].entries()];
  return value instanceof Map || Array.isArray(value) ? [...value.entries()] : Object.entries(value);
}

/**
 * Gives target these members in place of its own.
 * @param {any} target
 * @param {[any, any][]} members
 */
function fill(target, members) {
  if (target instanceof Map || target instanceof Set) target.clear();
  else if (Array.isArray(target)) Reflect.set(target, "length", 0);
  else for (const key of Object.keys(target)) Reflect.deleteProperty(target, key);
  for (const [key, item] of members) {
    if (target instanceof Map) target.set(key, item);
    else if (target instanceof Set) target.add(item);
    else Reflect.defineProperty(target, key, { value: item, enumerable: true, writable: true, configurable: true });
  }
  return target;
}

/** @param {any} value */
function emptyLike(value) {
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  return Array.isArray(value) ? [] : {};
}

/**
 * Returns a copy of value that uses the unchanged parts of an earlier copy.
 * @param {any} value
 * @param {any} [like]
 * @param {object[]} parents
 * @returns {any}
 */
function clone(value, like, parents = []) {
  if (!isData(value)) return value;
  if (parents.includes(value)) return reference(value, like);
  const earlier = originals.get(like) === value ? entries(like) : undefined;
  const within = [...parents, value];
  /** @type {Map<any, any> | undefined} */
  let byKey;
  let unchanged = earlier !== undefined;
  const members = entries(value);
  members.forEach((member, at) => {
    const inPlace = earlier?.[at]?.[0] === member[0];
    if (!inPlace) byKey ??= new Map(earlier);
    const was = inPlace ? earlier?.[at][1] : byKey?.get(member[0]);
    member[1] = clone(member[1], was, within);
    unchanged &&= inPlace && Object.is(member[1], was);
  });
  if (unchanged && earlier?.length === members.length) return like;
  const copy = fill(emptyLike(value), members);
  originals.set(copy, value);
  return copy;
}

/** Stands in a copy for an object that holds itself. */
class Reference {}

/**
 * @param {object} value
 * @param {any} like
 */
function reference(value, like) {
  const copy = like instanceof Reference && originals.get(like) === value ? like : new Reference();
  originals.set(copy, value);
  return copy;
}

/**
 * Makes the object that saved is a copy of what it was then, and returns it.
 * @param {any} saved
 * @param {any} now the latest copy of what stands in its place
 * @returns {any}
 */
function putBack(saved, now) {
  const original = originals.get(saved);
  if (!original) return saved;
  if (saved === now || saved instanceof Reference) return original;
  const latest = new Map(originals.get(now) === original ? entries(now) : []);
  return fill(
    original,
    entries(saved).map(([key, item]) => [key, putBack(item, latest.get(key))]),
  );
}

module.exports = { clone, entries, isData, putBack };
