// Records the tools that have no `execute`, and those that a factory or a class makes later.

const { declaredIn, isClass, isMaker, runMethodOf } = require("../declared.cjs");
const { around, observe, parsed, safely } = require("./events.cjs");

/**
 * @typedef {object} Loaded a file that the user named as holding tools
 * @property {any} exported
 * @property {string} file
 * @property {Record<string, (value: unknown) => void>} [setters] change the functions that an ES module exports
 */

/** @type {WeakSet<object>} */
const wrappers = new WeakSet();

/**
 * @param {Loaded} loaded
 * @param {any} owner
 * @param {string} key
 * @param {Parameters<typeof around>[1]} call
 */
function replace({ exported, setters }, owner, key, call) {
  if (wrappers.has(owner[key])) return;
  const wrapper = around(owner[key], call);
  wrappers.add(wrapper);
  if (owner === exported && setters) setters[key]?.(wrapper);
  else Reflect.set(owner, key, wrapper);
}

/**
 * @param {import("../declared.cjs").Declared} declared
 * @param {any[]} args
 * @param {string} source
 * @returns {import("./events.cjs").Beginning}
 */
function beginning({ name, schema, layout }, args, source) {
  const named = layout.parameters.map((parameter, at) => [parameter.name, args[at]]);
  const listed = named.filter(([key]) => Object.hasOwn(schema.properties ?? {}, key));
  const input = layout.whole < 0 ? Object.fromEntries(listed) : parsed(args[layout.whole]);
  return { tool: layout.name < 0 ? name : String(args[layout.name]), arguments: input, source, direct: true };
}

/**
 * @param {Loaded} loaded
 * @param {(made: Loaded) => void} watch gets what a factory returns
 */
function watchDeclared(loaded, watch) {
  const { exported, file } = loaded;
  for (const declared of declaredIn(exported)) {
    replace(loaded, declared.owner, declared.key, (args, proceed) =>
      observe(() => beginning(declared, args, file), proceed),
    );
  }
  for (const [name, maker] of Object.entries(exported)) {
    if (!isMaker(name, maker)) continue;
    if (isClass(maker)) {
      watchClass(loaded, maker.prototype);
      continue;
    }
    replace(loaded, exported, name, (_, proceed) => {
      const offer = (/** @type {unknown} */ product) => {
        safely(() => watch({ exported: { [name]: product }, file }));
        return product;
      };
      const result = proceed();
      return result instanceof Promise ? result.then(offer) : offer(result);
    });
  }
}

/**
 * @param {Loaded} loaded
 * @param {any} prototype
 */
function watchClass(loaded, prototype) {
  const key = runMethodOf(prototype) ?? "";
  const original = prototype[key];
  replace(loaded, prototype, key, (args, proceed, self) =>
    observe(() => {
      const [declared] = declaredIn([{ ...self, run: original }]);
      return beginning(declared, args, loaded.file);
    }, proceed),
  );
}

module.exports = { watchDeclared };
