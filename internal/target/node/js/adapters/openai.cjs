// Function tools of the OpenAI Agents SDK.

const { messageOf } = require("../blame.cjs");
const { refusal, success } = require("../host/call.cjs");
const { EndsRun, ending } = require("../host/remedy.cjs");
const { holderOf } = require("../holders.cjs");

const toolRemedy = "Return the error as the result, or give the tool an errorFunction that returns one.";
const guardrailRemedy = "Catch it in the guardrail and answer with rejectContent: errorFunction does not see it.";

/**
 * Returns the refusal of the first guardrail that stops a call. One that trips was set up to end the run.
 * @param {any[] | undefined} guardrails
 * @param {object} data
 */
async function guard(guardrails, data) {
  for (const guardrail of guardrails ?? []) {
    const { behavior } = await ending(guardrailRemedy, () => guardrail.run(data));
    if (behavior && behavior.type !== "allow") return refusal(behavior.message ?? "a guardrail stopped the call");
  }
  return undefined;
}

/**
 * Starts a call, and tells of the error that the SDK is about to turn into a result. The SDK
 * keeps execute in a closure, so the one way in is the catch that it attaches as the call starts.
 * @param {() => Promise<unknown>} invoke
 * @param {(error: unknown) => void} see
 */
function uncover(invoke, see) {
  const original = Promise.prototype.catch;
  /** @type {(this: Promise<unknown>, handler: any) => Promise<any>} */
  Promise.prototype.catch = function (handler) {
    if (/toolErrorFunction|resolveToolFailure/.test(handler)) original.call(this, see);
    return original.call(this, handler);
  };
  try {
    return invoke();
  } finally {
    Promise.prototype.catch = original;
  }
}

/**
 * @param {any} tool
 * @param {import("../host/project.cjs").Project} project
 * @returns {Promise<import("../host/call.cjs").Tool>}
 */
async function adapt(tool, project) {
  if (tool.type !== "function") return { uncallable: "it is a hosted tool: the provider runs it" };
  const sdk = (await project.use("@openai/agents-core")) ?? (await project.use("@openai/agents"));

  /** @type {import("../host/call.cjs").Run} */
  async function run(sent, call) {
    const input = JSON.stringify(sent);
    const own = project.context ?? call.standIn("its run's context", {});
    const context = sdk ? new sdk.RunContext(own) : { context: own };
    const toolCall = { type: "function_call", callId: `call_${call.id}`, name: tool.name, arguments: input };
    const data = { context, toolCall, agent: holderOf(tool) ?? call.standIn("its agent", {}) };
    const stopped = await guard(tool.inputGuardrails, data);
    if (stopped) return stopped;
    /** @type {any[]} */
    const errors = [];
    /** @param {unknown} error */
    const see = (error) => void errors.push(error);
    let escaped = false;
    const output = await uncover(() => tool.invoke(context, input, { toolCall }), see).catch((error) => {
      escaped = true;
      see(error);
    });
    if (errors.length === 0) {
      const rejected = await guard(tool.outputGuardrails, { ...data, output });
      return rejected ?? success(typeof output === "bigint" ? String(output) : output);
    }
    const [error] = errors;
    const name = error?.constructor?.name;
    if (name === "InvalidToolOutputError") return { text: "", malformed: "the result breaks its output schema" };
    if (name === "InvalidToolInputError" || name === "ModelBehaviorError") return refusal(messageOf(error));
    throw escaped ? new EndsRun(error, toolRemedy) : error;
  }
  return { input_schema: tool.parameters, run };
}

module.exports = { adapt };
