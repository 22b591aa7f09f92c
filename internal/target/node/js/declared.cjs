// Finds the tools that have a schema but no `execute`: their code is another method, an entry of a
// table, an export of their name, or a dispatcher.

const { dispatcherLayout, toolLayout } = require("./signature.cjs");

/**
 * @typedef {{name: string, description: string, schema: any}} Declaration
 * @typedef {{owner: any, key: string, layout: import("./signature.cjs").Layout}} Site where a tool's function is
 * @typedef {Declaration & Site & {source: object, from: string}} Declared `from` is the export that holds it
 */

const runMethods = ["invoke", "run", "handler", "call", "func", "fn", "function", "execute"];
const dispatches = /^(execute|exec|call|handle|run|invoke|process|route|use)|dispatch/i;
const maxItems = 1000;

/** @param {unknown} value */
const isClass = (value) => typeof value === "function" && /^class\b/.test(Function.prototype.toString.call(value));
/** @param {unknown} value */
const isFunction = (value) => typeof value === "function" && !isClass(value);
/** @param {any} value */
const isHolder = (value) => (typeof value === "object" && value !== null) || isClass(value);

/**
 * Lists an object's own values and its class's methods. No getter is run.
 * @param {any} owner
 * @returns {[string, any][]}
 */
function entriesOf(owner) {
  const prototype = Object.getPrototypeOf(owner);
  const isInstance = prototype && isClass(prototype.constructor);
  if (!isInstance && !isClass(owner)) return Object.entries(owner).slice(0, maxItems);
  const members = { ...(isInstance && Object.getOwnPropertyDescriptors(prototype)) };
  return Object.entries({ ...members, ...Object.getOwnPropertyDescriptors(owner) })
    .filter(([key]) => key !== "constructor" && key !== "prototype")
    .map(([key, member]) => [key, member.value]);
}

/**
 * @param {any} value
 * @returns {Declaration | undefined}
 */
function declarationOf(value) {
  const wrapped = [value.function, value.definition, value.toolSpec];
  const entry = wrapped.find((each) => typeof each === "object" && each?.name) ?? value;
  const schema = entry.inputSchema?.json ?? entry.inputSchema ?? entry.input_schema ?? entry.parameters;
  const isJson = schema?.type === "object" && !schema["~standard"];
  if (typeof entry.name !== "string" || !isJson) return undefined;
  return { name: entry.name, description: String(entry.description ?? ""), schema };
}

/** @param {any} owner */
const runMethodOf = (owner) =>
  runMethods.find((key) => isFunction(owner[key]) && owner[key] !== Function.prototype.call);

/**
 * @param {any[]} owners
 * @param {string[]} names of the tools
 * @returns {Site | undefined}
 */
function dispatcherIn(owners, names) {
  let best;
  let bestRank = 0;
  for (const owner of owners) {
    for (const [key, code] of entriesOf(owner)) {
      const layout = isFunction(code) && dispatcherLayout(code);
      if (!layout) continue;
      // A logger may take a name and arguments too.
      const mentioned = names.filter((name) => String(code).includes(name));
      const rank = 2 * mentioned.length + Number(dispatches.test(key));
      if (rank > bestRank) [best, bestRank] = [{ owner, key, layout }, rank];
    }
  }
  return best;
}

/**
 * Finds a tool's method, or else a function of its name.
 * @param {any} source
 * @param {Declaration} declaration
 * @param {any[]} owners
 * @returns {Site | undefined}
 */
function ownFunction(source, { name, schema }, owners) {
  const method = runMethodOf(source);
  const owner = method ? source : owners.find((each) => Object.hasOwn(each, name) && isFunction(each[name]));
  if (!owner) return undefined;
  const key = method ?? name;
  return { owner, key, layout: toolLayout(owner[key], Object.keys(schema.properties ?? {})) };
}

/**
 * @param {any} exported
 * @returns {Declared[]}
 */
function declaredIn(exported) {
  /** @type {Set<any>} what may hold a function */
  const owners = new Set();
  /** @type {Map<object, Declaration & {from: string}>} */
  const declarations = new Map();
  /** @type {(value: any, from: string, depth: number) => void} */
  const visit = (value, from, depth) => {
    if (!isHolder(value) || owners.has(value) || depth > 3) return;
    const declaration = declarationOf(value);
    if (declaration) {
      // A framework's own tools have their adapters.
      const isKnown = value.execute || value.lc_namespace || (value.type === "function" && value.invoke);
      if (!isKnown || isClass(value)) declarations.set(value, { ...declaration, from });
      return;
    }
    owners.add(value);
    for (const [key, item] of entriesOf(value)) {
      try {
        visit(item, depth === 0 ? key : from, depth + 1);
      } catch {
        // A getter that throws holds no tool.
      }
    }
  };
  visit(exported, "", 0);

  const names = [...declarations.values()].map(({ name }) => name);
  const dispatcher = names.length > 0 ? dispatcherIn([...owners], names) : undefined;
  return [...declarations].flatMap(([source, declaration]) => {
    const site = ownFunction(source, declaration, [...owners]) ?? dispatcher;
    return site ? [{ ...declaration, ...site, source }] : [];
  });
}

/**
 * Reports whether an export is a class of tools or a function that makes them, without running it.
 * @param {string} name
 * @param {any} value
 */
function isMaker(name, value) {
  if (isFunction(value)) return /^(make|create|build|get)\w*tool/i.test(name);
  if (!isClass(value) || declarationOf(value)) return false;
  return !!runMethodOf(value.prototype) && /\b(inputSchema|input_schema|parameters)\b/.test(String(value));
}

module.exports = { declaredIn, isClass, isMaker, runMethodOf };
