// The loop, and then the calls that only `record` has to see.
import { Agent, handoff, Runner } from "@openai/agents";
import { report } from "../loops/scripted.cjs";
import { agent } from "./loop-openai.mjs";

const { model } = agent;
const [billing, faq, closed] = ["billing", "faq", "closed"].map((name) => new Agent({ name, model }));
const refusing = handoff(closed);
refusing.onInvokeHandoff = () => Promise.reject(new Error("closed"));
const triage = new Agent({ name: "triage", model, handoffs: [billing, faq, refusing] });

const ask = (name, settings) => new Runner(settings).run(triage, JSON.stringify({ name, arguments: "{}" }));

await report((_, { how }) => ask(`transfer_to_${how}`), { handoff: ["billing", "faq", "closed"] });
await report((name, { how }) => ask(name, { toolNotFoundBehavior: how }), {
  missing: ["raise_error", "return_error_to_model"],
});
