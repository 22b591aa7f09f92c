// A bank whose faults show only in its state, which is in memory, or in the file that STORE names.
// All around them is what varies by itself in a correct server: ids, times, counters, an order and a log.
import { randomBytes, randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const { FIXED, STORE, LOG } = process.env;
let db = {
  notes: [],
  accounts: { alice: 100, bob: 50 },
  inbox: ["Rent is due", "Parcel is here"],
  labels: [],
  points: 0,
};
if (STORE && existsSync(STORE)) db = JSON.parse(readFileSync(STORE, "utf8"));
let served = 0;
let queue = Promise.resolve();

class Refusal extends Error {}
function refuse(why) {
  throw new Refusal(why);
}
const note = (id) => db.notes.find((n) => n.id === id) ?? refuse("no such note");
const text = { type: "string", maxLength: 200 };
const account = { type: "string", examples: ["alice", "bob"] };
const reads = { readOnlyHint: true };

const tools = {
  list_notes: [
    {},
    [],
    () => ({ notes: db.notes.map((n) => ({ ...n, tags: n.tags.join(" ") })), at: new Date(), served }),
    reads,
  ],
  get_note: [{ id: text }, ["id"], ({ id }) => note(id), reads],
  get_balances: [{}, [], () => Object.entries(db.accounts).sort(() => Math.random() - 0.5), reads],
  get_profile: [
    {},
    [],
    () => ({ points: db.points, labels: db.labels, waiting: db.inbox.length, trace: randomUUID() }),
    reads,
  ],
  get_fortune: [{}, [], () => ["rain", "sun", "wind", "snow", "fog"][Math.floor(Math.random() * 5)], reads],
  // fault: read_inbox wrong-hint
  read_inbox: [{}, [], () => (FIXED ? db.inbox : db.inbox.splice(0)), reads],
  create_note: [
    { title: text, body: text, tags: { type: "array", items: text, maxItems: 5, loose: true } },
    ["title"],
    ({ title, body = "", tags = [] }) => {
      // fault: create_note poisoned-state
      db.notes.push({ id: randomBytes(6).toString("base64url"), title, body, tags, created: Date.now() });
      return { id: db.notes.at(-1).id };
    },
  ],
  update_note: [
    { id: text, title: text, body: text },
    ["id"],
    ({ id, title, body }) => {
      const n = note(id);
      // fault: update_note lost-write
      Object.assign(n, { title: title ?? n.title, body: (FIXED && body) || n.body, updated: new Date() });
      return "updated";
    },
    { idempotentHint: true },
  ],
  delete_note: [
    { id: text, dry_run: { type: "boolean", loose: true } },
    ["id"],
    ({ id, dry_run }) => {
      const n = note(id);
      // fault: delete_note misread-argument
      if (!dry_run) db.notes.splice(db.notes.indexOf(n), 1);
      return "done";
    },
  ],
  transfer: [
    { from: account, to: { ...account, examples: ["bob"] }, amount: { type: "integer", minimum: 1, maximum: 5 } },
    ["from", "to", "amount"],
    ({ from, to, amount }) => {
      for (const name of FIXED ? [from, to] : [from]) if (!Object.hasOwn(db.accounts, name)) refuse("no such account");
      db.accounts[from] -= amount;
      // fault: transfer error-changed-state
      if (!Object.hasOwn(db.accounts, to)) refuse("no such account");
      db.accounts[to] += amount;
      return "sent";
    },
  ],
  award_point: [
    {},
    [],
    async () => {
      const had = db.points;
      await sleep(1);
      // fault: award_point lost-write
      db.points = had + 1;
      return "awarded";
    },
  ],
  set_label: [
    { label: text },
    ["label"],
    ({ label }) => {
      // fault: set_label wrong-hint
      if (!FIXED || !db.labels.includes(label)) db.labels.push(label);
      return "set";
    },
    { idempotentHint: true },
  ],
};

function fits(v, s) {
  if (s.loose && !FIXED) return true;
  if (s.type === "array") return Array.isArray(v) && v.length <= s.maxItems && v.every((item) => fits(item, s.items));
  if (s.type === "integer") return Number.isInteger(v) && v >= s.minimum && v <= s.maximum;
  return typeof v === s.type && !(v.length > s.maxLength);
}

async function call({ name, arguments: args = {} }) {
  const [properties, required, run] = tools[name];
  served++;
  if (LOG) appendFileSync(LOG, `${new Date().toISOString()} ${name} ${JSON.stringify(args).slice(0, 200)}\n`);
  try {
    for (const [key, s] of Object.entries(properties)) {
      if (key in args ? !fits(args[key], s) : required.includes(key)) refuse(`${key} must be a valid ${s.type}`);
    }
    return { content: [{ type: "text", text: JSON.stringify(await run(args)) }] };
  } catch (error) {
    if (error instanceof Refusal) return { isError: true, content: [{ type: "text", text: error.message }] };
    throw error;
  } finally {
    if (STORE) writeFileSync(STORE, JSON.stringify(db));
  }
}

const server = new Server({ name: "bank", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: Object.entries(tools).map(([name, [properties, required, , annotations]]) => ({
    name,
    annotations,
    inputSchema: { type: "object", properties, required },
  })),
}));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
  if (!FIXED) return call(params);
  queue = queue.catch(() => {}).then(() => call(params));
  return queue;
});
await server.connect(new StdioServerTransport());
