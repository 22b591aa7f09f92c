import { Agent, Runner, setTracingDisabled, tool, Usage } from "@openai/agents";
import { z } from "zod";
import { act, hows, report } from "../loops/scripted.cjs";

setTracingDisabled(true);

const model = {
  async getResponse({ input }) {
    const item =
      input.length === 1
        ? { type: "function_call", callId: "call", ...JSON.parse(input[0].content) }
        : {
            type: "message",
            role: "assistant",
            status: "completed",
            content: [{ type: "output_text", text: input.at(-1).output.text }],
          };
    return { usage: new Usage(), output: [item] };
  },
};

function before({ toolCall }) {
  const type = { raises: "rejectContent", library: "throwException" }[JSON.parse(toolCall.arguments).how.trim()];
  return { behavior: { type: type ?? "allow", message: "no" } };
}

function after({ output }) {
  return { behavior: { type: output.trim() === "shipped" ? "rejectContent" : "allow", message: "withheld" } };
}

function syntaxOnly(_context, error) {
  if (error instanceof SyntaxError) return error.message;
  throw error;
}

const make = (name, settings) =>
  tool({ name, description: "", parameters: z.object({ how: z.string() }), execute: act, ...settings });

export const agent = new Agent({
  name: "agent",
  model,
  tools: [
    make("plain"),
    make("unhandled", { errorFunction: null }),
    make("some_handled", { errorFunction: syntaxOnly }),
    make("typed", { outputSchema: z.object({ word: z.string() }), execute: (input) => ({ word: act(input) }) }),
    make("before", { inputGuardrails: [{ name: "before", run: async (data) => before(data) }] }),
    make("after", { outputGuardrails: [{ name: "after", run: async (data) => after(data) }] }),
  ],
});

async function run(name, input) {
  return (await new Runner().run(agent, JSON.stringify({ name, arguments: JSON.stringify(input) }))).finalOutput;
}

await report(run, {
  plain: [...hows, 5],
  unhandled: hows,
  some_handled: hows,
  typed: hows,
  before: [...hows, 5],
  after: ["works", "bigint"],
});
