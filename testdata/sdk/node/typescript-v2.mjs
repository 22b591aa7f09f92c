// A rail travel desk on the 2.x McpServer, which speaks the stateless revision.
// It has the faults listed in ../servers.json unless it is given --fixed.
import { randomUUID } from "node:crypto";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const fixed = process.argv.includes("--fixed");

const stations = {
  AMB: { name: "Amberley", km: 0 },
  COL: { name: "Colbridge", km: 84 },
  DUN: { name: "Dunmere", km: 210 },
};
const station = z.enum(Object.keys(stations));
const bookings = new Map();

const tools = [];
const reader = (name, config, run) => tools.push({ name, config, run, readOnlyHint: true });
const writer = (name, config, run) => tools.push({ name, config, run, readOnlyHint: false });

const distance = (from, to) => Math.abs(stations[from].km - stations[to].km);

reader("list_stations", { description: "List the stations on the line." }, () => ({
  stations: Object.entries(stations).map(([code, { name }]) => ({ code, name })),
}));

reader(
  "quote_fare",
  {
    description: "Price a journey.",
    inputSchema: z.object({
      from: station,
      to: station,
      travel_class: z.enum(["standard", "first", "sleeper"]).default("standard"),
    }),
    outputSchema: z.object({ cents: z.int() }),
  },
  ({ from, to, travel_class }) => {
    const cents = 250 + distance(from, to) * 12;
    if (travel_class === "sleeper") return { cents: fixed ? cents * 3 : (cents * 3).toFixed(0) };
    return { cents: travel_class === "first" ? cents * 2 : cents };
  },
);

reader(
  "get_timetable",
  {
    description: "List departures from a station.",
    inputSchema: z.object({ station, period: z.enum(["day", "week", "year"]).default("day") }),
  },
  ({ station, period }) => {
    const total = { day: 1, week: 7, year: 365 }[period] * 24;
    const length = fixed ? Math.min(total, 200) : total;
    const departure = (_, i) => ({ from: stations[station].name, day: 1 + Math.floor(i / 24), time: `${i % 24}:15` });
    return { total, departures: Array.from({ length }, departure) };
  },
);

reader(
  "ticket_barcode",
  {
    description: "Encode a passenger's name for the barcode on a ticket.",
    inputSchema: z.object({ passenger: z.string().min(1).max(80) }),
  },
  ({ passenger }) => ({ barcode: fixed ? Buffer.from(passenger).toString("base64") : btoa(passenger) }),
);

reader(
  "split_fare",
  {
    description: "Share a fare between travellers.",
    inputSchema: z.object({ cents: z.int().min(0), travellers: z.int().min(0).max(50).default(2) }),
  },
  ({ cents, travellers }) => {
    if (fixed && travellers === 0) throw new Error("There must be at least one traveller");
    return { each: Number(BigInt(cents) / BigInt(travellers)), remainder: cents % travellers };
  },
);

const luggage = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("bag"), kg: z.number().min(0).max(100) }),
  z.object({ kind: z.literal("bicycle"), folding: z.boolean().default(false) }),
]);

reader(
  "check_luggage",
  {
    description: "Count the items of luggage that need a reservation.",
    inputSchema: z.object({ items: z.array(luggage).max(20), explain: z.boolean().default(false) }),
  },
  ({ items, explain }) => {
    const bulky = items.filter((item) => (item.kind === "bag" ? item.kg > 30 : !item.folding));
    if (!explain) return { reservations: bulky.length };
    (fixed ? console.error : console.log)(`explaining ${items.length} items`);
    return { reservations: bulky.length, bulky };
  },
);

const leg = z.object({
  to: station,
  get onward() {
    return leg.optional();
  },
});

reader(
  "route_length",
  {
    description: "Add up the kilometres of a journey with changes.",
    inputSchema: z.object({ from: station, leg }),
    outputSchema: z.object({ km: z.int() }),
  },
  ({ from, leg }) => {
    let km = 0;
    for (let here = from, next = leg; next; here = next.to, next = next.onward) km += distance(here, next.to);
    return { km };
  },
);

writer(
  "create_booking",
  {
    description: "Book a journey. Returns the booking's id.",
    inputSchema: z.object({
      from: station,
      to: station,
      date: z.iso.date(),
      seat: z.object({ coach: z.string().regex(/^[A-F]$/), number: z.int().min(1).max(80) }).optional(),
    }),
  },
  (booking) => {
    const booking_id = randomUUID();
    bookings.set(booking_id, booking);
    return { booking_id };
  },
);

reader(
  "get_booking",
  {
    description: "Show a booking.",
    inputSchema: z.object({ booking_id: z.uuid() }),
  },
  ({ booking_id }) => {
    const booking = bookings.get(booking_id);
    if (!booking) throw new Error(`Booking ${booking_id} not found`);
    const seat = fixed && !booking.seat ? "unreserved" : `${booking.seat.coach}${booking.seat.number}`;
    return { ...booking, seat };
  },
);

let locale = "en";

writer(
  "set_language",
  {
    description: "Choose the language that tickets are printed in.",
    inputSchema: z.object({ language: z.enum(["en", "fr", "cy"]) }),
  },
  ({ language }) => {
    if (language === "cy") {
      if (fixed) throw new Error("Welsh tickets are not available yet");
      console.error("no translations for cy");
      process.exit(1);
    }
    const previous = locale;
    locale = language;
    return { previous, language };
  },
);

serveStdio(() => {
  const server = new McpServer({ name: "rail", version: "1.0.0" });
  for (const { name, config, run, readOnlyHint } of tools) {
    server.registerTool(name, { ...config, annotations: { readOnlyHint } }, (args) => {
      const value = run(args);
      const content = [{ type: "text", text: JSON.stringify(value) }];
      return config.outputSchema ? { content, structuredContent: value } : { content };
    });
  }
  return server;
});
