// An agent in the Vercel AI SDK. Its OpenAI provider uses the Responses API by default.
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { prompt, streaming, tools } from "./whole-shop.mjs";

const request = {
  model: openai("gpt-4.1"),
  system: prompt(),
  prompt: process.argv[2],
  tools: Object.fromEntries(
    tools.map(({ name, description, parameters, execute }) => [
      name,
      tool({ description, inputSchema: parameters, execute }),
    ]),
  ),
  stopWhen: stepCountIs(8),
};

const result = streaming ? streamText(request) : await generateText(request);
console.log(await result.text);
