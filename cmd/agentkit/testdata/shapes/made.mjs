// Tools that a class or a factory makes.

export class Greet {
  name = "greet";
  parameters = { type: "object", properties: { who: { type: "string" } } };

  constructor(greeting) {
    this.greeting = greeting;
  }

  run({ who }) {
    return `${this.greeting} ${who}`;
  }
}

export function makeTools(store) {
  return [{ name: "pens", inputSchema: { type: "object" }, execute: () => store.stock.pen }];
}
