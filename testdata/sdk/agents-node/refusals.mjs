// Correct tools, each of which turns a negative number down in a way of its own.
import assert from "node:assert";
import { tool } from "ai";
import { z } from "zod";

class LimitError extends RangeError {
  static of(message) {
    return new LimitError(message);
  }
}

const outOfRange = (message) => new RangeError(message);

function refusing(refuse) {
  return tool({ inputSchema: z.object({ n: z.number() }), execute: async ({ n }) => (n < 0 ? refuse(n) : n) });
}

export const tools = {
  factory: refusing(() => {
    throw outOfRange("too small");
  }),
  subclass: refusing(() => Promise.reject(LimitError.of("too small"))),
  assertion: refusing(() => assert.fail("too small")),
  zod: refusing((n) => z.number().min(0).parse(n)),
  parser: refusing((n) => JSON.parse(`{${n}`)),
  address: refusing((n) => new URL(String(n))),
  wrapped: refusing((n) => {
    try {
      return "#".repeat(n);
    } catch (cause) {
      throw new Error(`no bar: ${cause.message}`, { cause });
    }
  }),
};
