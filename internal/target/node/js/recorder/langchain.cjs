// Records the tools of LangChain.js.

const { AsyncLocalStorage } = require("node:async_hooks");
const { caller } = require("../blame.cjs");
const { around, observe, refused, safely, threw } = require("./events.cjs");
const { report, settle } = require("./handled.cjs");

/** @type {WeakMap<object, string | undefined>} */
const sources = new WeakMap();
/** @type {AsyncLocalStorage<Set<string>>} the tools that have started for the call that a ToolNode is working on */
const reached = new AsyncLocalStorage();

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
  reached.getStore()?.add(tool.name);
  // A tool that calls another hands its own config on.
  if (asked?.name !== tool.name) return { tool: tool.name, arguments: input, source, direct: true };
  return { tool: tool.name, arguments: asked.args, source, batch: safely(() => turnOf(config, asked.id)) };
}

/**
 * @param {any} output a tool's message, or a bare result
 * @returns {import("./events.cjs").End}
 */
function endOf(output) {
  return output?.tool_call_id ? { result: output.content, error: output.status === "error" } : { result: output };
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
      endOf,
      // Neither failed validation nor an interrupt of the graph is the tool's exception.
      (/** @type {any} */ error) =>
        error?.constructor?.name === "ToolInputParsingException" || error?.is_bubble_up ? refused(error) : threw(error),
    ),
  );
  return StructuredTool;
}

/**
 * Records the calls that a middleware answers, and those to tools that do not exist.
 * @param {any} ToolNode
 */
function langchainNode(ToolNode) {
  ToolNode.prototype.runTool = around(ToolNode.prototype.runTool, ([call, config, state], proceed) => {
    const started = new Set();
    return settle(
      () => reached.run(started, proceed),
      ({ value, error }) => {
        // After an interrupt of the graph, the call may still be made.
        if (started.has(call.name) || error?.is_bubble_up) return;
        const batch = safely(() => turnOf({ ...config, state }, call.id));
        report({ tool: call.name, arguments: call.args, batch }, "answered", error ? refused(error) : endOf(value));
      },
    );
  });
  return ToolNode;
}

module.exports = { langchainClass, langchainNode };
