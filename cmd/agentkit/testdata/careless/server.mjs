// Serves the careless tools: node server.mjs stdio, or mcp PORT, or openapi PORT.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { tools } from "./tools.mjs";

const [kind, port] = process.argv.slice(2);
const call = (name, args) => tools.find((tool) => tool.name === name).execute(args);

async function serveMCP(transport) {
  const server = new Server({ name: "careless", version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, parameters }) => ({ name, inputSchema: parameters })),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => ({
    content: [{ type: "text", text: call(params.name, params.arguments) }],
  }));
  await server.connect(transport);
  return transport;
}

function operation({ name, parameters }) {
  const requestBody = { required: true, content: { "application/json": { schema: parameters } } };
  return [`/${name}`, { post: { operationId: name, requestBody, responses: { 200: { description: "done" } } } }];
}

const handlers = {
  async mcp(request, response) {
    const transport = await serveMCP(new StreamableHTTPServerTransport({ sessionIdGenerator: undefined }));
    await transport.handleRequest(request, response);
  },
  async openapi(request, response) {
    if (request.method === "GET") {
      const paths = Object.fromEntries(tools.map(operation));
      return response.end(JSON.stringify({ openapi: "3.1.0", info: { title: "careless", version: "1" }, paths }));
    }
    try {
      response.end(call(request.url.slice(1), await json(request)));
    } catch (error) {
      response.writeHead(error.code ? 500 : 400).end(error.message);
    }
  },
};

if (kind === "stdio") await serveMCP(new StdioServerTransport());
else createServer(handlers[kind]).listen(Number(port), "127.0.0.1");
