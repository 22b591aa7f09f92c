// The parts of a page: tabs, a filtered list beside its details, a timeline and a payload inspector.
// All text goes in as text nodes, so nothing from a tool is ever parsed as markup.

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {{tool: string, outcome: string, parallel?: boolean, ms?: number, arguments?: string, result?: string}} Call */

/** Characters that would reorder or hide the text around them. */
const UNSEEN = /[^\P{Cc}\n\t]|\p{Bidi_Control}|\u200b/gu;
const PAGE = 200;

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function el(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  fill(node, children);
  return node;
}

/** @param {HTMLElement} node @param {Child[]} children */
export function fill(node, children) {
  node.replaceChildren();
  for (const child of children) {
    if (typeof child === "string") {
      node.append(child.replace(UNSEEN, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`));
    } else if (child) node.append(child);
  }
}

/** @param {string} className @param {() => void} onClick @param {Child[]} children */
export function button(className, onClick, ...children) {
  const node = el("button", className, ...children);
  node.addEventListener("click", onClick);
  return node;
}

/** @returns {any} */
export const pageData = () => JSON.parse(document.getElementById("data")?.textContent ?? "null");

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} ms */
export const duration = (ms) => (ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${Number(ms.toPrecision(3))} ms`);

/** @param {[string, string | undefined][]} pairs */
export const facts = (pairs) =>
  el("dl", "", ...pairs.flatMap(([label, text]) => (text ? [el("dt", "", label), el("dd", "", text)] : [])));

/** @param {number} part from 0 to 1 */
export function bar(part) {
  const node = el("span", "bar");
  node.style.width = `${Math.min(part, 1) * 100}%`;
  return node;
}

/** @param {Element} within @param {Element} node */
function makeCurrent(within, node) {
  within.querySelector("[aria-current]")?.removeAttribute("aria-current");
  node.setAttribute("aria-current", "true");
}

/**
 * Draws a long list a page at a time.
 * @template T
 * @param {HTMLElement} into @param {T[]} items @param {(item: T) => Node} draw @param {number} upTo
 */
function paged(into, items, draw, upTo) {
  const from = into.childElementCount;
  for (const item of items.slice(from, upTo)) into.append(draw(item));
  if (items.length <= upTo) return;
  const more = button(
    "row faint more",
    () => {
      more.remove();
      paged(into, items, draw, upTo + PAGE);
      const next = into.children[upTo];
      if (next instanceof HTMLElement) (next.querySelector("button") ?? next).focus();
    },
    `Show more (${(items.length - upTo).toLocaleString("en")} left)`,
  );
  into.append(more);
}

/**
 * A list with a search box and a filter, beside the details of the chosen item.
 * @template T
 * @param {object} spec
 * @param {() => T[]} spec.items
 * @param {Record<string, (item: T) => boolean>} spec.filters
 * @param {(item: T) => string} spec.text what a search looks through
 * @param {(item: T) => Child[]} spec.row
 * @param {(item: T) => Child[]} spec.detail
 * @param {string} spec.empty
 */
export function browser({ items, filters, text, row, detail, empty }) {
  const search = Object.assign(el("input", ""), { type: "search", placeholder: "Search", ariaLabel: "Search" });
  const filter = el("select", "", ...["All", ...Object.keys(filters)].map((name) => el("option", "", name)));
  const list = el("div", "list");
  const details = Object.assign(el("section", "detail"), { tabIndex: 0, ariaLabel: "Details" });
  filter.ariaLabel = "Filter";
  /** @type {T | undefined} */
  let chosen;
  /** @type {T[]} */
  let shown = [];

  /** @param {T | undefined} item */
  const choose = (item) => {
    chosen = item;
    fill(details, item === undefined ? [] : detail(item));
  };
  /** @param {T} item */
  const draw = (item) => {
    const pick = () => {
      makeCurrent(list, node);
      if (chosen !== item) choose(item);
    };
    const node = button("row", pick, ...row(item));
    node.addEventListener("focus", pick);
    if (item === chosen) node.setAttribute("aria-current", "true");
    return node;
  };
  /** Draws the list again. The details stay, unless they are gone from it or `changed` says so. @param {(item: T) => boolean} [changed] */
  const refresh = (changed) => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    /** @param {string} all */
    const matches = (all) => words.every((word) => all.includes(word));
    shown = items().filter(
      (item) => (filters[filter.value]?.(item) ?? true) && (!words.length || matches(text(item).toLowerCase())),
    );
    if (chosen === undefined || !shown.includes(chosen)) choose(shown[0]);
    else if (changed?.(chosen)) choose(chosen);
    const [focused, drawn] = [list.contains(document.activeElement), list.childElementCount - 1];
    list.replaceChildren();
    paged(list, shown, draw, Math.max(PAGE, drawn));
    if (!shown.length) list.append(el("p", "faint", items().length ? "Nothing matches." : empty));
    if (focused)
      /** @type {HTMLElement | null} */ (list.querySelector("[aria-current]"))?.focus({ preventScroll: true });
  };
  search.addEventListener("input", () => refresh());
  filter.addEventListener("change", () => refresh());
  refresh();
  const node = el("div", "browser", el("div", "side", el("div", "filters", search, filter), list), details);
  /** @param {T} item */
  const reveal = (item) => {
    search.value = "";
    filter.value = "All";
    choose(item);
    refresh();
    list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  };
  return { node, refresh, reveal };
}

/** @param {Call} call */
export const inspector = (call) => [
  el("h3", "", "Arguments"),
  el("pre", "", call.arguments ?? "(not recorded)"),
  el("h3", "", "Result"),
  el("pre", "", call.result ?? "(not recorded)"),
];

/** @param {string} outcome */
export const tone = (outcome) => ({ ok: "good", handoff: "good", error: "bad", blocked: "bad" })[outcome] ?? "warn";

/**
 * A run from top to bottom, with the calls of a parallel batch side by side, beside the chosen call's payloads.
 * @param {Call[]} calls
 * @param {Map<number, string[]>} marks what is wrong with a call, by its index
 * @param {number} [first] the call to show at first
 */
export function timeline(
  calls,
  marks,
  first = [...marks.keys()].reduce((a, b) => Math.min(a, b), calls.length) % calls.length,
) {
  const longest = calls.reduce((ms, call) => Math.max(ms, call.ms ?? 0), 0);
  const [steps, payloads] = [el("div", "steps"), el("div", "stack")];
  /** @type {number[][]} */
  const batches = [];
  calls.forEach((call, i) => {
    if (call.parallel && i > 0) batches[batches.length - 1].push(i);
    else batches.push([i]);
  });
  /** @param {number} i */
  const draw = (i) => {
    const call = calls[i];
    const pick = () => {
      makeCurrent(steps, node);
      fill(payloads, [el("h2", "", `${i + 1}. ${call.tool}`), ...inspector(call)]);
    };
    const node = button(
      `call ${tone(call.outcome)}${marks.has(i) ? " marked" : ""}`,
      pick,
      el("b", "", `${i + 1}. ${call.tool}`),
      el("small", "", call.outcome + (call.ms ? ` · ${duration(call.ms)}` : "")),
      !!call.ms && bar(call.ms / longest),
      ...(marks.get(i) ?? []).map((mark) => el("small", "bad", `✗ ${mark}`)),
    );
    node.addEventListener("focus", pick);
    if (i === first) pick();
    return node;
  };
  const upTo = PAGE + batches.findIndex((batch) => batch.includes(first));
  paged(steps, batches, (batch) => el("div", "batch", ...batch.map(draw)), upTo);
  return calls.length ? el("div", "run", steps, payloads) : el("p", "faint", "This run has no tool calls.");
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

/** Moves the focus along the list, or along the timeline if it is there. @param {number} by */
function step(by) {
  const within = document.activeElement?.closest(".steps") ?? document.querySelector(".list");
  const all = [...(within?.querySelectorAll("button") ?? [])];
  const next = all[all.findIndex((node) => node.hasAttribute("aria-current")) + by] ?? all[by < 0 ? 0 : all.length - 1];
  if (next?.classList.contains("more")) next.click();
  else next?.focus();
}

/**
 * Lays out the page, and returns a function that opens a tab by its name.
 * @param {Child[]} head
 * @param {{name: string, label: string, node: HTMLElement}[]} tabs
 */
export function mount(head, tabs) {
  const main = Object.assign(el("main", ""), { role: "tabpanel" });
  /** @param {string | undefined} name */
  const open = (name) => {
    const i = tabs.findIndex((tab) => tab.name === name);
    if (i < 0) return;
    for (const [j, node] of buttons.entries()) node.ariaSelected = String(i === j);
    main.replaceChildren(tabs[i].node);
  };
  const buttons = tabs.map((tab) =>
    Object.assign(
      button("", () => open(tab.name), tab.label),
      { role: "tab" },
    ),
  );
  document.body.append(
    el("header", "", ...head, button("", switchTheme, "Light / dark")),
    Object.assign(el("nav", "", ...buttons), { role: "tablist" }),
    main,
    el("footer", "faint", `1–${tabs.length} tabs · / search · j k or ↓ ↑ move · → ← timeline and list · t theme`),
  );
  /** @param {string} selector */
  const focus = (selector) => () => /** @type {HTMLElement | null} */ (main.querySelector(selector))?.focus();
  const toList = focus(".list [aria-current]");
  /** @type {Record<string, () => void>} */
  const keys = {
    j: () => step(1),
    k: () => step(-1),
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
    ArrowRight: focus(".steps [aria-current]"),
    ArrowLeft: toList,
    "/": focus("input"),
    t: switchTheme,
    ...Object.fromEntries(tabs.map((tab, i) => [i + 1, () => open(tab.name)])),
  };
  /** @type {Record<string, () => void>} */
  const whileTyping = { Enter: toList, ArrowDown: toList };
  addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const scrolls = target.matches(".detail, select") && event.key.startsWith("Arrow");
    const action = (target.matches("input") ? whileTyping : keys)[event.key];
    if (!action || scrolls || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  open(tabs[0].name);
  return open;
}
