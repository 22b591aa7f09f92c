// A hand-written agent on Anthropic's Messages API.
import Anthropic from "@anthropic-ai/sdk";
import { definitions, firstOfEach, gaveUp, maxTurns, run } from "./whole-dispatch.mjs";
import { prompt, streaming } from "./whole-shop.mjs";

const client = new Anthropic();
const tools = definitions("input_schema");

function ask(system, messages) {
  const request = { model: "claude-sonnet-4-6", max_tokens: 1024, system, messages, tools };
  return streaming ? client.messages.stream(request).finalMessage() : client.messages.create(request);
}

// The API refuses a history in which an input is no object.
function asParam({ id, name, input }) {
  const isObject = typeof input === "object" && input !== null && !Array.isArray(input);
  return { type: "tool_use", id, name, input: isObject ? input : {} };
}

async function answer(question) {
  const system = prompt();
  const messages = [{ role: "user", content: question }];
  for (let turn = 0; turn < maxTurns; turn++) {
    let blocks;
    try {
      blocks = (await ask(system, messages)).content;
    } catch (error) {
      if (!(error.cause instanceof SyntaxError)) throw error;
      continue; // The stream helper refuses an answer whose input is no JSON, so ask again.
    }
    const text = blocks.map((block) => block.text ?? "").join("");
    const calls = firstOfEach(blocks.filter((block) => block.type === "tool_use"));
    if (calls.length === 0) return text;
    const results = [];
    for (const call of calls) {
      const content = run(call.name, call.input);
      if (content === undefined) continue;
      results.push({ type: "tool_result", tool_use_id: call.id, content, is_error: content.startsWith("Error:") });
    }
    const said = text.trim() ? [{ type: "text", text }] : [];
    messages.push({ role: "assistant", content: [...said, ...calls.map(asParam)] }, { role: "user", content: results });
  }
  return gaveUp;
}

console.log(await answer(process.argv[2]));
