// The pipe to agentkit, moved out of reach of the user's code.

const { closeSync, openSync, writeSync } = require("node:fs");
const { Socket } = require("node:net");

// The user's code may replace any of these.
const { parse, stringify } = JSON;
const exit = process.exit.bind(process);
const relaunched = "AGENTKIT_RELAUNCHED";

/**
 * Returns new descriptors for stdin and stdout, and leaves 0 empty and 1 joined to stderr.
 * @param {string[]} flags that Node must run with
 */
function moveStdio(flags) {
  if (process.env[relaunched]) {
    delete process.env[relaunched];
    return [3, 4];
  }
  const moved = flags.length === 0 && reopen();
  if (moved) {
    // Node has no dup2, but a new descriptor takes the lowest free number.
    closeSync(0);
    openSync("/dev/null", "r");
    closeSync(1);
    openSync("/dev/fd/2", "w");
    return moved;
  }
  const { status, signal } = require("node:child_process").spawnSync(
    process.execPath,
    [...flags, ...process.execArgv, ...process.argv.slice(1)],
    { stdio: ["ignore", 2, 2, 0, 1], env: { ...process.env, [relaunched]: "1" } },
  );
  if (signal) process.kill(process.pid, signal);
  return exit(status ?? 1);
}

function reopen() {
  try {
    return process.platform !== "win32" && [openSync("/dev/fd/0", "r"), openSync("/dev/fd/1", "w")];
  } catch {
    return false;
  }
}

/**
 * Writes all of a text before it returns, since the process may be about to end.
 * @param {number} fd
 * @param {string} text
 */
function writeAll(fd, text) {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(fd, bytes, done);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN") return;
    }
  }
}

/** @param {string[]} flags that Node must run with */
function openChannel(flags) {
  const [input, output] = moveStdio(flags);
  /** @param {{id: number, result?: unknown, error?: unknown}} message */
  const send = (message) => writeAll(output, `${stringify({ jsonrpc: "2.0", ...message })}\n`);

  /**
   * Hands over one request at a time. The open socket keeps the process alive, so a
   * promise that never settles is a hang and no exit.
   * @param {(request: {id: number, method: string, params: any}) => Promise<void>} handle
   */
  async function serve(handle) {
    let rest = "";
    for await (const chunk of new Socket({ fd: input, readable: true, writable: false }).setEncoding("utf8")) {
      const lines = chunk.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop();
      for (const line of lines) {
        let request;
        try {
          request = parse(line);
        } catch {
          send({
            id: Number(/"id":(\d+)/.exec(line)?.[1]),
            result: { error: true, text: "the arguments are not JSON" },
          });
          continue;
        }
        await handle(request);
      }
    }
    exit(0);
  }
  return { send, serve };
}

module.exports = { openChannel, writeAll };
