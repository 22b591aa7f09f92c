// Evaluates the functions that the setup file exports as `properties`.

const { messageOf } = require("../blame.cjs");

/**
 * @typedef {(about: {call: {tool: string, args: unknown}, result: unknown, state: unknown, before: unknown}) => unknown} Property
 * @typedef {{property: string, broken?: string, problem?: string}} Judgement
 * @typedef {import("./call.cjs").Answer} Answer
 */

/** @param {Answer} answer */
function dataIn(answer) {
  try {
    return answer.structured ?? JSON.parse(answer.text);
  } catch {
    return answer.text;
  }
}

/**
 * @param {string} name
 * @param {Property} property
 * @param {Parameters<Property>[0]} about
 * @returns {Promise<Judgement>}
 */
async function judge(name, property, about) {
  try {
    return (await property(about)) === false ? { property: name, broken: "it returns false" } : { property: name };
  } catch (error) {
    const message = messageOf(error).replace(/\s+/g, " ").trim();
    // These are the property's own mistakes. Any other error is how it, or an assertion library, says no.
    const isMistake = error instanceof TypeError || error instanceof ReferenceError || error instanceof SyntaxError;
    return isMistake ? { property: name, problem: `${error.name}: ${message}` } : { property: name, broken: message };
  }
}

class Properties {
  /**
   * @param {any} exported as `properties`
   * @param {import("./held.cjs").Held} held
   * @param {unknown} module the exports of the module with the tools
   */
  constructor(exported, held, module) {
    const listed = Array.isArray(exported)
      ? exported.map((each) => [each?.name, each])
      : Object.entries(exported ?? {});
    /** @type {Map<string, Property>} */
    this.all = new Map(/** @type {[string, Property][]} */ (listed));
    const isWrong = listed.some(([name, each]) => !name || typeof each !== "function");
    if (isWrong || this.all.size < listed.length || typeof exported === "function") {
      throw new Error('`properties` must be functions by name, as in { "no debt"({ state }) { … } }');
    }
    this.held = held;
    this.module = module;
  }

  /** @param {Record<string, unknown>} objects */
  #stateIn(objects) {
    return objects.state ?? objects.context;
  }

  /**
   * Makes a call, and adds the judgements to its answer.
   * @param {string} tool
   * @param {unknown} input
   * @param {() => Promise<Answer>} make
   * @returns {Promise<Answer & {judgements?: Judgement[]}>}
   */
  async around(tool, input, make) {
    if (this.all.size === 0) return make();
    const before = this.#stateIn(this.held.copy());
    const call = { tool, args: structuredClone(input) }; // the tool may change its arguments
    const answer = await make();
    if (answer.error || answer.malformed || answer.lacks) return answer;
    const about = { call, result: dataIn(answer), state: this.#stateIn(this.held.roots) ?? this.module, before };
    const judgements = [];
    for (const [name, property] of this.all) judgements.push(await judge(name, property, about));
    return { ...answer, judgements };
  }
}

exports.Properties = Properties;
