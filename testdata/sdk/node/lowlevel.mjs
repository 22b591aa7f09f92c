// A notebook on the 1.x low-level Server, where schemas and argument checks are the author's own work.
// It has the faults listed in ../servers.json unless it is given --fixed.
import { randomUUID } from "node:crypto";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";

const fixed = process.argv.includes("--fixed");

const notes = new Map([["welcome", { title: "Welcome", body: "Notes live here.", tags: ["help"] }]]);

const isObject = (v) => typeof v === "object" && v !== null && !Array.isArray(v);
const text = (max) => (v) => typeof v === "string" && (v.length <= max || [...v].length <= max);
const integer = (min, max) => (v) => Number.isInteger(v) && v >= min && v <= max;
const listOf =
  (item, max = Number.POSITIVE_INFINITY) =>
  (v) =>
    Array.isArray(v) && v.length <= max && v.every(item);
const oneOf =
  (...choices) =>
  (v) =>
    choices.includes(v);
const optional = (valid) => (v) => v === undefined || valid(v);
const anyText = (v) => typeof v === "string";
const object = (properties, ...required) => ({ type: "object", properties, required });

function findNote(id) {
  const note = notes.get(id);
  if (!note) throw new Error("Note not found");
  return note;
}

function isOutline(v, depth = 0) {
  return (
    depth < 50 && isObject(v) && anyText(v.heading) && optional(listOf((c) => isOutline(c, depth + 1)))(v.children)
  );
}

const countHeadings = ({ children = [] }) => children.reduce((sum, child) => sum + countHeadings(child), 1);

