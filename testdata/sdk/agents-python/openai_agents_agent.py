"""An OpenAI Agents SDK agent on the scripted model. It prints its final answer."""

import scripted_model
from agents import Agent, OpenAIChatCompletionsModel, Runner, set_tracing_disabled
from openai import AsyncOpenAI
from openai_agents_tools import tools

set_tracing_disabled(True)


def run(base_url, tools=tools):
    """Runs the loop to its end, and returns the SDK's result."""
    model = OpenAIChatCompletionsModel(scripted_model.NAME, AsyncOpenAI(base_url=base_url, api_key="unused"))
    return Runner.run_sync(Agent(name="support", model=model, tools=tools), scripted_model.QUESTION)


if __name__ == "__main__":
    with scripted_model.serve() as url:
        print(run(url).final_output)
