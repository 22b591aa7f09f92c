// The page of the HTML report.

import { bar, browser, button, count, el, facts, mount, pageData, timeline } from "../../internal/viewer/viewer.mjs";

/** @typedef {import("../../internal/viewer/viewer.mjs").Call} RunCall */
/**
 * @typedef {{id: string, kind: string, check: string, severity: string, subject: string, headline: string, message: string,
 *   target?: string, tool?: string, rule?: string, trace?: string, run?: number, broken_calls?: number[], diff?: string,
 *   details: {label: string, text: string}[], calls: RunCall[], known?: boolean, in_base?: boolean,
 *   replay?: string, replay_anywhere?: string}} Finding
 * @typedef {{target: string, name: string, status: string, calls: number, succeeded: number, reason?: string,
 *   coverage?: {lines: number, reached: number, missed?: Record<string, number[]>}}} Tool
 * @typedef {{path: string, reached?: number[], missed?: {line: number, text: string}[]}} CoveredFile
 * @typedef {{kind: string, name: string, status: string, rate: string}} Rule
 * @typedef {{trace: string, run: number, name?: string, calls: RunCall[]}} Run
 */
/**
 * @type {{score: number, passed: boolean, complete?: boolean, verdict: string, summary: string, base_score?: number,
 *   runs?: number, findings: Finding[], tools: Tool[], rules?: Rule[], timelines?: Run[], baseline?: unknown[],
 *   fixed?: {id: string, target?: string, tool?: string, rule?: string, message?: string}[],
 *   deductions?: {subject: string, reason: string, points: number}[], errors?: string[], advice?: string[], notes?: string[],
 *   rates?: string[], not_checked?: string[],
 *   coverage?: {files?: CoveredFile[], unmeasured?: {target: string, reason: string}[]}}}
 */
const results = pageData();
const compared = results.base_score !== undefined || !!results.baseline;

/** @param {{trace?: string, run?: number}} where */
const place = (where) => `${where.trace}, run ${where.run}`;
const runAt = new Map((results.timelines ?? []).map((run) => [place(run), run]));

/** @param {(f: Finding) => string} key */
function findingsBy(key) {
  /** @type {Map<string, Finding[]>} */
  const groups = new Map();
  for (const f of results.findings) (groups.get(key(f)) ?? groups.set(key(f), []).get(key(f)))?.push(f);
  return (/** @type {string} */ name) => groups.get(name) ?? [];
}
const inRun = findingsBy((f) => (f.severity === "error" ? place(f) : ""));
const about = findingsBy((f) => (f.rule ? `${f.kind}/${f.rule}` : `${f.target}/${f.tool}`));

/** @param {Finding} f */
const isNew = (f) => !f.known && !f.in_base;
/** @param {Finding} f */
const colour = (f) => (f.known ? "faint" : f.severity === "error" ? "bad" : "warn");
/** @param {string} status */
const statusColour = (status) => ({ passed: "good", failed: "bad", unproven: "warn" })[status] ?? "faint";
/** @param {string} className @param {string} mark @param {string} title @param {string} more */
const lines = (className, mark, title, more) => [
  el("b", "", el("span", className, `${mark} `), title),
  el("small", "faint", more),
];
/** @param {Finding} f */
const findingRow = (f) => lines(colour(f), f.severity === "error" ? "✗" : "!", f.subject, f.headline);

/** @param {Finding[]} all */
function links(all) {
  const shown = all.slice(0, 50).map((f) =>
    button(
      "row",
      () => {
        openTab("findings");
        findings.reveal(f);
      },
      ...findingRow(f),
    ),
  );
  return el("div", "", ...shown, all.length > 50 && el("p", "faint", `… and ${all.length - 50} more under Findings`));
}

/** @param {string} text */
const diff = (text) =>
  el("pre", "", ...text.split(/^/m).map((line) => el("span", { "+": "good", "-": "bad" }[line[0]] ?? "faint", line)));

/** @param {Run} run @param {Finding[]} breaches */
function markedTimeline(run, breaches) {
  /** @type {Map<number, string[]>} */
  const marks = new Map();
  for (const f of breaches) {
    for (const n of f.broken_calls ?? []) marks.set(n - 1, [...(marks.get(n - 1) ?? []), f.subject]);
  }
  return timeline(run.calls, marks);
}

