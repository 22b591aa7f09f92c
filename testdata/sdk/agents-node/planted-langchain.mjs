// A help desk's tools, for LangChain.js. FIXED=1 takes the faults out.
import { StructuredTool, tool } from "@langchain/core/tools";
import { z } from "zod";

const fixed = process.env.FIXED === "1";

class QuotaError extends RangeError {}

const summarize = tool(
  async ({ scores }) => {
    if (scores.length > 50) throw new QuotaError("at most 50 scores");
    if (fixed && scores.length === 0) return "no scores";
    return `best: ${scores.reduce((a, b) => Math.max(a, b))}`; // fault: summarize exception TypeError
  },
  { name: "summarize", description: "Summarize survey scores.", schema: z.object({ scores: z.array(z.number()) }) },
);

class Teams extends StructuredTool {
  name = "get_team";
  description = "Describe a team.";
  schema = z.object({ with_members: z.boolean() });

  async _call({ with_members }) {
    const team = { name: "billing", members: [] };
    if (with_members) team.members.push({ name: "Ada", team: fixed ? team.name : team }); // fault: get_team bad-output
    return team;
  }
}

export default [summarize, new Teams()];
