// A fault that only the constants in the code lead to, and one line that nothing reaches.

export function price({ code, seats }) {
  if (typeof code !== "string") return "ok";
  switch (code.split(":")[0]) {
    case "group":
      if (seats > 36 && seats < 38) return code.leader.name;
      break;
  }
  if (code.length < 0) {
    return "never";
  }
  return "ok";
}

const properties = { code: { type: "string" }, seats: { type: "integer" } };
export const inputSchema = { type: "object", properties, required: ["code", "seats"] };
export const quote = { name: "quote", description: "Prices a booking.", inputSchema, execute: price };
