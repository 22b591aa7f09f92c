// Notes which lines of the user's functions are reached, from V8's own counts of blocks.

const { existsSync, readFileSync } = require("node:fs");
const { fileURLToPath } = require("node:url");
const { isOwn } = require("../blame.cjs");
const { Script } = require("./script.cjs");

/** @typedef {import("node:inspector").Profiler.ScriptCoverage} Counted */

// V8 goes through every script to answer, which takes as long as this many calls.
const batch = 16;
// A larger script with no source map is a bundle, in which the user's code cannot be told from a library's.
const maxUnmapped = 500_000;

class Meter {
  #session = new (require("node:inspector").Session)();
  /** @type {Map<string, Script>} by V8's id */
  #scripts = new Map();
  /** @type {Map<string, boolean>} */
  #wanted = new Map();

  /**
   * Starts the counting, which works only for code that is compiled later.
   * @param {string} leftOut a file that is not measured
   */
  constructor(leftOut) {
    this.#wanted.set(leftOut, false);
    this.#session.connect();
    this.#post("Profiler.enable");
    this.#post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  }

  /**
   * On this thread the inspector answers before post returns.
   * @param {string} method
   * @param {object} [params]
   * @returns {any}
   */
  #post(method, params) {
    let [failure, answer] = /** @type {unknown[]} */ ([]);
    this.#session.post(method, params, (error, reply) => {
      [failure, answer] = [error, reply];
    });
    if (failure) throw failure;
    return answer;
  }

  /** @returns {Counted[]} what has run since the last time */
  #take() {
    return this.#post("Profiler.takePreciseCoverage").result;
  }

  /** @param {string} file */
  #wants = (file) => {
    if (!this.#wanted.has(file)) this.#wanted.set(file, isOwn({ file, line: 0, column: 0 }) && existsSync(file));
    return this.#wanted.get(file) === true;
  };

  /**
   * Returns a script as V8 has it. Only the debugger knows what a loader has made of a file.
   * @param {Counted} counted
   * @param {string} file
   * @returns {string}
   */
  #textOf({ scriptId, functions }, file) {
    const text = readFileSync(file, "utf8");
    if (text.length === functions[0].ranges[0].endOffset) return text;
    // It stays on, since turning it off ends the counting too.
    this.#post("Debugger.enable");
    this.#post("Debugger.setSkipAllPauses", { skip: true });
    return this.#post("Debugger.getScriptSource", { scriptId }).scriptSource;
  }

  /** Takes the scripts that are loaded now as the user's code, and returns their number. */
  measure() {
    for (const counted of this.#take()) {
      const file = counted.url.startsWith("file:///") ? fileURLToPath(counted.url) : counted.url;
      if (!this.#wants(file)) continue;
      const script = new Script(file, this.#textOf(counted, file), counted.functions);
      if (script.map || script.text.length <= maxUnmapped) this.#scripts.set(counted.scriptId, script);
    }
    return this.#scripts.size;
  }

  code() {
    /** @type {Map<string, {id: number, name: string, lines: number[]}[]>} */
    const byFile = new Map();
    for (const script of this.#scripts.values()) {
      for (const span of script.functions) {
        const points = script.pointsOf(span);
        if (points.length === 0 || !this.#wants(points[0].file)) continue;
        const lines = [...new Set(points.map(({ line }) => line))].sort((a, b) => a - b);
        const functions = byFile.get(points[0].file) ?? [];
        functions.push({ id: span.start, name: span.name, lines });
        byFile.set(points[0].file, functions);
      }
    }
    const files = [...byFile].map(([path, functions]) => ({ path, source: readFileSync(path, "utf8"), functions }));
    return { files, batch };
  }

  reached() {
    return this.#take().flatMap(
      ({ scriptId, functions }) => this.#scripts.get(scriptId)?.reached(functions, this.#wants) ?? [],
    );
  }
}

exports.Meter = Meter;
