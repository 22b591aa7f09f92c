// Sees what is about to end the process, while its place is still known.

const { blame, caller } = require("../blame.cjs");
const { writeAll } = require("./channel.cjs");

/**
 * @param {(error: unknown, meant: boolean) => boolean} ends is told of an uncaught error, or with
 * meant of a call to process.exit, and says whether the process is to end
 */
function watchEndings(ends) {
  const exit = process.exit.bind(process);
  const emit = process.emit;
  /** @type {unknown} */
  let rejection;
  let ending = false;

  /** @type {(error: unknown, meant: boolean, code: any) => void} */
  const end = (error, meant, code) => {
    if (ending) exit(code);
    if (!ends(error, meant)) return;
    ending = true;
    // Between calls only stderr can tell. This is Node's own form, with the user's frame on top.
    const { class: name, message, file, line } = blame(error);
    const headline = `${/^\w*(Error|Exception)$/.test(name) ? name : "Error"}: ${message}`;
    writeAll(2, `\n^\n\n${headline}\n${file && `    at ${file}:${line}:1\n`}\nNode.js ${process.version}\n`);
    exit(code);
  };

  // Listening would change the outcome: Node and some frameworks count the listeners.
  process.emit = /** @type {any} */ (
    (/** @type {string} */ event, /** @type {unknown[]} */ ...args) => {
      if (event === "unhandledRejection") rejection = args[0];
      const heard = Reflect.apply(emit, process, [event, ...args]);
      if (heard || event !== "uncaughtException") return heard;
      // Node puts a page of advice in the place of a reason that is no error.
      end(args[1] === "unhandledRejection" ? (rejection ?? args[0]) : args[0], false, 1);
      return true;
    }
  );

  process.exit = /** @type {any} */ (
    (/** @type {number | undefined} */ code) => {
      const error = new Error(`process.exit(${code ?? ""}) was called`);
      // OpenAI Agents answers an unhandled rejection with an exit of its own.
      if (rejection !== undefined && !caller()) return end(rejection, false, code);
      end(error, true, code);
      throw error;
    }
  );
}

module.exports = { watchEndings };
