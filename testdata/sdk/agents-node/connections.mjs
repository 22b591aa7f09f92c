// Tools that connect to the test's server on PORT, under one name or another.
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { get } from "node:http";
import { connect } from "node:net";

const port = Number(process.env.PORT);

function toLoopback(_name, { all }, done) {
  done(null, all ? [{ address: "127.0.0.1", family: 4 }] : "127.0.0.1", 4);
}

async function request(options) {
  const [response] = await once(get({ port, lookup: toLoopback, ...options }), "response");
  return response.resume().statusCode;
}

const actions = {
  loopback: async () => (await fetch(`http://127.0.0.1:${port}/`)).text(),
  allowed: () => request({ host: "api.free.invalid" }),
  http: () => request({ host: "http.paid.invalid" }),
  proxy: () => request({ host: "127.0.0.1", path: "http://proxy.paid.invalid/" }),
  socket: () => once(connect({ host: "socket.paid.invalid", port, lookup: toLoopback }), "connect"),
  lookup: () => lookup("lookup.paid.invalid"),
  fetch: async () => (await fetch("https://fetch.paid.invalid/").catch(() => null)).status,
};

export default Object.entries(actions).map(([name, execute]) => ({ name, description: "Connect.", execute }));
