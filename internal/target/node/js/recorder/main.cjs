// Loaded ahead of each Node process of an agent. It has the frameworks' files, as they load,
// hand their tool-calling functions to the hooks beside this file.

const Module = require("node:module");
const { pathToFileURL } = require("node:url");
const { isMainThread } = require("node:worker_threads");

function install() {
  const { amend, hook, load, watched } = require("./loader.cjs");
  const { safely } = require("./events.cjs");
  /** @type {(name: string, value: unknown) => unknown} */
  const handOver = (name, value) => safely(() => require("./hooks.cjs").hooks[name](value)) ?? value;
  Object.defineProperty(globalThis, Symbol.for(hook), { value: handOver });

  const loader = /** @type {any} */ (Module);
  const compile = loader.prototype._compile;
  /** @type {(this: NodeJS.Module, source: string, file: string, ...rest: unknown[]) => unknown} */
  loader.prototype._compile = function (source, file, ...rest) {
    const result = compile.call(this, safely(() => amend(source, file)) ?? source, file, ...rest);
    if (watched.has(file)) handOver("module", { exported: this.exports, file });
    return result;
  };

  // Before these versions, hooks on this thread break the loaders that have a thread of their own.
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > 25 || (major === 25 && minor >= 2) || (major === 24 && minor >= 12)) loader.registerHooks({ load });
  else if (isMainThread) loader.register(pathToFileURL(require.resolve("./loader.cjs")));
}

// npm, npx and their like pass the recorder on to the agent, and need none themselves.
if (process.env.AGENTKIT_RECORD && !/[\\/](npm|npx|pnpm|yarn)(-cli)?(\.c?js)?$/.test(process.argv[1] ?? "")) {
  try {
    if (process.env.AGENTKIT_AGENT) require("../agent.cjs").begin(JSON.parse(process.env.AGENTKIT_AGENT));
    install();
  } catch {
    // The agent runs unrecorded, and agentkit says that it saw no calls.
  }
}
