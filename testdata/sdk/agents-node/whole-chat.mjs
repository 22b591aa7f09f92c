// A hand-written agent on OpenAI's Chat Completions API.
import OpenAI from "openai";
import { definitions, firstOfEach, gaveUp, maxTurns, runJSON } from "./whole-dispatch.mjs";
import { prompt, streaming } from "./whole-shop.mjs";

const client = new OpenAI();
const tools = definitions("parameters").map((definition) => ({ type: "function", function: definition }));

function ask(messages) {
  const request = { model: "gpt-4.1", messages, tools };
  return streaming
    ? client.chat.completions.stream(request).finalChatCompletion()
    : client.chat.completions.create(request);
}

async function answer(question) {
  const messages = [
    { role: "system", content: prompt() },
    { role: "user", content: question },
  ];
  for (let turn = 0; turn < maxTurns; turn++) {
    const message = (await ask(messages)).choices[0]?.message;
    const calls = firstOfEach(message?.tool_calls ?? []);
    if (calls.length === 0) return message?.content ?? "";
    messages.push({ role: "assistant", content: message.content, tool_calls: calls });
    for (const call of calls) {
      const content = runJSON(call.function.name, call.function.arguments);
      if (content !== undefined) messages.push({ role: "tool", tool_call_id: call.id, content });
    }
  }
  return gaveUp;
}

console.log(await answer(process.argv[2]));
