import { generateText, tool } from "ai";
import { z } from "zod";
import { act, hows, report } from "../loops/scripted.cjs";

export const tools = {
  plain: tool({ parameters: z.object({ how: z.string() }), execute: async (input) => act(input) }),
};

async function run(toolName, input) {
  const toolCalls = [{ toolCallType: "function", toolCallId: "call", toolName, args: JSON.stringify(input) }];
  const usage = { promptTokens: 1, completionTokens: 1 };
  const model = {
    specificationVersion: "v1",
    doGenerate: async () => ({ toolCalls, finishReason: "tool-calls", usage }),
  };
  return JSON.stringify((await generateText({ model, tools, prompt: "Go." })).toolResults[0].result);
}

await report(run, { plain: hows });
