// The page of the live dashboard.

import {
  browser,
  button,
  count,
  duration,
  el,
  fill,
  inspector,
  mount,
  pageData,
  timeline,
  tone,
} from "../../viewer/viewer.mjs";

/**
 * @typedef {{layer: string, reason: string}} Notice
 * @typedef {import("../../viewer/viewer.mjs").Call & {id: number, session: string, at: number, refusal?: Notice, warnings?: Notice[]}} Entry
 */
/** @type {{server: string, most: number}} */
const { server, most } = pageData();
/** @type {Map<number, Entry>} */
const calls = new Map();
const status = el("p", "faint", "Connecting…");
const approvals = el("section", "approvals");

/** @param {Entry} e */
const isHeld = (e) => e.outcome === "held";
/** @param {Entry} e */
const verdicts = (e) => [...(e.refusal ? [e.refusal] : []), ...(e.warnings ?? [])];
/** @param {Entry} e */
const gist = (e) =>
  [e.outcome + (e.refusal ? ` by ${e.refusal.layer}` : ""), e.ms && duration(e.ms), new Date(e.at).toLocaleTimeString()]
    .filter(Boolean)
    .join(" · ");

const list = browser({
  items: () => [...calls.values()].sort((a, b) => b.id - a.id),
  filters: {
    Stopped: (e) => !!e.refusal,
    Warned: (e) => !!e.warnings,
    Failed: (e) => e.outcome === "error",
    Held: isHeld,
  },
  text: (e) => `${e.tool} ${e.outcome} ${e.arguments} ${verdicts(e).map((n) => `${n.layer} ${n.reason}`)}`,
  row: (e) => [
    el("b", "", el("span", e.refusal ? "bad" : e.warnings ? "warn" : tone(e.outcome), "● "), e.tool),
    el("small", "faint", gist(e)),
  ],
  detail: (e) => [
    el("h2", "", e.tool),
    el("p", "faint", gist(e)),
    ...verdicts(e).map((n) => el("p", "", el("span", `tag ${n === e.refusal ? "bad" : "warn"}`, n.layer), n.reason)),
    ...inspector(e),
  ],
  empty: "No calls yet.",
});

/** @param {string} id */
const inSession = (id) => [...calls.values()].filter((e) => e.session === id).sort((a, b) => a.id - b.id);
const sessions = browser({
  items: () => [...new Set([...calls.values()].map((e) => e.session).filter(Boolean))].reverse(),
  filters: { Stopped: (id) => inSession(id).some((e) => e.refusal) },
  text: (id) => `${id} ${inSession(id).map((e) => e.tool)}`,
  row: (id) => [el("b", "", `Session ${id}`), el("small", "faint", count(inSession(id).length, "call"))],
  detail: (id) => {
    const own = inSession(id);
    return [timeline(own, new Map(own.flatMap((e, i) => (e.refusal ? [[i, [e.refusal.layer]]] : []))))];
  },
  empty: "No sessions yet.",
});

/** A card stays the same node while its call waits, so that nothing moves under a click. @type {Map<number, HTMLElement>} */
const cards = new Map();

/** @param {Entry} e */
function card(e) {
  /** @param {string} answer @param {string} label @param {string} className */
  const choice = (answer, label, className) =>
    button(
      className,
      () => fetch(`/${answer}${location.search}&id=${e.id}`, { method: "POST", referrerPolicy: "same-origin" }),
      label,
    );
  return el(
    "div",
    "stack",
    el("h2", "", `Allow ${e.tool}?`),
    el("pre", "", e.arguments),
    el("div", "actions", choice("approve", "Approve", "good"), choice("deny", "Deny", "bad")),
  );
}

/** @type {Set<Entry>} */
const changed = new Set();

function draw() {
  for (const e of changed) {
    if (isHeld(e) && !cards.has(e.id)) cards.set(e.id, approvals.appendChild(card(e)));
    if (!isHeld(e)) {
      cards.get(e.id)?.remove();
      cards.delete(e.id);
    }
  }
  for (const e of calls.values()) if (calls.size > 2 * most && !isHeld(e)) calls.delete(e.id);
  const touched = new Set([...changed].map((e) => e.session));
  list.refresh((e) => changed.has(e));
  sessions.refresh((id) => touched.has(id));
  changed.clear();
  fill(status, [
    `Live · ${count(calls.size, "call")} · ${[...calls.values()].filter((e) => e.refusal).length} stopped · ${cards.size} waiting`,
  ]);
  document.title = `${cards.size ? `(${cards.size}) ` : ""}agentkit: ${server}`;
}

let due = false;
const events = new EventSource(`/events${location.search}`);
events.addEventListener("message", ({ data }) => {
  for (const news of /** @type {Entry[]} */ (JSON.parse(data))) {
    const e = Object.assign(calls.get(news.id) ?? news, news);
    calls.set(e.id, e);
    changed.add(e);
  }
  if (due) return;
  due = true;
  setTimeout(() => {
    due = false;
    draw();
  }, 150);
});
events.addEventListener("error", () => fill(status, ["The proxy is not running."]));

mount(
  [el("div", "", el("h1", "", server), status)],
  [
    { name: "calls", label: "Calls", node: list.node },
    { name: "timeline", label: "Timeline", node: sessions.node },
  ],
);
document.querySelector("header")?.after(approvals);