/** @param {Finding} f */
function findingDetail(f) {
  const run = runAt.get(place(f));
  const command = f.replay_anywhere ?? f.replay;
  const tags = [f.severity, f.check, compared && (isNew(f) ? "new" : "known")];
  const details = f.details.filter(
    (d) => d.label !== "replay" && !(f.calls.length && /^(call( \d+)?|…)$/.test(d.label)),
  );
  return [
    el("h2", "", f.subject),
    el("p", "", ...tags.map((tag, i) => tag && el("span", `tag ${i ? "faint" : colour(f)}`, tag))),
    el("p", "", f.headline),
    facts([...details.map((d) => /** @type {[string, string]} */ ([d.label, d.text])), ["id", f.id]]),
    ...f.calls.flatMap((call, i) => [
      el("h3", "", `Call${f.calls.length > 1 ? ` ${i + 1}` : ""}: ${call.tool}`),
      el("pre", "", call.arguments),
    ]),
    ...(command ? [el("h3", "", "Replay"), el("pre", "command", command)] : []),
    !!f.diff && diff(f.diff),
    run && markedTimeline(run, [f]),
  ];
}

const findings = browser({
  items: () => results.findings,
  filters: {
    Errors: (f) => f.severity === "error",
    Warnings: (f) => f.severity === "warning",
    ...(compared && { New: isNew, Known: (/** @type {Finding} */ f) => !isNew(f) }),
    Tools: (f) => !f.rule,
    Rules: (f) => f.kind === "golden",
    Snapshots: (f) => f.kind === "snapshot",
  },
  text: (f) => `${f.subject} ${f.headline} ${f.message} ${f.check} ${f.id}`,
  row: findingRow,
  detail: findingDetail,
  empty: "No findings.",
});

const coveredFiles = results.coverage?.files?.filter((file) => file.reached || file.missed) ?? [];

/**
 * Shows the code that was never reached.
 * @param {(path: string, line: number) => boolean} wanted
 */
const missedCode = (wanted) =>
  coveredFiles.flatMap(({ path, missed = [] }) => {
    const shown = missed.filter(({ line }) => wanted(path, line));
    const code = shown.flatMap(({ line, text }) => [el("span", "faint", String(line).padEnd(6)), `${text}\n`]);
    return shown.length > 0 ? [el("h3", "", `Never reached in ${path}`), el("pre", "", ...code)] : [];
  });

const coverage = browser({
  items: () => coveredFiles,
  filters: { "With lines never reached": (file) => !!file.missed },
  text: (file) => file.path,
  row: ({ path, reached = [], missed = [] }) =>
    lines(
      missed.length ? "warn" : "good",
      missed.length ? "!" : "✓",
      path,
      `${reached.length} of ${count(reached.length + missed.length, "line")} reached`,
    ),
  detail: (file) => [
    el("h2", "", file.path),
    !file.missed && el("p", "", "Every line of the tested tools was reached."),
    ...missedCode((path) => path === file.path),
  ],
  empty: "",
});

/** @param {{title: string, status: string, gist: string, missed?: Record<string, number[]>}[]} rows */
const statusBrowser = (rows) =>
  browser({
    items: () => rows,
    filters: Object.fromEntries(
      ["Failed", "Passed", "Unproven", "Skipped"].map((name) => [
        name,
        (/** @type {{status: string}} */ row) => row.status === name.toLowerCase(),
      ]),
    ),
    text: (row) => row.title,
    row: (row) =>
      lines(
        statusColour(row.status),
        { passed: "✓", failed: "✗" }[row.status] ?? "–",
        row.title,
        `${row.status} · ${row.gist}`,
      ),
    detail: (row) => [
      el("h2", "", row.title),
      el("p", "", el("span", `tag ${statusColour(row.status)}`, row.status), row.gist),
      links(about(row.title)),
      ...missedCode((path, line) => !!row.missed?.[path]?.includes(line)),
    ],
    empty: "",
  }).node;

/** @param {Tool} t */
const linesReached = ({ coverage: c }) => (c ? `, ${c.reached} of ${count(c.lines, "line")} reached` : "");
const tools = results.tools.map((t) => ({
  title: `${t.target}/${t.name}`,
  status: t.status,
  gist: t.reason ?? `${count(t.calls, "call")}, ${t.succeeded} succeeded${linesReached(t)}`,
  missed: t.coverage?.missed,
}));
const rules = (results.rules ?? []).map((r) => ({
  title: `${r.kind}/${r.name}`,
  status: r.status,
  gist: r.rate,
}));

