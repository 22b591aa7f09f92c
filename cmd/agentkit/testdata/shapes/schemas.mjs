// Schemas that stand apart from their code.

const text = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };

export const tools = [
  { type: "function", function: { name: "upper", description: "Shouts.", parameters: text } },
  { name: "stock", description: "Looks up.", input_schema: text },
  { name: "count", description: "Counts.", input_schema: text },
];

export const handlers = { stock: (store, args) => store.stock[args.text] ?? 0 };

export function upper(text) {
  return String(text).toUpperCase();
}

export function answer(name, args) {
  return name === "count" ? String(JSON.parse(args).text).length : "unknown tool";
}
