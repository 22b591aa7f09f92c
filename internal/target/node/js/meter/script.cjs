// Finds the points in the functions of one script, and their lines in the files that the user wrote.

const { existsSync, readFileSync } = require("node:fs");
const { SourceMap } = require("node:module");
const { fileURLToPath, pathToFileURL } = require("node:url");

/**
 * @typedef {import("node:inspector").Profiler.FunctionCoverage} Counted
 * @typedef {{start: number, end: number, name: string, inner: Span[], points?: Point[]}} Span a function
 * @typedef {{offset: number, file: string, line: number}} Point
 */

const comment = /\/\/.*|\/\*[\s\S]*?\*\//;
const string = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[\s\S])*`/;
const regex = /(?<=[(,=:!&|?]\s?)\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\//;
const token = new RegExp(`(${comment.source})|${string.source}|${regex.source}|[\\w$]+|&&|\\|\\||[?;{]`, "g");
// What follows these may be skipped though its line is reached.
const branches = new Set(["&&", "||", "?", ";", "{", "else"]);
const jumps = new Set(["return", "throw", "break", "continue"]);

/**
 * Returns the script's source map, with paths as its sources, if the files that it names exist.
 * @param {string} file
 * @param {string} text
 */
function sourceMapOf(file, text) {
  const link = /^\/\/# sourceMappingURL=(\S+)/.exec(text.slice(text.lastIndexOf("//# sourceMappingURL=")))?.[1];
  if (!link) return undefined;
  try {
    const inline = link.startsWith("data:");
    const base = inline ? pathToFileURL(file) : new URL(link, pathToFileURL(file));
    const bytes = inline ? Buffer.from(link.slice(link.indexOf(",") + 1), "base64") : readFileSync(base);
    const map = JSON.parse(bytes.toString());
    const root = map.sourceRoot ? map.sourceRoot.replace(/\/?$/, "/") : "";
    map.sources = map.sources.map((/** @type {string} */ source) => fileURLToPath(new URL(root + source, base)));
    return map.sources.some(existsSync) ? new SourceMap(map) : undefined;
  } catch {
    return undefined; // then the script's own lines count
  }
}

/** @param {Counted} counted */
const isTopLevel = ({ functionName, ranges }) => functionName === "" && ranges[0].startOffset === 0;

class Script {
  /** @type {Span[]} */
  functions = [];
  /** @type {Span[]} those that lie in no other */
  #outermost = [];
  #lineStarts = [0];

  /**
   * @param {string} file
   * @param {string} text as V8 has it
   * @param {Counted[]} counted outer functions before inner ones
   */
  constructor(file, text, counted) {
    this.file = file;
    this.text = text;
    this.map = sourceMapOf(file, text);
    for (const { index } of text.matchAll(/\n/g)) this.#lineStarts.push(index + 1);
    for (const each of counted.filter((one) => !isTopLevel(one))) {
      const { startOffset, endOffset } = each.ranges[0];
      const span = { start: startOffset, end: endOffset, name: each.functionName, inner: [] };
      (this.#around(startOffset, endOffset)?.inner ?? this.#outermost).push(span);
      this.functions.push(span);
    }
  }

  /**
   * Returns the innermost function that holds a range.
   * @param {number} start
   * @param {number} end
   */
  #around(start, end) {
    /** @param {Span} span */
    const holds = (span) => span.start <= start && end <= span.end;
    let found;
    for (let span = this.#outermost.find(holds); span; span = span.inner.find(holds)) found = span;
    return found;
  }

  /**
   * @param {number} offset
   * @returns {Point | undefined}
   */
  #pointAt(offset) {
    let [line, after] = [0, this.#lineStarts.length];
    while (after - line > 1) {
      const middle = (line + after) >> 1;
      if (this.#lineStarts[middle] <= offset) line = middle;
      else after = middle;
    }
    if (!this.map) return { offset, file: this.file, line: line + 1 };
    const entry = this.map.findEntry(line, offset - this.#lineStarts[line]);
    if (!("originalSource" in entry) || entry.generatedLine !== line || !entry.originalSource) return undefined;
    return { offset, file: entry.originalSource, line: entry.originalLine + 1 };
  }

  /**
   * Returns the first word of each line of a function, and of each branch within a line.
   * @param {Span} span
   */
  pointsOf(span) {
    if (span.points) return span.points;
    /** @type {Point[]} */
    const points = [];
    const starts = [span.start, ...span.inner.map(({ end }) => end)];
    let branched = false;
    for (const [i, start] of starts.entries()) {
      const code = this.text.slice(start, span.inner[i]?.start ?? span.end);
      for (const { 0: word, 1: isComment, index } of code.matchAll(token)) {
        if (isComment) continue;
        const point = branches.has(word) ? undefined : this.#pointAt(start + index);
        const last = points.at(-1) ?? { file: point?.file, line: 0 };
        const isNew = branched || jumps.has(word) || point?.line !== last.line;
        if (point && point.file === last.file && isNew) points.push(point);
        branched = branches.has(word);
      }
    }
    span.points = points;
    return points;
  }

  /**
   * Names the points that V8 has counted, as agentkit reads them.
   * @param {Counted[]} counted
   * @param {(file: string) => boolean} wanted
   */
  reached(counted, wanted) {
    /** @type {Map<Point, string>} */
    const names = new Map();
    for (const { ranges } of counted.filter((one) => !isTopLevel(one))) {
      const span = this.#around(ranges[0].startOffset, ranges[0].endOffset);
      const points = span ? this.pointsOf(span) : [];
      if (!span || points.length === 0 || !wanted(points[0].file)) continue;
      // A later range lies in an earlier one, and corrects it.
      for (const { startOffset, endOffset, count } of ranges) {
        for (const point of points.filter(({ offset }) => startOffset <= offset && offset < endOffset)) {
          if (count > 0) names.set(point, `${span.start} ${point.line} ${point.offset} ${point.file}`);
          else names.delete(point);
        }
      }
    }
    return [...names.values()];
  }
}

exports.Script = Script;
