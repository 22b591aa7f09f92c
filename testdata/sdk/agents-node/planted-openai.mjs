// A travel agent, on the OpenAI Agents SDK. FIXED=1 takes the faults out.
import { Agent, tool, webSearchTool } from "@openai/agents";
import { z } from "zod";

const fixed = process.env.FIXED === "1";

const quote = tool({
  name: "quote",
  description: "Quote a stay.",
  parameters: z.object({ nights: z.number().int(), coupon: z.string().nullable() }),
  execute: async ({ nights, coupon }) => {
    if (nights < 1) throw new RangeError("a stay has at least one night");
    const code = fixed ? coupon?.toUpperCase() : coupon.toUpperCase(); // fault: quote exception TypeError
    return { total: nights * (code === "SUMMER" ? 80 : 100) };
  },
});

async function notify(channel) {
  if (channel === "sms") throw new Error("the gateway is down"); // fault: remind exit Error
}

const remind = tool({
  name: "remind",
  description: "Remind the guest of a stay.",
  parameters: z.object({ channel: z.enum(["email", "sms"]) }),
  execute: async ({ channel }) => {
    const sending = notify(channel);
    if (fixed) await sending;
    return "reminded";
  },
});

export const agent = new Agent({ name: "travel", tools: [quote, remind, webSearchTool()] });
