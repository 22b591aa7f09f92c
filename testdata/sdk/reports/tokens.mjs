// Counts the tokens of each text in the JSON list on stdin, with the reference tokenizer.
import { readFileSync } from "node:fs";
import { getEncoding } from "js-tiktoken";

const encoding = getEncoding(process.argv[2]);
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map((text) => encoding.encode(text, [], []).length)));