/** @param {Run} run */
const isBroken = (run) => inRun(place(run)).length > 0;
const allRuns = [...runAt.values()].sort((a, b) => Number(isBroken(b)) - Number(isBroken(a)));
const runs = browser({
  items: () => allRuns,
  filters: {
    Broken: isBroken,
    "With a failed call": (run) => run.calls.some((call) => call.outcome === "error"),
    "With parallel calls": (run) => run.calls.some((call) => call.parallel),
  },
  text: (run) => `${place(run)} ${run.name ?? ""} ${run.calls.map((call) => call.tool).join(" ")}`,
  row: (run) =>
    lines(
      isBroken(run) ? "bad" : "good",
      isBroken(run) ? "✗" : "✓",
      run.name ?? place(run),
      `${count(run.calls.length, "call")}${run.name ? ` · ${place(run)}` : ""}`,
    ),
  detail: (run) => [
    el("h2", "", run.name ?? place(run)),
    links(inRun(place(run))),
    markedTimeline(run, inRun(place(run))),
  ],
  empty: "",
});

function scorePage() {
  const missing = runAt.size > 0 ? (results.runs ?? 0) - runAt.size : 0;
  /** @type {[string, string[] | undefined][]} */
  const lists = [
    ["Pass rates", results.rates],
    [
      "Fixed",
      results.fixed?.map((k) => `${k.rule ?? [k.target, k.tool].filter(Boolean).join("/")}: ${k.message ?? k.id}`),
    ],
    ["Set-up advice", results.advice],
    ["Not checked", results.not_checked],
    ["Coverage not measured", results.coverage?.unmeasured?.map((u) => `${u.target}: ${u.reason}`)],
    [
      "Notes",
      missing > 0 ? [...(results.notes ?? []), `${count(missing, "run")} had no room in this report.`] : results.notes,
    ],
  ];
  return el(
    "section",
    "detail",
    el("h2", "", "How the score came about"),
    el(
      "p",
      "faint",
      "Each tested tool and each rule has an equal share of 100 points. A rule earns as much of it as its runs pass. A finding on a tool takes a part of what its share has left.",
    ),
    ...(results.deductions ?? []).map((d) =>
      el(
        "div",
        "",
        el("b", "", `−${d.points.toFixed(1)} `),
        `${d.subject}: ${d.reason}`,
        el("div", "bad", bar(d.points / 100)),
      ),
    ),
    el("p", "", el("b", "", `${results.score} of 100`), ", rounded down"),
    ...lists.flatMap(([title, texts]) => (texts?.length ? [el("h2", "", title), el("pre", "", texts.join("\n"))] : [])),
  );
}

const errors = results.errors ?? [];
const interrupted = results.complete === false;
const gate = results.passed ? "Passed" : "Failed";
const verdict = interrupted ? "Interrupted" : errors.length ? "Could not finish" : gate;
const scoreColour = results.score >= 90 ? "good" : results.score >= 70 ? "warn" : "bad";
/** @param {string} name @param {number} n @param {HTMLElement} node */
const tab = (name, n, node) => ({ name: name.toLowerCase(), label: `${name} ${n.toLocaleString("en")}`, node });
document.title = `agentkit: ${verdict.toLowerCase()}, ${results.score}/100`;
const openTab = mount(
  [
    el("b", `score ${interrupted ? "faint" : scoreColour}`, String(results.score)),
    el(
      "div",
      "",
      el("h1", "", el("span", results.passed ? "good" : "bad", `${verdict}. `), results.verdict),
      el("p", "faint", results.summary),
      errors.length > 0 && el("pre", "command", errors.join("\n")),
    ),
  ],
  [
    tab("Findings", results.findings.length, findings.node),
    { name: "score", label: "Score", node: scorePage() },
    ...(tools.length ? [tab("Tools", tools.length, statusBrowser(tools))] : []),
    ...(coveredFiles.length ? [tab("Coverage", coveredFiles.length, coverage.node)] : []),
    ...(rules.length ? [tab("Rules and snapshots", rules.length, statusBrowser(rules))] : []),
    ...(allRuns.length ? [tab("Runs", allRuns.length, runs.node)] : []),
  ],
);
