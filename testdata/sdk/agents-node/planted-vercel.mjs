// A library's tools, for the Vercel AI SDK. FIXED=1 takes the faults out.
import { jsonSchema, tool } from "ai";
import { z } from "zod";

const fixed = process.env.FIXED === "1";
const books = [
  { title: "Emma", author: "Austen", year: 1815 },
  { title: "Ulysses", author: "Joyce", year: 1922 },
];

export const searchBooks = tool({
  description: "Search the catalogue.",
  inputSchema: z.object({ query: z.string(), filter: z.object({ after: z.number() }).optional() }),
  execute: async ({ query, filter }) => {
    const after = fixed ? filter?.after : filter.after; // fault: search_books exception TypeError
    return books.filter((book) => book.title.includes(query) && book.year > (after ?? 0));
  },
});

export const tools = {
  search_books: searchBooks,
  shelf_report: tool({
    description: "Report on a shelf, with progress.",
    inputSchema: z.object({ shelf: z.enum(["fiction", "poetry"]) }),
    async *execute({ shelf }) {
      yield { state: "counting" };
      const count = shelf === "poetry" && !fixed ? 0n : books.length; // fault: shelf_report bad-output
      yield { state: "done", count };
    },
  }),
  late_fee: tool({
    description: "Work out the fee for a late book.",
    inputSchema: jsonSchema({ type: "object", properties: { days: { type: "integer" } }, required: ["days"] }),
    execute: ({ days }) => {
      if (!Number.isInteger(days)) throw new TypeError("days must be an integer");
      if (days < 0) return Promise.reject(new RangeError("days must not be negative"));
      return { fee: Math.min(days, 30) * 0.5 };
    },
  }),
  ask_librarian: tool({ description: "Ask a person.", inputSchema: z.object({ question: z.string() }) }),
};
