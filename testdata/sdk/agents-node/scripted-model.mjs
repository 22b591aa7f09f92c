// A model that follows a script, built on the Vercel AI SDK's own mock.
import { convertArrayToReadableStream, MockLanguageModelV3 } from "ai/test";

export const question = "I am ada@example.com. Refund whichever of A-100 and A-200 arrived damaged.";
const answer = "Order A-100 is refunded.";
// The calls of each turn. The turn after the last one answers.
const script = [
  [["login", { email: "ada@example.com", pin: "0000" }]],
  [["login", { email: "ada@example.com", pin: "1234" }]],
  [
    ["get_order", { order_id: "A-100" }],
    ["get_order", { order_id: "A-200" }],
  ],
  [["refund", { order_id: "A-100", amount: 19.5 }]],
];
const usage = { inputTokens: { total: 100, noCache: 60, cacheRead: 40 }, outputTokens: { total: 10, text: 10 } };

function reply(turns, turn) {
  if (turn >= turns.length) {
    return [
      { type: "text-start", id: "answer" },
      { type: "text-delta", id: "answer", delta: answer },
      { type: "text-end", id: "answer" },
      { type: "finish", finishReason: { unified: "stop" }, usage },
    ];
  }
  const calls = turns[turn].map(([toolName, input], i) => ({
    type: "tool-call",
    toolCallId: `call_${turn}_${i}`,
    toolName,
    input: JSON.stringify(input),
  }));
  return [...calls, { type: "finish", finishReason: { unified: "tool-calls" }, usage }];
}

export function scriptedModel(turns = script) {
  return new MockLanguageModelV3({
    modelId: "scripted-1",
    doStream: async ({ prompt }) => {
      const turn = prompt.filter(({ role }) => role === "assistant").length;
      return { stream: convertArrayToReadableStream(reply(turns, turn)) };
    },
  });
}
