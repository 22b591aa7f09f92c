// Lets agentkit look at the `context` and the `state` of the setup file, and reset them.

const { clone, entries, isData, putBack } = require("./copies.cjs");

// An object with more values than this is shown by its changed records alone.
const maxWhole = 2000;
// An object or a list with more members than this is a table of records.
const maxRecord = 50;

/**
 * Returns a copy in the types of JSON.
 * @param {any} copy
 * @returns {unknown}
 */
function plain(copy) {
  if (Array.isArray(copy) || copy instanceof Set) return [...copy].map(plain);
  if (isData(copy)) return Object.fromEntries(entries(copy).map(([key, item]) => [String(key), plain(item)]));
  if (copy instanceof Date || typeof copy === "bigint") return String(copy);
  return Object(copy) === copy || typeof copy === "symbol" ? null : (copy ?? null);
}

/**
 * Returns what is left of room once the values in a copy are counted. It stops below zero.
 * @param {any} copy
 * @param {number} room
 * @returns {number}
 */
function roomLeft(copy, room) {
  let left = room;
  for (const [, item] of isData(copy) ? entries(copy) : []) {
    if (left < 0) break;
    left = roomLeft(item, left - 1);
  }
  return left;
}

/**
 * @param {string} name
 * @param {any} first
 * @param {any} now
 * @param {number} depth
 * @returns {{name: string, now: unknown, first: unknown}[]}
 */
function changedRecords(name, first, now, depth) {
  if (Object.is(first, now)) return [];
  const isTable = isData(first) && isData(now) && (depth < 2 || entries(first).length > maxRecord);
  if (!isTable) return [{ name, now: plain(now), first: plain(first) }];
  const [was, present] = [new Map(entries(first)), new Map(entries(now))];
  const keys = new Set([...was.keys(), ...present.keys()]);
  return [...keys].flatMap((key) =>
    changedRecords(`${name}.${String(key)}`, was.get(key), present.get(key), depth + 1),
  );
}

class Held {
  #stale = false;
  #first;
  #latest;
  #saved = new Map();

  /** @param {Record<string, unknown>} exported by the setup file */
  constructor({ context, state }) {
    /** @type {Record<string, any>} */
    this.roots = Object.fromEntries(Object.entries({ context, state }).filter(([, value]) => isData(value)));
    this.#first = clone(this.roots);
    this.#latest = this.#first;
  }

  /** Notes that a call may have changed the objects. */
  touch = () => {
    this.#stale = true;
  };

  /** @returns {Record<string, any>} */
  copy() {
    if (this.#stale) this.#latest = clone(this.roots, this.#latest);
    this.#stale = false;
    return this.#latest;
  }

  /** @param {boolean} whole */
  look(whole) {
    return Object.entries(this.copy()).flatMap(([name, now]) => {
      const isLarge = roomLeft(this.#first[name], maxWhole) < 0;
      return isLarge && !whole ? changedRecords(name, this.#first[name], now, 0) : [{ name, now: plain(now) }];
    });
  }

  /** @param {string} name */
  save(name) {
    this.#saved.set(name, this.copy());
    return true;
  }

  /** @param {string} name */
  restore(name) {
    const saved = this.#saved.get(name);
    if (this.copy() === saved) return true;
    putBack(saved, this.#latest);
    this.#latest = clone(this.roots, saved);
    return this.#latest === saved; // a frozen object cannot be put back
  }
}

exports.Held = Held;
