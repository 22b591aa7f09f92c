"""A Pydantic AI agent on Anthropic's Messages API."""

import sys

import shop
from pydantic_ai import Agent

agent = Agent(
    "anthropic:claude-sonnet-4-6",
    instructions=shop.prompt(),
    tools=shop.TOOLS,
    model_settings={"max_tokens": 1024},  # With the default, which is far larger, every request is streamed.
)


async def drain(_context, events):
    async for _ in events:
        pass


def answer(question):
    # A handler makes the model stream. run_stream would take text before a tool call for the final answer.
    return agent.run_sync(question, event_stream_handler=drain if shop.STREAM else None).output


if __name__ == "__main__":
    print(answer(sys.argv[1]))
