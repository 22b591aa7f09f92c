// Uses a server through the official client, and prints all that it got: client.mjs URL, or client.mjs COMMAND…
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CreateMessageRequestSchema, ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" }, { capabilities: { sampling: {}, elicitation: {} } });
client.setRequestHandler(CreateMessageRequestSchema, () => ({
  role: "assistant",
  model: "m",
  content: { type: "text", text: "sampled" },
}));
client.setRequestHandler(ElicitRequestSchema, ({ params }) => ({
  action: params.message.includes("yes") ? "accept" : "decline",
  content: {},
}));
await client.connect(
  command.startsWith("http")
    ? new StreamableHTTPClientTransport(new URL(command))
    : new StdioClientTransport({ command, args }),
);

const show = (value) => console.log(JSON.stringify(value));
for (const [name, sent] of JSON.parse(process.env.CALLS)) {
  const progress = [];
  show(
    await client
      .callTool({ name, arguments: sent }, undefined, { onprogress: (step) => progress.push(step) })
      .catch(String),
  );
  show(progress.slice(0, 1)); // the last one races the result
}
for (const listing of ["listTools", "listPrompts"]) show(await client[listing]());
await client.close();
