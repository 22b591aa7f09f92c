// The hooks that loader.cjs names. Each gets a value, and returns what is to take its place.

/** @type {Record<string, (value: any) => unknown>} */
const hooks = { ...require("./object.cjs"), ...require("./langchain.cjs"), ...require("./openai.cjs") };

module.exports = { hooks };
