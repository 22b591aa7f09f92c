import json

import scripted
from llama_index.core.agent.workflow import ReActAgent
from llama_index.core.llms import CompletionResponse, MockLLM
from llama_index.core.tools import FunctionTool


class Model(MockLLM):
    def complete(self, prompt, **_):
        said = prompt.rpartition("\nuser: ")[2].removesuffix("\nassistant: ")
        if said.startswith("Observation"):
            return CompletionResponse(text=f"Thought: Done.\nAnswer: {said}")
        name, arguments = json.loads(said)
        return CompletionResponse(text=f"Thought: Call.\nAction: {name}\nAction Input: {json.dumps(arguments)}")


_model = Model()
agent = ReActAgent(llm=_model, tools=[FunctionTool.from_defaults(scripted.named("default"))], streaming=False)


async def _run(name, arguments):
    return await agent.run(json.dumps([name, arguments]))


scripted.report(_run, {"default": (*scripted.HOWS, "object")})