const tools = {
  list_notes: {
    description: "List notes, oldest first.",
    readOnly: true,
    inputSchema: object({ page: object({ size: { type: "integer", minimum: 1, maximum: 50, default: 20 } }) }),
    checks: {
      page: optional(
        (v) => (fixed ? isObject(v) : typeof v === "object" && !Array.isArray(v)) && optional(integer(1, 50))(v.size),
      ),
    },
    run: ({ page = {} }) => ({ notes: [...notes].slice(0, page.size ?? 20).map(([id, { title }]) => ({ id, title })) }),
  },
  get_note: {
    description: "Read a note.",
    readOnly: true,
    inputSchema: object({ id: { type: "string", description: "An id from list_notes", examples: ["welcome"] } }, "id"),
    checks: { id: anyText },
    run: ({ id }) => ({ id, ...findNote(id) }),
  },
  create_note: {
    description: "Save a new note. Returns its id.",
    inputSchema: object(
      {
        title: { type: "string", maxLength: 100 },
        body: { type: "string", maxLength: 4000 },
        tags: { type: "array", items: { type: "string", maxLength: 30 }, maxItems: 10 },
      },
      "title",
    ),
    checks: { title: text(100), body: optional(text(4000)), tags: optional(listOf(text(30), 10)) },
    run: ({ title, body = "", tags }) => {
      const id = randomUUID();
      notes.set(id, { title, body, tags });
      return { id };
    },
  },
  has_tag: {
    description: "Say whether a note carries a tag.",
    readOnly: true,
    inputSchema: object(
      { id: { type: "string", description: "The id of a note" }, tag: { type: "string" } },
      "id",
      "tag",
    ),
    checks: { id: anyText, tag: anyText },
    run: ({ id, tag }) => {
      const { tags } = findNote(id);
      return { tagged: (fixed ? (tags ?? []) : tags).includes(tag) };
    },
  },
  longest_word: {
    description: "Measure the longest word in a text.",
    readOnly: true,
    inputSchema: object({ text: { type: "string" }, ignore: { type: "array", items: { type: "string" } } }, "text"),
    checks: fixed ? { text: anyText, ignore: optional(listOf(anyText)) } : {},
    run: ({ text, ignore = [] }) => {
      const ignored = new Set(ignore.map((word) => word.toLowerCase()));
      const found = text.toLowerCase().match(/\p{L}+/gu);
      const words = (fixed ? (found ?? []) : found).filter((word) => !ignored.has(word));
      return { letters: words.reduce((most, word) => Math.max(most, word.length), 0) };
    },
  },
  reading_time: {
    description: "Estimate how long a text takes to read.",
    readOnly: true,
    inputSchema: object(
      {
        words: { type: "integer", minimum: 0, maximum: 1000000 },
        pace: { enum: ["slow", "normal", "skim"], type: "string", default: "normal" },
      },
      "words",
    ),
    outputSchema: object({ minutes: { type: "integer" } }, "minutes"),
    checks: { words: integer(0, 1_000_000), pace: optional(oneOf("slow", "normal", "skim")) },
    run: ({ words, pace = "normal" }) => {
      const perMinute = { slow: 120, normal: 230, ...(fixed && { skim: 500 }) }[pace];
      return { minutes: Math.ceil(words / perMinute) };
    },
  },
  count_headings: {
    description: "Count the headings in an outline.",
    readOnly: true,
    inputSchema: {
      ...object({ outline: { $ref: "#/$defs/outline" } }, "outline"),
      $defs: {
        outline: object(
          { heading: { type: "string" }, children: { type: "array", items: { $ref: "#/$defs/outline" } } },
          "heading",
        ),
      },
    },
    checks: { outline: isOutline },
    run: ({ outline }) => ({ headings: countHeadings(outline) }),
  },
  link_host: {
    description: "Give the host that a link points to, without visiting it.",
    readOnly: true,
    inputSchema: object({ url: { type: "string", format: "uri", maxLength: 2000 } }, "url"),
    checks: { url: text(2000) },
    run: ({ url }) => ({ host: new URL(url).host }),
  },
  export_notes: {
    description: "Export the titles of the first fifty notes.",
    readOnly: true,
    inputSchema: object({ format: { type: "string", enum: ["lines", "json", "markdown"], default: "lines" } }),
    checks: { format: optional(oneOf("lines", "json", "markdown")) },
    run: ({ format = "lines" }) =>
      new Promise((resolve) => {
        const titles = [...notes.values()].slice(0, 50).map((note) => note.title);
        if (format === "lines") resolve({ document: titles.join("\n") });
        if (format === "json") resolve({ document: JSON.stringify(titles) });
        if (format === (fixed ? "markdown" : "md"))
          resolve({ document: titles.map((title) => `- ${title}`).join("\n") });
      }),
  },
  rename_tag: {
    description: "Rename a tag on every note.",
    inputSchema: object(
      {
        from: { type: "string", maxLength: 30 },
        to: { type: "string", maxLength: 30 },
        dry_run: { type: "boolean", default: false },
      },
      "from",
      "to",
    ),
    checks: { from: text(30), to: text(30), dry_run: optional(oneOf(true, false)) },
    run: ({ from, to, dry_run }) => {
      const tagged = [...notes.values()].filter((note) => note.tags?.includes(from));
      if (dry_run) {
        (fixed ? console.error : console.log)(`would change ${tagged.length} notes`);
      } else {
        for (const note of tagged) note.tags = note.tags.map((tag) => (tag === from ? to : tag));
      }
      return { notes: tagged.length };
    },
  },
};

const server = new Server({ name: "notebook", version: "1.0.0" }, { capabilities: { tools: {} } });

server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: Object.entries(tools).map(([name, { description, inputSchema, outputSchema, readOnly = false }]) => ({
    name,
    description,
    inputSchema,
    outputSchema,
    annotations: { readOnlyHint: readOnly },
  })),
}));

server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: args = {} } }) => {
  if (!Object.hasOwn(tools, name)) throw new McpError(ErrorCode.InvalidParams, "Unknown tool");
  const tool = tools[name];
  for (const [key, valid] of Object.entries(tool.checks)) {
    if (!valid(args[key])) throw new McpError(ErrorCode.InvalidParams, `Argument ${key} is missing or invalid`);
  }
  const value = await tool.run(args);
  const content = [{ type: "text", text: JSON.stringify(value) }];
  return tool.outputSchema ? { content, structuredContent: value } : { content };
});

await server.connect(new StdioServerTransport());
