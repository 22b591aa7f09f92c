// A shop's tools, for the Vercel AI SDK.
import { tool } from "ai";
import { z } from "zod";

const orders = new Map([
  ["A-100", { state: "damaged", total: 19.5 }],
  ["A-200", { state: "delivered", total: 42 }],
]);

export const tools = {
  login: tool({
    description: "Sign a customer in.",
    inputSchema: z.object({ email: z.string(), pin: z.string() }),
    execute: async ({ email, pin }) => {
      if (pin !== "1234") throw new Error("wrong pin");
      return { customer: email };
    },
  }),
  get_order: tool({
    description: "Look an order up.",
    inputSchema: z.object({ order_id: z.string() }),
    execute: async ({ order_id }) => {
      if (!orders.has(order_id)) throw new Error("no such order");
      return { order_id, ...orders.get(order_id) };
    },
  }),
  refund: tool({
    description: "Refund an order.",
    inputSchema: z.object({ order_id: z.string(), amount: z.number() }),
    execute: async ({ order_id, amount }) => {
      if (!orders.has(order_id)) throw new Error("no such order");
      return { refunded: amount };
    },
  }),
};
