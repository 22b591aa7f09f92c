// Loads a module's tools and calls them on request. Package host describes the protocol.
//
// Usage: node main.cjs CACHE SOURCE SETUP

const modules = require("node:module");
const { blame, messageOf } = require("../blame.cjs");
const { Meter } = require("../meter/meter.cjs");
const activity = require("./activity.cjs");
const { Call } = require("./call.cjs");
const { openChannel } = require("./channel.cjs");
const { watchEndings } = require("./endings.cjs");
const { blockedHost, guardNetwork } = require("./guard.cjs");
const { explain, flagsFor, load } = require("./load.cjs");

const [cache, ...files] = process.argv.slice(2);
const channel = openChannel(flagsFor(files));
process.argv.length = 2;
// A library's frames can push the user's own past the usual ten.
Error.stackTraceLimit = 40;

/** @type {Map<string, import("./call.cjs").Tool>} */
let tools = new Map();
/** @type {import("./held.cjs").Held} */
let held;
/** @type {import("./properties.cjs").Properties} */
let properties;
/** @type {Meter} */
let meter;
/** @type {Call | undefined} */
let running;
/** @type {{id: number, source: string, blocked?: string} | undefined} */
let loading;

/** @typedef {{tool: string, arguments?: unknown}} Params */

/** @param {Params} params */
function inputOf(params) {
  return params.arguments === undefined ? {} : params.arguments;
}

/**
 * @param {Params} params
 * @param {number} id
 * @returns {Promise<import("./call.cjs").Answer>}
 */
async function answer(params, id) {
  const tool = tools.get(params.tool);
  if (!tool?.run) return { error: true, text: tool?.uncallable ?? "there is no such tool" };
  running = new Call(id);
  const made = await running.make(tool.run, inputOf(params));
  running = undefined;
  return made;
}

/** @type {Record<string, (params: any, id: number) => any>} */
const methods = {
  async load(/** @type {import("./load.cjs").Settings} */ settings, id) {
    loading = { id, source: settings.source };
    guardNetwork(settings.allow_hosts, (host) => {
      if (loading) loading.blocked = host;
      else (Call.current() ?? running)?.block(host);
    });
    // Node 22 has the cache, and writes it only at a clean exit unless it is told to.
    const compiler = /** @type {any} */ (modules);
    // Code from the cache has no counters. A Node without the inspector says so when it is asked to measure.
    if (settings.measure && process.features.inspector) meter = new Meter(settings.setup);
    else compiler.enableCompileCache?.(cache);
    try {
      ({ tools, held, properties } = await load(settings));
    } catch (error) {
      throw new Error(explain(error, loading.source, loading.blocked));
    }
    compiler.flushCompileCache?.();
    if (settings.call_dir) process.chdir(settings.call_dir);
    loading = undefined;
    process.stdin.on("newListener", (event) => event === "data" && Call.current()?.prompt());
    activity.watch();
    return {
      tools: [...tools].map(([name, { run, ...listed }]) => ({ name, ...listed })),
      properties: [...properties.all.keys()],
      holds: Object.keys(held.roots).length > 0,
    };
  },
  call: (params, id) => methods.read(params, id).finally(held.touch),
  read: (params, id) => properties.around(params.tool, inputOf(params), () => answer(params, id)),
  // What calls do at the same time cannot be put down to one of them, so they are not judged.
  batch: (params, id) =>
    Promise.all(params.calls.map((/** @type {Params} */ call) => answer(call, id))).finally(held.touch),
  held: (params) => held.look(params.whole),
  save: (params) => held.save(params.name),
  restore: (params) => held.restore(params.name),
  measure() {
    if (!meter) throw new Error("this Node was built without the inspector");
    return meter.measure();
  },
  code: () => meter.code(),
  reached: () => meter.reached(),
  idle: activity.idle,
  debug() {
    throw new Error("--debug is for Python tools; for a Node tool, the finding has the file and line");
  },
};

watchEndings((error, meant) => {
  if (loading) {
    channel.send({ id: loading.id, error: { code: 1, message: explain(error, loading.source, loading.blocked) } });
    return true;
  }
  // With the network in reach it would not have come to this.
  if (blockedHost(error) || (Call.current() ?? running)?.blocked) return false;
  const thrown = { ...blame(error), ...(meant && { class: "process.exit" }) };
  thrown.message = thrown.message.split("\n", 1)[0];
  if (running) channel.send({ id: running.id, result: { text: thrown.message, exit: true, thrown } });
  return true;
});

channel.serve(async ({ id, method, params }) => {
  try {
    channel.send({ id, result: await methods[method](params, id) });
  } catch (error) {
    channel.send({ id, error: { code: 1, message: messageOf(error) } });
  }
});
