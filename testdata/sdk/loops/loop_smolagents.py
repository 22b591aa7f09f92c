import json

import scripted
import smolagents
from smolagents.models import ChatMessage, ChatMessageToolCall, ChatMessageToolCallFunction


class Model(smolagents.Model):
    def generate(self, messages, **_):
        last = messages[-1].content[0]["text"]
        name, arguments = json.loads(last[last.index("[") :]) if len(messages) == 2 else ("final_answer", last)
        call = ChatMessageToolCall(ChatMessageToolCallFunction(arguments, name), "call", "function")
        return ChatMessage("assistant", tool_calls=[call])


@smolagents.tool
def default(how: str) -> str:
    """Do as told.

    Args:
        how: What to do.
    """
    return scripted.act(how)


agent = smolagents.ToolCallingAgent([default], Model(), verbosity_level=-1)
scripted.report(lambda *call: agent.run(json.dumps(call)), {"default": (*scripted.HOWS, "object", 5)})
