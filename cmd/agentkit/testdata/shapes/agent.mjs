// Calls one tool of each shape, as its agent would.

import { Greet, makeTools } from "./made.mjs";
import { answer, handlers, upper } from "./schemas.mjs";

const store = { stock: { pen: 2 } };
upper("a");
handlers.stock(store, { text: "pen" });
answer("count", '{"text": "abc"}');
new Greet("hello").run({ who: "Ada" });
makeTools(store)[0].execute({});
