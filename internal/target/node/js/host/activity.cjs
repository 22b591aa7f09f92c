// Knows whether anything that a call started is still alive.

const { createHook } = require("node:async_hooks");
const { Call } = require("./call.cjs");

/**
 * Timers and thread-pool jobs, which Node's list of active resources leaves out or cannot tell apart.
 * @type {{_destroyed?: boolean, ondone?: unknown}[]}
 */
let started = [];
let pruneAt = 1024;
/** @type {string[]} */
let atLoad = [];

const handles = () => process.getActiveResourcesInfo().filter((type) => type !== "Timeout");

function prune() {
  started = started.filter((resource) => resource._destroyed === false || resource.ondone);
  pruneAt = 1024 + 2 * started.length;
}

/** Takes what is alive now as the module's own. */
function watch() {
  // These open on first use, and then stay open.
  void [process.stdout, process.stderr];
  atLoad = handles();
  createHook({
    init(_id, type, _trigger, resource) {
      if (type === "PROMISE" || !(type === "Timeout" || type.endsWith("REQUEST")) || !Call.current()) return;
      if (started.length >= pruneAt) prune();
      started.push(resource);
    },
  }).enable();
}

function idle() {
  prune();
  const spare = atLoad.filter((type) => type.endsWith("Wrap"));
  return (
    started.length === 0 && handles().every((type) => spare.includes(type) && spare.splice(spare.indexOf(type), 1))
  );
}

module.exports = { idle, watch };
