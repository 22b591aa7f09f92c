// A kitchen's tools in CommonJS, on zod 3 and version 4 of the Vercel AI SDK. FIXED=1 takes the faults out.
const { tool } = require("ai");
const { z } = require("zod");

const fixed = process.env.FIXED === "1";

module.exports = {
  scale: tool({
    description: "Scale an amount.",
    parameters: z.object({ grams: z.number(), digits: z.number().int() }),
    execute: async ({ grams, digits }) => {
      if (fixed && (digits < 0 || digits > 10)) throw new RangeError("digits must be from 0 to 10");
      return (grams * 2).toFixed(digits); // fault: scale exception RangeError
    },
  }),
  label: {
    name: "label",
    inputSchema: z.object({ dish: z.string().min(1).max(40), allergens: z.array(z.enum(["nuts", "egg"])).optional() }),
    execute({ dish, allergens }) {
      if (dish === "water") throw "water needs no label";
      return `${dish}: ${(fixed ? (allergens ?? []) : allergens).join(", ")}`; // fault: label exception TypeError
    },
  },
};
