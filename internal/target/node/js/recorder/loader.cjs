// Adds a line to the end of the files that matter, since an ES module cannot be changed from
// outside. No line moves, so stacks and source maps stay right.

const { existsSync, realpathSync } = require("node:fs");
const { delimiter } = require("node:path");
const { fileURLToPath } = require("node:url");

const hook = "agentkit.recorder";
const handOver = `globalThis[Symbol.for("${hook}")]`;
const listed = (process.env.AGENTKIT_RECORD_MODULES ?? "").split(delimiter);
const watched = new Set(listed.filter((file) => existsSync(file)).map((file) => realpathSync(file)));

/**
 * The files of each framework, and the hook that gets each of their top-level names.
 * @type {[RegExp, Record<string, string>][]}
 */
const frameworks = [
  [
    /\/ai\/dist\/[^/]+$/,
    {
      parseToolCall: "vercelParse",
      executeToolCall: "vercelExecute",
      collectToolApprovals: "vercelApprovals",
      tool: "vercelTool",
    },
  ],
  [/\/@ai-sdk\/provider-utils\/dist\/[^/]+$/, { tool: "vercelTool", dynamicTool: "vercelTool" }],
  [/\/@langchain\/core\/dist\/tools\/index\.c?js$/, { StructuredTool: "langchainClass" }],
  [/\/@langchain\/langgraph\/dist\/prebuilt\/tool_node\.c?js$/, { ToolNode: "langchainNode" }],
  [/\/langchain\/dist\/agents\/nodes\/ToolNode\.c?js$/, { ToolNode: "langchainNode" }],
  [/\/@openai\/agents-core\/dist\/tool\.m?js$/, { tool: "openaiTool" }],
  [
    /\/@openai\/agents-core\/dist\/(?:runner\/(?:toolExecution|modelOutputs|turnResolution)|runImplementation)\.m?js$/,
    {
      executeFunctionToolCalls: "openaiTurn",
      executeHandoffCalls: "openaiHandoffs",
      processModelResponse: "openaiResponse",
      processModelResponseAsync: "openaiResponse",
      buildToolNotFoundOutputItems: "openaiNotFound",
    },
  ],
];

/** @param {string} file */
function namesIn(file) {
  const path = file.replaceAll("\\", "/");
  return path.includes("/node_modules/") ? frameworks.find(([pattern]) => pattern.test(path))?.[1] : undefined;
}

/**
 * @param {string} source
 * @param {string} file
 */
function amend(source, file) {
  const names = namesIn(file);
  if (!names || source.includes(handOver)) return source;
  const lines = Object.entries(names).map(([name, to]) => {
    if (!new RegExp(`^(?:export )?(?:(?:async )?function|class|var) ${name}\\b`, "m").test(source)) return "";
    const exported = source.includes(`\nexports.${name} = ${name};`) ? `exports.${name} = ` : "";
    return `;try { ${exported}${name} = ${handOver}("${to}", ${name}); } catch {}`;
  });
  return `${source}\n${lines.join("")}\n`;
}

/**
 * Node's load hook, for the main thread or for the loaders' own.
 * @param {string} url
 * @param {unknown} context
 * @param {(url: string, context: unknown) => any} next
 */
function load(url, context, next) {
  /** @param {{format?: string, source?: string | Uint8Array}} loaded */
  const finish = (loaded) => {
    try {
      const file = fileURLToPath(url);
      if (!loaded.format?.startsWith("module") || !(watched.has(file) || namesIn(file))) return loaded;
      const source = typeof loaded.source === "string" ? loaded.source : new TextDecoder().decode(loaded.source);
      if (!watched.has(file)) return { ...loaded, source: amend(source, file) };
      const self = `import * as __agentkit from ${JSON.stringify(url)};`;
      const functions = [...source.matchAll(/^(?:export )?(?:async )?function (\w+)/gm)];
      const setters = functions.map(([, name]) => `${name}: (__value) => { ${name} = __value; }`);
      const members = `exported: __agentkit, file: ${JSON.stringify(file)}, setters: { ${[...new Set(setters)]} }`;
      const report = `${handOver}?.("module", { ${members} });`;
      return { ...loaded, source: `${source}\n;${self}${report}\n` };
    } catch {
      return loaded; // it is no file
    }
  };
  const loaded = next(url, context);
  return loaded instanceof Promise ? loaded.then(finish) : finish(loaded);
}

module.exports = { amend, hook, load, watched };
