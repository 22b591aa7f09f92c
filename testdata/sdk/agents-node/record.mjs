// Records a run of the Vercel AI SDK agent into the folder that its argument names.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "./agent.mjs";
import { question } from "./scripted-model.mjs";

function write(name, value) {
  writeFileSync(join(process.argv[2], name), `${JSON.stringify(value, null, 2)}\n`);
}

const result = run();
await result
  .toUIMessageStream({
    originalMessages: [{ id: "question", role: "user", parts: [{ type: "text", text: question }] }],
    generateMessageId: () => "answer",
    onFinish: ({ messages }) => write("vercel-ui-messages.json", messages),
  })
  .pipeTo(new WritableStream());
write("vercel-steps.json", await result.steps);
write("vercel-model-messages.json", (await result.response).messages);
