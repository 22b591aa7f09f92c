// A lending library on the 1.x McpServer. It has the faults listed in ../servers.json unless it is given --fixed.
// --read-only leaves out the tools that write; the ten that remain are the benchmark's workload.
import { randomUUID } from "node:crypto";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const fixed = process.argv.includes("--fixed");
const readOnly = process.argv.includes("--read-only");

const books = [
  { id: "BK-101", title: "The Salt Road", author: "Ines Marlow", genre: "history", year: 1998, pages: 412 },
  { id: "BK-102", title: "Small Engines", author: "Tomas Reyl", genre: "science", year: 2011, pages: 230 },
  { id: "BK-103", title: "A Winter Orchard", author: "Hana Okoro", genre: "fiction", year: 2020, pages: 305 },
];
const genres = { fiction: { floors: [1] }, history: { floors: [2, 3] }, science: { floors: [3] } };
const loans = new Map();

const server = new McpServer({ name: "library", version: "1.0.0" });

function register(name, readOnlyHint, config, run) {
  if (readOnly && !readOnlyHint) return;
  server.registerTool(name, { ...config, annotations: { readOnlyHint } }, (args) => {
    const value = run(args);
    const content = [{ type: "text", text: JSON.stringify(value) }];
    return config.outputSchema ? { content, structuredContent: value } : { content };
  });
}
const reader = (name, config, run) => register(name, true, config, run);
const writer = (name, config, run) => register(name, false, config, run);

const bookId = z
  .string()
  .regex(/^BK-\d{3}$/)
  .describe("An id from search_books")
  .meta({ examples: ["BK-101"] });

function findBook(id) {
  const book = books.find((b) => b.id === id);
  if (!book) throw new Error(`No book has the id ${id}`);
  return book;
}

reader(
  "search_books",
  {
    description: "Search the catalogue by title.",
    inputSchema: {
      query: z.string().default(""),
      filter: z.object({ genre: z.enum(Object.keys(genres)).optional(), since: z.int().optional() }).optional(),
      limit: z.int().min(1).max(50).default(10),
    },
  },
  ({ query, filter, limit }) => {
    if (fixed) filter ??= {};
    const genre = filter.genre;
    const since = filter.since ?? 0;
    const words = query.toLowerCase();
    const matches = (b) => (!genre || b.genre === genre) && b.year >= since && b.title.toLowerCase().includes(words);
    return { books: books.filter(matches).slice(0, limit) };
  },
);

reader(
  "get_book",
  {
    description: "Get one book's record.",
    inputSchema: { book_id: bookId },
    outputSchema: {
      id: z.string(),
      title: z.string(),
      author: z.string(),
      genre: z.string(),
      year: z.int(),
      pages: z.int(),
    },
  },
  ({ book_id }) => findBook(book_id),
);

reader(
  "average_rating",
  {
    description: "Average some readers' star ratings.",
    inputSchema: { ratings: z.array(z.int().min(1).max(5)) },
    outputSchema: { average: z.number() },
  },
  ({ ratings }) => {
    if (fixed && ratings.length === 0) throw new RangeError("Give at least one rating");
    return { average: ratings.reduce((sum, stars) => sum + stars) / ratings.length };
  },
);

reader(
  "locate_genre",
  {
    description: "Say on which floors a genre is shelved.",
    inputSchema: { genre: z.string().max(40).default("fiction") },
  },
  ({ genre }) => {
    const known = fixed ? Object.hasOwn(genres, genre) : genre in genres;
    if (!known) throw new Error(`Unknown genre. Choose from: ${Object.keys(genres).join(", ")}`);
    return { floors: genres[genre].floors.join(" and ") };
  },
);

const citationStyles = {
  apa: (b) => `${b.author} (${b.year}). ${b.title}.`,
  mla: (b) => `${b.author}. ${b.title}. ${b.year}.`,
  chicago: (b) => `${(fixed ? [b.author] : b.authors).join(", ")}, ${b.title} (${b.year}).`,
};

