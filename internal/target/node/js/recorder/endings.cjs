// Lays the end of the agent's process at the door of the call that caused it.

const { blame, caller } = require("../blame.cjs");

/**
 * @typedef {{open: boolean, record: (end: () => import("./events.cjs").End) => void}} State of a call
 * @param {() => State | undefined} current returns the call that started the code that is running now
 */
function watchEndings(current) {
  /** @type {{call?: State, reason: unknown} | undefined} */
  let rejection;

  /** @type {(call: State | undefined, error: unknown, name?: string) => void} */
  const end = (call, error, name) =>
    call?.record(() => {
      const thrown = blame(error);
      const message = thrown.message.split("\n", 1)[0];
      return { result: message, exit: true, thrown: { ...thrown, class: name ?? thrown.class, message } };
    });

  // Listening would change the outcome: Node and some frameworks count the listeners.
  const emit = process.emit;
  process.emit = /** @type {any} */ (
    (/** @type {string} */ event, /** @type {unknown[]} */ ...args) => {
      if (event === "unhandledRejection") rejection = { call: current(), reason: args[0] };
      if (event === "exit") {
        const error = new Error(`process.exit(${process.exitCode ?? ""}) was called`);
        // OpenAI Agents answers an unhandled rejection with an exit of its own.
        if (rejection && /@openai[\\/]agents/.test(error.stack ?? "")) end(rejection.call, rejection.reason);
        else if (current()?.open && caller()) end(current(), error, "process.exit");
      }
      const heard = Reflect.apply(emit, process, [event, ...args]);
      if (event === "uncaughtException" && !heard) {
        if (args[1] === "unhandledRejection" && rejection) end(rejection.call, rejection.reason);
        else end(current(), args[0]);
      }
      return heard;
    }
  );
}

module.exports = { watchEndings };
