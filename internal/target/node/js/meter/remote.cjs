// Runs a meter in a server, for agentkit's package meter.

const { realpathSync } = require("node:fs");
const net = require("node:net");
const { adopt, messageOf } = require("../blame.cjs");
const { Meter } = require("./meter.cjs");

/**
 * @param {number} port
 * @param {string} token
 * @param {string} probe the file that has loaded this one
 */
function connect(port, token, probe) {
  const meter = new Meter(probe);
  const socket = net.connect({ port, host: "127.0.0.1", noDelay: true }).unref();
  socket.on("error", () => {}); // the server goes on without agentkit
  socket.write(`${token}\n`);
  // A request is short, and the next comes only after its answer.
  socket.on("data", (line) => {
    let answer;
    try {
      /** @type {"measure" | "code" | "reached"} */
      const method = JSON.parse(line.toString()).method;
      if (method === "measure") adopt(mainFile());
      answer = { result: meter[method]() };
    } catch (error) {
      answer = { error: messageOf(error) };
    }
    socket.write(`${JSON.stringify(answer)}\n`);
  });
}

function mainFile() {
  try {
    return realpathSync(process.argv[1]);
  } catch {
    return process.argv[1] ?? ""; // it was named without its extension, or there is none
  }
}

exports.connect = connect;
