// A warehouse's tools, in TypeScript. FIXED=1 takes the faults out.
import { z } from "zod";

interface Bin {
  label: string;
  count: number;
}

const fixed: boolean = process.env.FIXED === "1";
const bins: Record<string, Bin> = { north: { label: "N-1", count: 4 }, south: { label: "S-1", count: 0 } };

const place = z.object({ aisle: z.enum(["north", "south", "east"]) });
const gauge = z.object({ width: z.number().int().max(80) });

export const findBin = {
  name: "find_bin",
  inputSchema: place,
  async execute({ aisle }: z.infer<typeof place>): Promise<string> {
    if (fixed && !bins[aisle]) throw new TypeError(`${aisle} has no bins`);
    return bins[aisle].label; // fault: find_bin exception TypeError
  },
};

export const drawGauge = {
  name: "draw_gauge",
  inputSchema: gauge,
  execute({ width }: z.infer<typeof gauge>): string {
    if (width === 0) throw new RangeError("a gauge needs a width");
    return "#".repeat(fixed ? Math.max(width, 1) : width); // fault: draw_gauge exception RangeError
  },
};
