// Watches a whole agent whose model agentkit plays. Package record has the settings and the events.

const { appendFileSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");
const { blame, framesOf, isOwn } = require("./blame.cjs");
const { guardNetwork } = require("./host/guard.cjs");

/** @typedef {{journal: string, allow_hosts: string[] | null, meter: string}} Settings */

// The packages that run an agent's loop. What they throw, they throw for every agent.
const framework =
  /[\\/]node_modules[\\/](?:ai|openai|langchain|@(?:openai|ai-sdk|langchain|anthropic-ai|google|mastra))[\\/]/;

/**
 * Reports whether the user's own code made an error, with no framework between.
 * @param {unknown} error
 */
function isUsers(error) {
  const first = framesOf(error).find((frame) => isOwn(frame) || framework.test(frame.file));
  return first ? isOwn(first) : false;
}

/**
 * Returns an error as a tool.Thrown. A framework may have wrapped one of the user's own.
 * @param {any} error
 */
function describe(error) {
  const chain = [];
  for (let cause = error; cause instanceof Error && chain.length < 10; ) {
    chain.push(cause);
    cause = cause.cause ?? /** @type {any} */ (cause).error;
  }
  const own = chain.reverse().find(isUsers);
  if (own) return blame(own);
  const isFrameworks = framesOf(error).some((frame) => framework.test(frame.file));
  return isFrameworks ? { ...blame(error), file: "", line: 0, framework: true } : blame(error);
}

/** @param {Settings} settings */
function begin(settings) {
  /** @param {() => object} event */
  const write = (event) => {
    try {
      appendFileSync(settings.journal, `${JSON.stringify(event())}\n`);
    } catch {
      // No fault of the watcher's reaches the agent.
    }
  };
  guardNetwork(settings.allow_hosts ?? [], (host) => write(() => ({ blocked: host })));
  process.on("uncaughtExceptionMonitor", (error) => write(() => ({ ending: describe(error) })));
  // Many agents end in main().catch(console.error).
  const print = console.error;
  console.error = (...values) => {
    const error = values.find((value) => value instanceof Error);
    if (error) write(() => ({ raised: describe(error) }));
    print(...values);
  };
  const isLauncher = /[\\/]tsx(?:[\\/]dist[\\/]cli\.mjs)?$/.test(process.argv[1] ?? "");
  if (settings.meter && isMainThread && !isLauncher) {
    const [port, token] = settings.meter.split(" ");
    require("./meter/remote.cjs").connect(Number(port), token, __filename);
  }
}

module.exports = { begin };
