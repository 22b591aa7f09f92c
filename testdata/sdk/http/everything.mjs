// Runs the reference server on Streamable HTTP. By itself it listens on every interface, and its get-env tool
// hands out the environment.
import { Server } from "node:net";

for (const name of Object.keys(process.env)) delete process.env[name];

const { listen } = Server.prototype;
Server.prototype.listen = function (_port, ready) {
  return listen.call(this, Number(process.argv[2]), "127.0.0.1", ready);
};

await import("@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js");
