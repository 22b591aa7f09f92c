// Records the tools of LangChain.js.

const { caller } = require("../blame.cjs");
const { around, observe, refused, safely, threw } = require("./events.cjs");

/** @type {WeakMap<object, string | undefined>} */
const sources = new WeakMap();

/**
 * Names the model's message that asked for a call, where a graph's state has it.
 * @param {any} config
 * @param {string} id
 */
function turnOf(config, id) {
  const state = config?.state ?? config?.configurable?.__pregel_scratchpad?.currentTaskInput;
  const messages = Array.isArray(state) ? state : (state?.messages ?? []);
  for (let i = messages.length - 1; i >= 0; i--) {
    const ids = messages[i].tool_calls?.map((/** @type {any} */ call) => call.id);
    if (ids?.includes(id)) return `${messages[i].id ?? i}/${ids}`;
  }
  return "";
}

/**
 * @param {any} tool
 * @param {any[]} args of its call method
 * @returns {import("./events.cjs").Beginning}
 */
function describe(tool, [input, config]) {
  const asked = input?.type === "tool_call" ? input : config?.toolCall;
  const source = sources.get(tool);
  // A tool that calls another hands its own config on.
  if (asked?.name !== tool.name) return { tool: tool.name, arguments: input, source, direct: true };
  return { tool: tool.name, arguments: asked.args, source, batch: safely(() => turnOf(config, asked.id)) };
}

/** @param {any} StructuredTool the class that all tools extend */
function langchainClass(StructuredTool) {
  // What super() reaches is the one place that sees every tool being made.
  const base = new Proxy(Object.getPrototypeOf(StructuredTool), {
    construct(target, args, kind) {
      const tool = Reflect.construct(target, args, kind);
      safely(() => sources.set(tool, caller()?.file));
      return tool;
    },
  });
  Object.setPrototypeOf(StructuredTool, base);
  StructuredTool.prototype.call = around(StructuredTool.prototype.call, (args, proceed, tool) =>
    observe(
      () => describe(tool, args),
      proceed,
      (output) =>
        output?.tool_call_id ? { result: output.content, error: output.status === "error" } : { result: output },
      // Neither failed validation nor an interrupt of the graph is the tool's exception.
      (/** @type {any} */ error) =>
        error?.constructor?.name === "ToolInputParsingException" || error?.is_bubble_up ? refused(error) : threw(error),
    ),
  );
  return StructuredTool;
}

module.exports = { langchainClass };
