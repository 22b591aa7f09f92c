import { generateText, stepCountIs, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { z } from "zod";
import { act, hows, report } from "../loops/scripted.cjs";

const make = (settings) => tool({ inputSchema: z.object({ how: z.string() }), execute: act, ...settings });

export const tools = {
  plain: make(),
  approval: make({ needsApproval: (input) => act(input) !== "shipped" }),
  notified: make({ onInputAvailable: act }),
  converted: make({ execute: (input) => input, toModelOutput: ({ output }) => ({ type: "text", value: act(output) }) }),
};

async function run(toolName, input) {
  const usage = { inputTokens: {}, outputTokens: {} };
  const doGenerate = async ({ prompt }) => {
    const call = { type: "tool-call", toolCallId: "call", toolName, input: JSON.stringify(input) };
    const part = prompt.length === 1 ? call : { type: "text", text: JSON.stringify(prompt.at(-1).content[0].output) };
    return { content: [part], finishReason: { unified: prompt.length === 1 ? "tool-calls" : "stop" }, usage };
  };
  const model = new MockLanguageModelV3({ doGenerate });
  return (await generateText({ model, tools, prompt: "Go.", stopWhen: stepCountIs(2) })).text;
}

await report(run, { plain: [...hows, "bigint", 5], approval: hows, notified: hows, converted: hows });
