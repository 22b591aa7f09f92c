// An agent on the framework that its argument names. In one turn its model makes a good call, a
// call that crashes the tool and an invalid one. It prints its final answer.
const loops = {
  async vercel() {
    const { run } = await import("./agent.mjs");
    const { scriptedModel } = await import("./scripted-model.mjs");
    const { tools } = await import("./planted-vercel.mjs");
    const turn = [{ query: "Emma", filter: { after: 1800 }, extra: 1 }, { query: "Emma" }, { query: 5 }];
    const model = scriptedModel([turn.map((input) => ["search_books", input]), [["late_fee", { days: 2 }]]]);
    return run({ model, tools }).text;
  },

  async langchain() {
    const { AIMessage } = await import("@langchain/core/messages");
    const { MessagesAnnotation, StateGraph } = await import("@langchain/langgraph");
    const { ToolNode, toolsCondition } = await import("@langchain/langgraph/prebuilt");
    const { default: tools } = await import("./planted-langchain.mjs");
    const turns = [
      [{ scores: [1], extra: 1 }, { scores: [] }, { scores: 5 }].map((args) => ({ name: "summarize", args })),
      [{ name: "get_team", args: { with_members: false } }],
    ];
    const model = () => {
      const tool_calls = (turns.shift() ?? []).map((call, i) => ({ ...call, id: `call_${turns.length}_${i}` }));
      return { messages: [new AIMessage({ content: "Done.", tool_calls })] };
    };
    const graph = new StateGraph(MessagesAnnotation)
      .addNode("model", model)
      .addNode("tools", new ToolNode(tools))
      .addEdge("__start__", "model")
      .addConditionalEdges("model", toolsCondition)
      .addEdge("tools", "model");
    return (await graph.compile().invoke({ messages: ["Go."] })).messages.at(-1).content;
  },

  async openai() {
    const { Runner, setTracingDisabled, Usage } = await import("@openai/agents");
    const { agent } = await import("./planted-openai.mjs");
    setTracingDisabled(true);
    let id = 0;
    const call = (name, input) => ({
      type: "function_call",
      callId: `call_${id++}`,
      name,
      arguments: JSON.stringify(input),
    });
    const turns = [
      [{ nights: 1, coupon: "", extra: 1 }, { nights: 1, coupon: null }, { nights: "x" }].map((input) =>
        call("quote", input),
      ),
      [call("remind", { channel: "email" })],
      [{ type: "message", role: "assistant", status: "completed", content: [{ type: "output_text", text: "Done." }] }],
    ];
    const model = { getResponse: async () => ({ usage: new Usage(), output: turns.shift() }) };
    return (await new Runner().run(agent.clone({ model }), "Go.")).finalOutput;
  },
};

console.log(await loops[process.argv[2]]());
