// Correct tools that read what only their agent can give them.
import { tool as langchainTool } from "@langchain/core/tools";
import { tool as openaiTool } from "@openai/agents";
import { tool } from "ai";
import { z } from "zod";

const none = z.object({});
const greet = (user) => `hello ${user.name.trim()}`;

export const tools = {
  ping: tool({ inputSchema: none, execute: () => "pong" }),
  vercel: tool({ inputSchema: none, execute: (_, { experimental_context }) => greet(experimental_context.user) }),
  plain: { name: "plain", inputSchema: none, execute: (_, { user }) => greet(user) },
  configurable: langchainTool((_, config) => greet(config.configurable.user), { name: "configurable", schema: none }),
  runtime: langchainTool((_, runtime) => greet(runtime.context.user), { name: "runtime", schema: none }),
  openai: openaiTool({
    name: "openai",
    description: "",
    parameters: none,
    execute: (_, run) => greet(run.context.user),
  }),
};
