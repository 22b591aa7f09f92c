// What the hand-written loops share: the tools' schemas, and the checking and running of one call.
import { z } from "zod";
import { fixed, tools } from "./whole-shop.mjs";

export const maxTurns = 12;
export const gaveUp = `Stopped after ${maxTurns} turns.`;

// The providers differ in the key that holds the schema.
export function definitions(schemaKey) {
  return tools.map(({ name, description, parameters }) => {
    const { $schema, ...schema } = z.toJSONSchema(parameters.strict());
    return { name, description, [schemaKey]: schema };
  });
}

// Returns the result of a call, or undefined if the call is to be skipped.
export function run(name, input) {
  const tool = tools.find((tool) => tool.name === name);
  if (!tool) {
    if (!fixed) return undefined; // fault: a call to an unknown tool gets no result
    return `Error: no tool is named ${JSON.stringify(name)}`;
  }
  const { data, error } = tool.parameters.strict().safeParse(input);
  if (error) return `Error: ${z.prettifyError(error)}`;
  return tool.execute(data);
}

// Like run, for the APIs that send the arguments as text.
export function runJSON(name, text) {
  if (!fixed) return run(name, JSON.parse(text)); // fault: bad JSON ends the run
  let input;
  try {
    input = JSON.parse(text);
  } catch {
    return "Error: the arguments are not valid JSON";
  }
  return run(name, input);
}

// Drops a call that repeats an id, since a result could not say which of the two it answers.
export function firstOfEach(calls) {
  return calls.filter((call, index) => calls.findIndex(({ id }) => id === call.id) === index);
}
