// Correct tools on the 1.x SDK that ask their client something. With a port it serves one
// session after another over HTTP, where these requests go out on the GET stream.
import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const form = {
  type: "object",
  properties: { sure: { type: "boolean" }, seats: { type: "integer", minimum: 3 } },
  required: ["sure", "seats"],
};

const tools = {
  async summarize(server) {
    const messages = [{ role: "user", content: { type: "text", text: "Sum up the day." } }];
    return (await server.createMessage({ messages, maxTokens: 20 })).content.text;
  },
  async confirm(server) {
    const { content } = await server.elicitInput({ message: "How many seats?", requestedSchema: form });
    if (!content?.sure) throw new Error("not confirmed");
    return `${content.seats} seats`;
  },
  async count_files(server) {
    const { roots } = await server.listRoots();
    return `${readdirSync(new URL(roots[0].uri)).length} files`;
  },
  async report_progress(_, extra) {
    const { progressToken } = extra._meta;
    await extra.sendNotification({ method: "notifications/progress", params: { progressToken, progress: 1 } });
    return `reported on ${typeof progressToken.valueOf()}`;
  },
};

async function serve(transport) {
  const mcp = new McpServer({ name: "asking", version: "1" });
  for (const [name, run] of Object.entries(tools)) {
    mcp.registerTool(name, { annotations: { readOnlyHint: true } }, async (extra) => ({
      content: [{ type: "text", text: await run(mcp.server, extra) }],
    }));
  }
  await mcp.connect(transport);
  return transport;
}

const port = Number(process.argv[2]);
if (port) {
  let transport;
  createServer(async (request, response) => {
    if (!request.headers["mcp-session-id"]) {
      transport = await serve(new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID }));
    }
    await transport.handleRequest(request, response);
  }).listen(port, "127.0.0.1");
} else {
  await serve(new StdioServerTransport());
}
