// The loop, and then the calls that only `record` has to see.
import { generateText } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { report } from "../loops/scripted.cjs";
import { tools as loopTools } from "./loop-vercel.mjs";

const tools = { approval: { ...loopTools.plain, needsApproval: true } };
const prompt = { role: "user", content: "Go." };

function answering(part) {
  const usage = { inputTokens: {}, outputTokens: {} };
  return new MockLanguageModelV3({ doGenerate: { content: [part], finishReason: { unified: "stop" }, usage } });
}

function ask(toolName) {
  const model = answering({ type: "tool-call", toolCallId: "call", toolName, input: '{"how": "works"}' });
  return generateText({ model, tools, messages: [prompt] });
}

async function decide(toolName, { how }) {
  const paused = await ask(toolName);
  const { approvalId } = paused.content.find((part) => part.type === "tool-approval-request");
  const decision = { type: "tool-approval-response", approvalId, approved: how === "approve" };
  const messages = [prompt, ...paused.response.messages, { role: "tool", content: [decision] }];
  await generateText({ model: answering({ type: "text", text: "Done." }), tools, messages });
}

await report(ask, { missing: ["works"] });
await report(decide, { approval: ["approve", "reject"] });
