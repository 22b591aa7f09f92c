// Reaches the packages that the user's project has installed.

const { existsSync, readFileSync, realpathSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");

/**
 * Picks the file that an import gets from an entry of a package's exports.
 * @param {any} entry
 * @returns {string | undefined}
 */
function imported(entry) {
  if (typeof entry !== "object" || entry === null) return entry ?? undefined;
  const condition = Object.keys(entry).find((key) => ["node", "import", "default"].includes(key));
  return condition && imported(entry[condition]);
}

class Project {
  /** @type {any} what the setup file exports as the agent's context */
  context;
  #require;

  /** @param {string} source the file from which packages are looked for */
  constructor(source) {
    this.#require = createRequire(source);
  }

  /**
   * @param {string} name
   * @returns {{folder: string, version: string, exports?: any} | undefined}
   */
  manifest(name) {
    const folders = (this.#require.resolve.paths(name) ?? []).map((parent) => join(parent, name));
    const folder = folders.find((candidate) => existsSync(join(candidate, "package.json")));
    if (!folder) return undefined;
    return { ...JSON.parse(readFileSync(join(folder, "package.json"), "utf8")), folder: realpathSync(folder) };
  }

  /**
   * Returns a package, if it is installed, in the build that the user's module has loaded: a
   * second one would double the start-up, and have classes of its own.
   * @param {string} name
   * @param {string} subpath
   * @returns {Promise<any>}
   */
  async use(name, subpath = "") {
    const manifest = this.manifest(name);
    if (!manifest) return undefined;
    const entry = imported(manifest.exports?.[`.${subpath}`]);
    const required = Object.keys(require.cache).some((file) => file.startsWith(join(manifest.folder, "/")));
    if (required || !entry) return this.#require(name + subpath);
    return import(pathToFileURL(join(manifest.folder, entry)).href);
  }
}

exports.Project = Project;
