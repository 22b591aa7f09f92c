// Reads a list of {Format, Value} on stdin, and prints whether the official client's validator accepts each.
import { json } from "node:stream/consumers";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

const validators = new AjvJsonSchemaValidator();
const cases = await json(process.stdin);
console.log(JSON.stringify(cases.map((c) => validators.getValidator({ format: c.Format })(c.Value).valid)));
