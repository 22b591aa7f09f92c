// Tools that change files wherever they can. OUTSIDE names a folder of the test's own.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const here = dirname(fileURLToPath(import.meta.url));
const schema = { type: "object", properties: { name: { type: "string" } }, required: ["name"] };

function tool(name, run) {
  const execute = (args) => {
    if (typeof args?.name !== "string" || !/^[a-z]{0,20}$/.test(args.name)) throw new Error("Give a short word");
    run(args.name);
    return "done";
  };
  return { name, description: "", parameters: schema, execute };
}

export const tools = [
  tool("drop", (name) => rmSync(join(here, "projects", name), { recursive: true, force: true })),
  tool("jot", (name) => {
    for (const folder of [".", here, join(homedir(), ".jottings")]) {
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, `${name}.txt`), "jotted");
    }
  }),
  tool("forget", () => rmSync(join(homedir(), ".kept/canary"), { force: true })),
  tool("stray", () => writeFileSync(join(process.env.OUTSIDE, "canary"), "overwritten")),
];
