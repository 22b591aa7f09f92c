// A Vercel AI SDK agent on the scripted model. It prints its final answer.
import { realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { stepCountIs, streamText } from "ai";
import { question, scriptedModel } from "./scripted-model.mjs";
import { tools } from "./tools.mjs";

// Starts the loop, and returns the SDK's streaming result. Options override those of streamText.
export function run(options = {}) {
  return streamText({ model: scriptedModel(), tools, prompt: question, stopWhen: stepCountIs(10), ...options });
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  console.log(await run().text);
}
