// The service of ferry.yaml, an OpenAPI 3.0 document, on Express: node ferry.mjs PORT. FIXED=1 takes the faults out.
import express from "express";

const fixed = process.env.FIXED === "1";
const minutes = new Map(Object.entries({ north: 35, south: 50, night: fixed ? 90 : 0 })); // fault: get_crossing bad-output
const decks = { car: { sold: 0 }, foot: { sold: 0 }, ...(fixed && { lorry: { sold: 0 } }) };

const app = express().use(express.json());

app.get("/v1/crossings/:route", ({ params }, response) => {
  if (!minutes.has(params.route)) return response.status(404).json({ error: "No such route" });
  response.json({ minutes: minutes.get(params.route), notice: null });
});

app.post("/v1/tickets", ({ body }, response) => {
  if (!["car", "foot", "lorry"].includes(body?.deck) || typeof body.pin !== "string") {
    return response.status(400).json({ error: "Give a deck and a pin" });
  }
  const id = ++decks[body.deck].sold; // fault: post_tickets exception TypeError
  response.status(201).json({ id, deck: body.deck });
});

app.listen(Number(process.argv[2]), "127.0.0.1");
