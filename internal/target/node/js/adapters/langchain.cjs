// Tools of LangChain.js, called as LangGraph's ToolNode calls them.

const { blame, linesOf, messageOf } = require("../blame.cjs");
const { Call, refusal, success } = require("../host/call.cjs");
const { EndsRun } = require("../host/remedy.cjs");
const { holderOf } = require("../holders.cjs");
const { readSchema } = require("./schema.cjs");

const remedy = "Return the error as text, or take handleToolErrors: false off the ToolNode.";
// These read a graph's state from the surroundings, where no stand-in can see it.
const ambient = /\b(?:getContextVariable|getCurrentTaskInput|getPreviousState)\b[^,}]*\(/;

/**
 * @param {any} tool
 * @param {import("../host/project.cjs").Project} project
 * @returns {Promise<import("../host/call.cjs").Tool>}
 */
async function adapt(tool, project) {
  const core = await project.use("@langchain/core", "/utils/json_schema").catch(() => undefined);
  const json = core?.toJsonSchema?.(tool.schema) ?? (await readSchema(tool.schema, project, false)).json;
  // A tool of one string is promised that string, though the wrapper that LangChain gives it is optional.
  const takesString = tool.constructor.lc_name?.() === "DynamicTool";

  // _call lies between the validation and the formatting, which hides a result that is no JSON.
  /** @type {WeakMap<object, {returned?: boolean, value?: unknown}>} */
  const entered = new WeakMap();
  const inner = tool._call;
  /** @type {(input: unknown, manager: unknown, config: any) => Promise<unknown>} */
  tool._call = async (input, manager, config) => {
    const call = Call.current();
    const seen = {};
    if (call && config && !entered.has(call)) {
      entered.set(call, seen);
      config.configurable = call.standIn("config.configurable", { ...config.configurable });
    }
    const value = await inner.call(tool, input, manager, config);
    Object.assign(seen, { returned: true, value });
    return value;
  };

  /** @type {import("../host/call.cjs").Run} */
  async function run(args, call) {
    if (takesString && Object(args).input === undefined) return refusal("input is required");
    const id = `call_${call.id}`;
    const runtime = {
      toolCallId: id,
      configurable: project.context,
      context: project.context ?? call.standIn("its context", {}),
      config: call.standIn("its graph's config", {}),
      state: call.standIn("its graph's state", {}),
      store: call.standIn("its graph's store", {}),
      signal: new AbortController().signal,
      writer() {},
    };
    let message;
    try {
      message = await tool.invoke({ type: "tool_call", id, name: tool.name, args }, runtime);
    } catch (error) {
      const { file } = blame(error);
      if (!entered.has(call) && !file) return refusal(error);
      if (entered.get(call)?.returned) return { text: "", malformed: messageOf(error).split("\n", 1)[0] };
      if (linesOf(file).some((line) => ambient.test(line))) call.lacks ??= "its graph's state";
      throw holderOf(tool)?.handleToolErrors === false ? new EndsRun(error, remedy) : error;
    }
    const { value } = entered.get(call) ?? {};
    const content = tool.responseFormat === "content_and_artifact" && Array.isArray(value) ? value[0] : value;
    const direct = success(content);
    if (direct.malformed) return direct;
    return { ...success(message?.content ?? message), error: message?.status === "error" };
  }
  return { input_schema: takesString ? { ...json, required: ["input"] } : json, run };
}

module.exports = { adapt };
