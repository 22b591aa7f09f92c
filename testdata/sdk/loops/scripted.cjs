// What the JavaScript loops share. scripted.py says how they work.
const hows = ["works", "raises", "library", "bug"];

function act({ how }) {
  if (how === "raises") throw new Error("no such order");
  if (how === "library") JSON.parse("{");
  if (how === "bigint") return { total: 1n };
  return { works: " shipped" }[how].trim();
}

// run(tool, input) returns what the model read. calls has the values of `how` for each tool.
async function report(run, calls) {
  const rows = [];
  for (const [tool, values] of Object.entries(calls)) {
    for (const how of values) {
      process.env.AGENTKIT_RUN = `${tool} ${how}`; // under `record`, each call is a run
      const fate = await run(tool, { how }).then(
        (read) => ({ read: String(read) }),
        (error) => (/Tripwire/.test(error.error?.constructor.name) ? { read: "a tripwire" } : { ended: error.name }),
      );
      rows.push({ tool, arguments: { how }, ...fate });
    }
  }
  console.error(`\nloop: ${JSON.stringify(rows)}`);
}

module.exports = { act, hows, report };
