// A bakery on Streamable HTTP: node http.mjs PORT sessions|stateless. With sessions it is on the 1.x SDK and
// answers in event streams; stateless is the 2.x SDK. FIXED=1 takes the faults out.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { z } from "zod";

const fixed = process.env.FIXED === "1";
const [port, mode] = process.argv.slice(2);
const loaves = { rye: { grams: 900 }, spelt: { grams: 750 }, ...(fixed && { bagel: { grams: 100 } }) };

function bakery(McpServer) {
  const server = new McpServer({ name: "bakery", version: "1.0.0" });
  const add = (name, readOnlyHint, shape, run) =>
    server.registerTool(name, { inputSchema: z.object(shape), annotations: { readOnlyHint } }, (args) => ({
      content: [{ type: "text", text: JSON.stringify(run(args)) }],
    }));
  add("weigh", true, { loaf: z.enum(["rye", "spelt", "bagel"]) }, ({ loaf }) => {
    return loaves[loaf].grams; // fault: weigh exception TypeError
  });
  add("greet", true, { shop: z.string().max(40).meta({ "x-mcp-header": "Shop" }) }, ({ shop }) => {
    if (!shop.trim()) throw new Error("Name a shop");
    return `Welcome to ${shop}`;
  });
  add("set_oven", false, { heat: z.enum(["low", "high", "off"]) }, ({ heat }) => {
    if (heat === "off" && !fixed) process.exit(3); // fault: set_oven exit
    return { heat };
  });
  return server;
}

async function withSessions() {
  const { McpServer } = await import("@modelcontextprotocol/sdk/server/mcp.js");
  const { StreamableHTTPServerTransport } = await import("@modelcontextprotocol/sdk/server/streamableHttp.js");
  const sessions = new Map();
  return async (request, response) => {
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => sessions.set(id, transport),
      });
      await bakery(McpServer).connect(transport);
    }
    await transport.handleRequest(request, response);
  };
}

async function stateless() {
  const { McpServer, createMcpHandler } = await import("@modelcontextprotocol/server");
  const handler = createMcpHandler(() => bakery(McpServer), { legacy: "reject" });
  return async (request, response) => {
    const { method, headers, url } = request;
    const body = method === "POST" ? Buffer.concat(await request.toArray()) : undefined;
    const answer = await handler.fetch(new Request(`http://${headers.host}${url}`, { method, headers, body }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    Readable.from(answer.body ?? []).pipe(response);
  };
}

createServer(await (mode === "sessions" ? withSessions() : stateless())).listen(Number(port), "127.0.0.1");
