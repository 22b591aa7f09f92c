// Records the function tools of the OpenAI Agents SDK.

const { AsyncLocalStorage } = require("node:async_hooks");
const { caller } = require("../blame.cjs");
const { around, begin, observe, parsed, safely } = require("./events.cjs");

/** @type {WeakMap<object, string | undefined>} the file that defines each tool, by its invoke */
const sources = new WeakMap();
/** @type {AsyncLocalStorage<{batch: string, waiting: Map<string, any>}>} */
const turns = new AsyncLocalStorage();
let lastTurn = 0;

/**
 * Gets at execute before the SDK hides it, and its exceptions, in a closure.
 * @param {Function} define
 */
function openaiTool(define) {
  return around(define, ([options], proceed) => {
    if (typeof options?.execute !== "function") return proceed();
    const source = safely(() => caller()?.file);
    const execute = around(options.execute, (args) =>
      observe(
        () => {
          const [input, , details] = args;
          const turn = turns.getStore();
          const asked = turn?.waiting.get(details?.toolCall?.callId)?.toolCall;
          if (!turn || !asked) return { tool: tool.name, arguments: input, source, direct: true };
          turn.waiting.delete(asked.callId);
          return { tool: tool.name, arguments: parsed(asked.arguments), source, batch: turn.batch };
        },
        () => options.execute(...args),
      ),
    );
    const tool = define(Object.create(options, { execute: { value: execute } }));
    safely(() => sources.set(tool.invoke, source));
    return tool;
  });
}

/**
 * Sees the calls of one turn, and records those that ended without reaching an execute.
 * @param {Function} executeFunctionToolCalls
 */
function openaiTurn(executeFunctionToolCalls) {
  return around(executeFunctionToolCalls, async ([, runs], proceed) => {
    const turn = { batch: `openai-${++lastTurn}`, waiting: new Map() };
    safely(() => {
      for (const run of runs) turn.waiting.set(run.toolCall.callId, run);
    });
    const results = await turns.run(turn, proceed);
    safely(() => {
      for (const { type, output, runItem } of results) {
        const { tool, toolCall } = turn.waiting.get(runItem?.rawItem?.callId) ?? {};
        if (type !== "function_output" || !tool) continue;
        const source = sources.get(tool.invoke);
        const end = begin({ tool: tool.name, arguments: parsed(toolCall.arguments), batch: turn.batch, source });
        // A tool that was put together by hand has no execute to reach.
        end(() => ({ result: output, error: sources.has(tool.invoke) }));
      }
    });
    return results;
  });
}

module.exports = { openaiTool, openaiTurn };
