// Works out from a function's text which parameter gets what.

const argumentsName = /arg|param|input|payload/i;
const contextName = /ctx|context|deps/i;

/** @typedef {{name: string, optional: boolean}} Parameter a pattern, such as `{a, b}`, has no name */

/**
 * @param {Function | string} code
 * @returns {Parameter[]}
 */
function parametersOf(code) {
  const text = String(code).replace(/\/\*.*?\*\/|"[^"\n]*"|'[^'\n]*'|\/\/[^\n]*/gs, " ");
  const bare = /^(?:async\s+)?([\w$]+)\s*=>/.exec(text);
  if (bare) return [{ name: bare[1], optional: false }];
  const parts = [""];
  let depth = 0;
  for (const letter of text.slice(text.indexOf("(") + 1)) {
    if (")]}".includes(letter)) depth--;
    if (depth < 0) break;
    if (depth === 0 && letter === ",") parts.push("");
    else if (depth === 0) parts[parts.length - 1] += letter;
    if ("([{".includes(letter)) depth++;
  }
  return parts
    .filter((part) => part.trim())
    .map((part) => ({ name: /^\s*([\w$]*)/.exec(part)?.[1] ?? "", optional: part.includes("=") }));
}

/**
 * @typedef {object} Layout
 * @property {Parameter[]} parameters
 * @property {number} whole the place of the one that takes all the arguments, or -1 if each has its own
 * @property {number} name the place of a dispatcher's tool name, or -1
 */

/**
 * @param {Function} code
 * @param {string[]} listed the names in its schema
 * @returns {Layout}
 */
function toolLayout(code, listed) {
  const parameters = parametersOf(code);
  if (parameters.some(({ name }) => listed.includes(name))) return { parameters, whole: -1, name: -1 };
  const likely = parameters.findIndex(({ name }) => !name || argumentsName.test(name));
  return { parameters, whole: likely < 0 && listed.length > 0 ? 0 : likely, name: -1 };
}

/**
 * @param {Function} code
 * @returns {Layout | undefined} if it takes a name and then arguments
 */
function dispatcherLayout(code) {
  const parameters = parametersOf(code);
  const name = parameters.findIndex((each) => /name|^(tool|fn|action)$/i.test(each.name));
  const next = parameters[name + 1];
  return name >= 0 && next && argumentsName.test(next.name) ? { parameters, whole: name + 1, name } : undefined;
}

/**
 * Returns the setup file's value of a parameter's name or else, if it is required, its state or its context.
 * @param {Parameter} parameter
 * @param {Record<string, any>} given
 */
function supplied({ name, optional }, given) {
  if (Object.hasOwn(given, name)) return given[name];
  if (optional) return undefined;
  return contextName.test(name) ? (given.context ?? given.state) : (given.state ?? given.context);
}

/**
 * Gives the lines to add for the parameters that the setup file has no value for, or "".
 * @param {Parameter[]} parameters
 * @param {Record<string, any>} given
 */
function lacking(parameters, given) {
  const absent = parameters.filter((each) => !each.optional && supplied(each, given) === undefined);
  if (absent.length === 0) return "";
  const names = absent.map(({ name }) => name || "context");
  const lines = names.map((name) => `export const ${name} = …;`).join(" ");
  return `it needs ${names.join(", ")}, which no model sends; put \`${lines}\` in a file that \`setup\` names`;
}

module.exports = { dispatcherLayout, lacking, parametersOf, supplied, toolLayout };
