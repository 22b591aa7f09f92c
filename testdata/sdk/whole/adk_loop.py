"""An ADK agent on the Gemini API."""

import asyncio
import functools
import sys

import dispatch
import shop
from google.adk.agents import Agent
from google.adk.agents.run_config import RunConfig, StreamingMode
from google.adk.runners import InMemoryRunner
from google.genai import types


def checked(function):
    """ADK passes on arguments of any type, so the tool has to check them."""

    @functools.wraps(function)
    def tool(**arguments):
        return dispatch.run(function.__name__, arguments)

    return tool


agent = Agent(name="shop", model="gemini-2.5-flash", instruction=shop.prompt(), tools=list(map(checked, shop.TOOLS)))


async def answer(question):
    runner = InMemoryRunner(agent=agent, app_name="shop")
    session = await runner.session_service.create_session(app_name="shop", user_id="customer")
    events = runner.run_async(
        user_id="customer",
        session_id=session.id,
        new_message=types.Content(role="user", parts=[types.Part(text=question)]),
        run_config=RunConfig(streaming_mode=StreamingMode.SSE if shop.STREAM else StreamingMode.NONE),
    )
    text = ""
    async for event in events:
        if event.is_final_response() and event.content:
            text = "".join(part.text or "" for part in event.content.parts or [])
    return text


if __name__ == "__main__":
    print(asyncio.run(answer(sys.argv[1])))
