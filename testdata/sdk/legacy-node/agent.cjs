// A CommonJS agent on version 4 of the Vercel AI SDK, which also calls a plain tool itself.
const { generateText } = require("ai");
const { label, scale } = require("./planted-vercel4.cjs");

const toolCalls = [1, 2].map((grams) => ({
  toolCallType: "function",
  toolCallId: `call_${grams}`,
  toolName: "scale",
  args: JSON.stringify({ grams, digits: 1 }),
}));
const usage = { promptTokens: 1, completionTokens: 1 };
const model = {
  specificationVersion: "v1",
  doGenerate: async () => ({ toolCalls, finishReason: "tool-calls", usage }),
};

generateText({ model, tools: { scale }, prompt: "Go." }).then(() => {
  process.env.AGENTKIT_RUN = "labels";
  console.log(label.execute({ dish: "cake", allergens: ["egg"] }));
});
