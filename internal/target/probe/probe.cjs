// Logs each error that is thrown, with the code at the place where it was thrown. Or else it loads a meter.

const fs = require("node:fs");
const inspector = require("node:inspector");

const session = new inspector.Session();
/** @type {Map<string, string>} */
const urls = new Map();
/** @type {Map<string, string[]>} */
const sources = new Map();

/**
 * Returns the code from a place to the end of its line.
 * @param {inspector.Debugger.Location} place
 */
function codeAt({ scriptId, lineNumber, columnNumber = 0 }) {
  if (!sources.has(scriptId)) {
    // On this thread the inspector answers before post returns.
    session.post("Debugger.getScriptSource", { scriptId }, (error, reply) => {
      sources.set(scriptId, error ? [] : reply.scriptSource.split("\n"));
    });
  }
  return sources.get(scriptId)?.[lineNumber]?.slice(columnNumber, columnNumber + 40);
}

/** @param {inspector.Debugger.PausedEventDataType} pause */
function log({ callFrames, data }) {
  const thrown = /** @type {inspector.Runtime.RemoteObject | undefined} */ (data);
  const frame = callFrames.find(({ location }) => {
    const url = urls.get(location.scriptId);
    return url && !url.startsWith("node:");
  });
  if (!frame || !thrown?.description) return;
  let stack = thrown.description;
  if (stack === "DOMException") {
    const functionDeclaration = 'function () { return this.name + ": " + this.message; }';
    session.post("Runtime.callFunctionOn", { objectId: thrown.objectId, functionDeclaration }, (_, reply) => {
      stack = String(reply?.result.value);
    });
  }
  const record = {
    stack: stack.slice(0, 2000),
    file: urls.get(frame.location.scriptId),
    line: frame.location.lineNumber + 1,
    code: codeAt(frame.location),
  };
  fs.writeSync(2, `agentkit-probe ${JSON.stringify(record)}\n`);
}

function watchErrors() {
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => urls.set(params.scriptId, params.url));
  session.on("Debugger.paused", ({ params }) => {
    try {
      log(params);
    } catch {
      // A full or closed stderr is no reason to disturb the server.
    }
  });
  session.post("Debugger.enable");
  session.post("Debugger.setPauseOnExceptions", { state: "all" });
}

function loadMeter() {
  try {
    const [port, token] = fs.readFileSync(`${__dirname}/meter.txt`, "utf8").split(" ");
    require(`${__dirname}/js/meter/remote.cjs`).connect(Number(port), token, __filename);
  } catch {
    // The file is gone once the server has started, and the programs that it runs are not measured.
  }
}

// npm, npx and their like pass the probe on to the server, and need none themselves.
if (!/[\\/](npm|npx|pnpm|yarn|tsx)(-cli)?(\.c?js)?$/.test(process.argv[1] ?? "")) {
  if (!fs.existsSync(`${__dirname}/js`)) watchErrors();
  else if (require("node:worker_threads").isMainThread) loadMeter();
}