reader(
  "format_citation",
  {
    description: "Write a citation for a book.",
    inputSchema: { book_id: bookId, style: z.enum(Object.keys(citationStyles)).default("apa") },
  },
  ({ book_id, style }) => ({ citation: citationStyles[style](findBook(book_id)) }),
);

const section = z.object({
  title: z.string(),
  pages: z.object({ first: z.int().min(1).max(9999), last: z.int().min(1).max(9999) }).optional(),
  get sections() {
    return z.array(section).optional();
  },
});

function lastPage(parent) {
  let last = parent.pages?.last ?? 0;
  for (const child of parent.sections ?? []) {
    last = Math.max(last, fixed || child.sections ? lastPage(child) : child.pages.last);
  }
  return last;
}

reader(
  "measure_outline",
  {
    description: "Find the last page that a table of contents mentions.",
    inputSchema: { outline: section },
  },
  ({ outline }) => ({ last_page: lastPage(outline) }),
);

reader(
  "plan_reading",
  {
    description: "Count the days that a book takes to read.",
    inputSchema: { book_id: bookId, pages_per_day: z.int().min(0).max(1000).default(30) },
  },
  ({ book_id, pages_per_day }) => {
    if (fixed && pages_per_day === 0) throw new Error("Read at least one page a day");
    let days = 0;
    for (let left = findBook(book_id).pages; left > 0; left -= pages_per_day) days++;
    return { days };
  },
);

reader(
  "check_saved_search",
  {
    description: "Check that a saved search is well-formed JSON, and count its fields.",
    inputSchema: { json: z.string().max(2000).default('{"genre":"history"}') },
  },
  ({ json }) => ({ fields: Object.keys(JSON.parse(json) ?? {}).length }),
);

reader(
  "late_fee",
  {
    description: "Work out the fee for a late return, from a number of days or from two dates.",
    inputSchema: {
      late: z.union([z.int().min(0).max(3650), z.object({ due: z.iso.date(), returned: z.iso.date() })]),
      concession: z.boolean().default(false),
    },
    outputSchema: { cents: z.int().min(0) },
  },
  ({ late, concession }) => {
    const days = typeof late === "number" ? late : (Date.parse(late.returned) - Date.parse(late.due)) / 86_400_000;
    return { cents: Math.max(0, days) * (concession ? 10 : 25) };
  },
);

reader("opening_hours", { description: "List the library's opening hours." }, () => ({
  weekdays: "09:00-18:00",
  weekends: "10:00-14:00",
}));

writer(
  "create_loan",
  {
    description: "Lend a book to a member. Returns the loan's id.",
    inputSchema: { book_id: bookId, member: z.email().max(254), days: z.int().min(1).max(60).default(21) },
    outputSchema: { loan_id: z.uuid() },
  },
  ({ book_id, member, days }) => {
    const loan_id = randomUUID();
    loans.set(loan_id, { book: findBook(book_id), member, days });
    return { loan_id };
  },
);

writer(
  "renew_loan",
  {
    description: "Extend a loan.",
    inputSchema: { loan_id: z.uuid().describe("An id from create_loan"), days: z.int().min(1).max(30).default(14) },
  },
  ({ loan_id, days }) => {
    const loan = loans.get(loan_id);
    if (!loan) throw new Error(`Loan ${loan_id} not found`);
    if (fixed) loan.renewals ??= [];
    loan.renewals.push(days);
    loan.days += days;
    return { loan_id, days: loan.days };
  },
);

const outboxes = { email: [], sms: [], ...(fixed && { post: [] }) };

async function deliver(channel, reminder) {
  await new Promise((resolve) => setImmediate(resolve));
  outboxes[channel].push(reminder);
}

writer(
  "send_reminder",
  {
    description: "Queue a reminder to a member.",
    inputSchema: { member: z.email().max(254), channel: z.enum(["email", "sms", "post"]).default("email") },
  },
  ({ member, channel }) => {
    deliver(channel, { member });
    return { queued: true };
  },
);

await server.connect(new StdioServerTransport());
