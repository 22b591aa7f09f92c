import { AIMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { z } from "zod";
import { act, hows, report } from "../loops/scripted.cjs";

function model({ messages }) {
  const tool_calls = messages.length === 1 ? [{ ...JSON.parse(messages[0].content), id: "call" }] : [];
  return { messages: [new AIMessage({ content: messages.at(-1).content, tool_calls })] };
}

function graph(name, settings) {
  return new StateGraph(MessagesAnnotation)
    .addNode("model", model)
    .addNode("tools", new ToolNode([tool(act, { name, schema: z.object({ how: z.string() }) })], settings))
    .addEdge("__start__", "model")
    .addConditionalEdges("model", toolsCondition)
    .addEdge("tools", "model")
    .compile();
}

export const plain = graph("plain");
export const unhandled = graph("unhandled", { handleToolErrors: false });

async function run(name, args) {
  const { messages } = await { plain, unhandled }[name].invoke({ messages: [JSON.stringify({ name, args })] });
  return messages.at(-1).content;
}

await report(run, { plain: [...hows, 5], unhandled: hows });
