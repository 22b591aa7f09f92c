// Lets an adapter say that its framework would end the agent's run on an error.

class EndsRun extends Error {
  /**
   * @param {unknown} cause what was thrown
   * @param {string} remedy how to have the framework hand it to the model
   */
  constructor(cause, remedy) {
    super(remedy, { cause });
  }
}

/**
 * Runs a step whose errors end the run.
 * @template T
 * @param {string} remedy is "" where the run is not known to end
 * @param {() => T | Promise<T>} step
 * @returns {Promise<T>}
 */
async function ending(remedy, step) {
  try {
    return await step();
  } catch (error) {
    throw remedy ? new EndsRun(error, remedy) : error;
  }
}

module.exports = { EndsRun, ending };
