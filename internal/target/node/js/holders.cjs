// Remembers which agent or ToolNode has a tool, since its settings decide how the tool is called.

/** @type {WeakMap<object, any>} */
const holders = new WeakMap();

/**
 * Notes a value as the holder of the tools that it lists, unless another came first.
 * @param {any} value
 */
function noteHolder(value) {
  const isHolder = "handleToolErrors" in value || "handoffs" in value;
  if (!isHolder || !Array.isArray(value.tools)) return;
  for (const tool of value.tools) {
    if (Object(tool) === tool && !holders.has(tool)) holders.set(tool, value);
  }
}

/** @param {object} tool */
const holderOf = (tool) => holders.get(tool);

module.exports = { holderOf, noteHolder };
