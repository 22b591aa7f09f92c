// The loop, and then the calls that only `record` has to see.
import { report } from "../loops/scripted.cjs";
import { plain, unhandled } from "./loop-langgraph.mjs";

const run = (name, { how }) => ({ plain, unhandled })[how].invoke({ messages: [JSON.stringify({ name, args: {} })] });

await report(run, { missing: ["plain", "unhandled"] });
