// Tools on the 2.x SDK that use what the stateless revision adds. One has a bug in its second round.
import { inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const annotations = { readOnlyHint: true };

serveStdio(() => {
  const server = new McpServer({ name: "asking", version: "1" });
  server.registerTool("last_order", { annotations, outputSchema: z.object({ id: z.string() }).nullable() }, () => ({
    content: [{ type: "text", text: "no order yet" }],
    structuredContent: null,
  }));
  server.registerTool("export_orders", { annotations }, (context) => {
    const job = context.mcpReq.requestState();
    if (!job) return inputRequired({ requestState: "job-1" });
    return { content: [{ type: "text", text: job.output.path }] };
  });
  return server;
});
