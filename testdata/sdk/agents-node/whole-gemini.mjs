// A hand-written agent on the Gemini API.
import { GoogleGenAI } from "@google/genai";
import { definitions, gaveUp, maxTurns, run } from "./whole-dispatch.mjs";
import { prompt, streaming } from "./whole-shop.mjs";

const client = new GoogleGenAI({});
const tools = [{ functionDeclarations: definitions("parametersJsonSchema") }];

const partsOf = (response) => response.candidates?.[0]?.content?.parts ?? [];

async function ask(config, contents) {
  const request = { model: "gemini-2.5-flash", config, contents };
  if (!streaming) return partsOf(await client.models.generateContent(request));
  const parts = [];
  for await (const chunk of await client.models.generateContentStream(request)) parts.push(...partsOf(chunk));
  return parts;
}

async function answer(question) {
  const config = { systemInstruction: prompt(), tools };
  const contents = [{ role: "user", parts: [{ text: question }] }];
  for (let turn = 0; turn < maxTurns; turn++) {
    const parts = await ask(config, contents);
    const calls = parts.flatMap((part) => part.functionCall ?? []);
    if (calls.length === 0) return parts.map((part) => part.text ?? "").join("");
    const results = [];
    // Gemini wants as many results as calls, so a call that repeats an id is answered too.
    for (const { id, name, args } of calls) {
      const result = run(name, args ?? {});
      if (result === undefined) continue;
      const response = result.startsWith("Error:") ? { error: result } : { output: result };
      results.push({ functionResponse: { id, name, response } });
    }
    contents.push({ role: "model", parts }, { role: "user", parts: results });
  }
  return gaveUp;
}

console.log(await answer(process.argv[2]));
