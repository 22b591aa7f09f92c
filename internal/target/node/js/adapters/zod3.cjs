// JSON Schema for zod 3, which has no converter of its own. It may allow too much, since zod
// itself still checks each call.

/** @typedef {(schema: any) => object} Convert */

/** @type {Record<string, (check: any) => object>} */
const stringChecks = {
  min: ({ value }) => ({ minLength: value }),
  max: ({ value }) => ({ maxLength: value }),
  length: ({ value }) => ({ minLength: value, maxLength: value }),
  regex: ({ regex }) => ({ pattern: regex.source }),
  email: () => ({ format: "email" }),
  url: () => ({ format: "uri" }),
  uuid: () => ({ format: "uuid" }),
  date: () => ({ format: "date" }),
  datetime: () => ({ format: "date-time" }),
};

/** @type {Record<string, (check: any) => object>} */
const numberChecks = {
  int: () => ({ type: "integer" }),
  min: ({ value, inclusive }) => ({ [inclusive ? "minimum" : "exclusiveMinimum"]: value }),
  max: ({ value, inclusive }) => ({ [inclusive ? "maximum" : "exclusiveMaximum"]: value }),
  multipleOf: ({ value }) => ({ multipleOf: value }),
};

/** @type {(type: string, checks: any[], known: typeof stringChecks) => object} */
const checked = (type, checks, known) => Object.assign({ type }, ...checks.map((check) => known[check.kind]?.(check)));

/** @type {Record<string, (def: any, convert: Convert) => object>} */
const types = {
  ZodString: (def) => checked("string", def.checks, stringChecks),
  ZodNumber: (def) => checked("number", def.checks, numberChecks),
  ZodBoolean: () => ({ type: "boolean" }),
  ZodNull: () => ({ type: "null" }),
  ZodDate: () => ({ type: "string", format: "date-time" }),
  ZodLiteral: (def) => ({ const: def.value }),
  ZodEnum: (def) => ({ type: "string", enum: def.values }),
  ZodNativeEnum: (def) => ({ enum: Object.values(def.values).filter((v) => typeof def.values[v] !== "number") }),
  ZodArray: (def, convert) => ({
    type: "array",
    items: convert(def.type),
    minItems: (def.exactLength ?? def.minLength)?.value,
    maxItems: (def.exactLength ?? def.maxLength)?.value,
  }),
  ZodTuple: (def, convert) => ({ type: "array", prefixItems: def.items.map(convert), items: {} }),
  ZodRecord: (def, convert) => ({ type: "object", additionalProperties: convert(def.valueType) }),
  ZodObject(def, convert) {
    const shape = Object.entries(def.shape());
    return {
      type: "object",
      properties: Object.fromEntries(shape.map(([key, member]) => [key, convert(member)])),
      required: shape.filter(([, member]) => !member.isOptional()).map(([key]) => key),
    };
  },
  ZodUnion: (def, convert) => ({ anyOf: def.options.map(convert) }),
  ZodDiscriminatedUnion: (def, convert) => ({ anyOf: def.options.map(convert) }),
  ZodIntersection: (def, convert) => ({ allOf: [def.left, def.right].map(convert) }),
  ZodNullable: (def, convert) => ({ anyOf: [convert(def.innerType), { type: "null" }] }),
  ZodDefault: (def, convert) => ({ ...convert(def.innerType), default: def.defaultValue() }),
};

/**
 * @param {any} schema
 * @param {number} depth ends a recursive schema
 * @returns {object}
 */
function toJsonSchema({ _def: def }, depth = 0) {
  /** @type {Convert} */
  const convert = (inner) => (inner?._def && depth < 12 ? toJsonSchema(inner, depth + 1) : {});
  const json =
    types[def.typeName]?.(def, convert) ?? convert(def.innerType ?? def.schema ?? def.in ?? def.getter?.() ?? def.type);
  return def.description ? { ...json, description: def.description } : json;
}

module.exports = { toJsonSchema };
