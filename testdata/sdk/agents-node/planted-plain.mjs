// A job queue's tools, as plain objects with JSON Schemas. FIXED=1 takes the faults out.
const fixed = process.env.FIXED === "1";

function choice(name, values, act) {
  return {
    name,
    inputSchema: { type: "object", properties: { queue: { type: "string", enum: values } }, required: ["queue"] },
    execute({ queue }) {
      if (!values.includes(queue)) throw new TypeError(`queue must be one of ${values}`);
      return act(queue);
    },
  };
}

export const tools = [
  choice("drain", ["mail", "all"], (queue) => {
    if (queue === "all" && !fixed) process.exit(3); // fault: drain exit process.exit
    return "drained";
  }),
  choice("wait_for", ["mail", "empty"], (queue) => {
    return new Promise((resolve) => (queue !== "empty" || fixed) && resolve("ready")); // fault: wait_for hang
  }),
  choice("retry", ["mail", "dead"], (queue) => {
    const job = queue === "dead" && !fixed ? undefined : { tries: 0 };
    setTimeout(() => job.tries++, 20); // fault: retry exit TypeError
    return "scheduled";
  }),
];
