// Serves the tool of quote.mjs over stdio, with no SDK.

import { createInterface } from "node:readline";
import { inputSchema, price } from "./quote.mjs";

function call(args) {
  try {
    return { content: [{ type: "text", text: price(args ?? {}) }] };
  } catch (error) {
    return { content: [{ type: "text", text: String(error) }], isError: true };
  }
}

const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} } }),
  "tools/list": () => ({ tools: [{ name: "quote", description: "Prices a booking.", inputSchema }] }),
  "tools/call": (params) => call(params.arguments),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
