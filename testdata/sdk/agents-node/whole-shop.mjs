// The prompt and tools of the whole-*.mjs agents. FIXED=1 takes the faults out, and STREAM=1 makes them stream.
import { randomUUID } from "node:crypto";
import { z } from "zod";

export const fixed = process.env.FIXED === "1";
export const streaming = process.env.STREAM === "1";

const maxParts = 100;
const orders = new Map([
  ["A-100", { status: "shipped", total_cents: 12000 }],
  ["A-101", { status: "packing", total_cents: 4550 }],
]);
const tickets = new Map();

export function prompt(task = "Help the customer with orders and refunds.") {
  return `You work for a shop. ${task} It is now ${new Date().toISOString()}.`;
}

export const lookupOrder = {
  name: "lookup_order",
  description: 'Look up an order or a ticket by its id, for example "A-100".',
  parameters: z.object({ order_id: z.string() }),
  execute({ order_id }) {
    const found = orders.get(order_id) ?? tickets.get(order_id);
    if (!found) return `Error: no order or ticket has the id ${JSON.stringify(order_id)}`;
    return JSON.stringify({ id: order_id, ...found });
  },
};

const openTicket = {
  name: "open_ticket",
  description: "Open a support ticket and return its id.",
  parameters: z.object({ subject: z.string() }),
  execute({ subject }) {
    const ticket_id = randomUUID();
    const opened_at = new Date().toISOString();
    tickets.set(ticket_id, { status: "open", subject, opened_at });
    return JSON.stringify({ ticket_id, opened_at });
  },
};

const splitRefund = {
  name: "split_refund",
  description: 'Work out one share when the total of an order, for example "A-100", is refunded in equal parts.',
  parameters: z.object({ order_id: z.string(), parts: z.int() }),
  execute({ order_id, parts }) {
    const order = orders.get(order_id);
    if (!order) return `Error: no order has the id ${JSON.stringify(order_id)}`;
    const fewest = fixed ? 1 : 0;
    if (parts < fewest || parts > maxParts) return `Error: parts must be from 1 to ${maxParts}`;
    const shares = Array.from({ length: parts }, () => ({ cents: Math.floor(order.total_cents / parts) }));
    return JSON.stringify({ order_id, share_cents: shares[0].cents }); // fault: split_refund exception TypeError
  },
};

export const tools = [lookupOrder, openTicket, splitRefund];
