// A triage agent that hands off to a refunds agent, in the OpenAI Agents SDK on the Responses API.
import { Agent, run, tool } from "@openai/agents";
import { lookupOrder, prompt, streaming, tools } from "./whole-shop.mjs";

const refunds = new Agent({
  name: "refunds",
  model: "gpt-4.1",
  handoffDescription: "Opens tickets and works out refunds.",
  instructions: prompt("Open tickets and work out refunds."),
  tools: tools.map((definition) => tool(definition)),
});
const triage = new Agent({
  name: "triage",
  model: "gpt-4.1",
  instructions: prompt("Look up orders, and hand tickets and refunds to the refunds agent."),
  tools: [tool(lookupOrder)],
  handoffs: [refunds],
});

const result = await run(triage, process.argv[2], { stream: streaming });
if (streaming) {
  for await (const _ of result);
  await result.completed;
}
console.log(result.finalOutput);
