// Records the calls that run no tool: handoffs, and calls that something else answers in the tool's place.
// Each is written when it is over, so the tools that a callback uses stay calls of their own.

const { around, begin, safely } = require("./events.cjs");

/**
 * @param {import("./events.cjs").Beginning} call
 * @param {"handoff" | "answered"} handling
 * @param {import("./events.cjs").End} end
 */
function report(call, handling, end) {
  begin({ ...call, handled_as: handling })(() => end);
}

/** @typedef {{value?: any, error?: any}} Ending */

/**
 * Runs a function, and shows an action what it returned or threw.
 * @param {() => any} run
 * @param {(ending: Ending) => void} action
 * @returns {any}
 */
function settle(run, action) {
  /** @param {unknown} value */
  const pass = (value) => {
    safely(() => action({ value }));
    return value;
  };
  /** @param {unknown} error */
  const fail = (error) => {
    safely(() => action({ error }));
    throw error;
  };
  try {
    const result = run();
    return result instanceof Promise ? result.then(pass, fail) : pass(result);
  } catch (error) {
    return fail(error);
  }
}

/**
 * Makes a hook that shows an action how each call of a function ended, and its arguments.
 * @param {(ending: Ending, args: any[]) => void} action
 * @returns {(original: Function) => Function}
 */
function after(action) {
  return (original) => around(original, (args, proceed) => settle(proceed, (ending) => action(ending, args)));
}

module.exports = { after, report, settle };
