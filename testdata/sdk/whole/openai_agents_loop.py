"""A triage agent that hands off to a refunds agent, in the OpenAI Agents SDK on the Responses API."""

import asyncio
import sys

import shop
from agents import Agent, Runner, function_tool

lookup_order, open_ticket, split_refund = map(function_tool, shop.TOOLS)

refunds = Agent(
    name="refunds",
    model="gpt-4.1",
    handoff_description="Opens tickets and works out refunds.",
    instructions=shop.prompt("Open tickets and work out refunds."),
    tools=[lookup_order, open_ticket, split_refund],
)
triage = Agent(
    name="triage",
    model="gpt-4.1",
    instructions=shop.prompt("Look up orders, and hand tickets and refunds to the refunds agent."),
    tools=[lookup_order],
    handoffs=[refunds],
)


async def answer(question):
    if not shop.STREAM:
        return (await Runner.run(triage, question)).final_output
    result = Runner.run_streamed(triage, question)
    async for _ in result.stream_events():
        pass
    return result.final_output


if __name__ == "__main__":
    print(asyncio.run(answer(sys.argv[1])))
