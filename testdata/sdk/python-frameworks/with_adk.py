import planted
from google.adk.agents import Agent
from google.adk.tools import FunctionTool, ToolContext


def average(scores: list[float]) -> float:
    """Average some scores."""
    return planted.average(scores)


async def greet(name: str, tool_context: ToolContext, title: str | None = None) -> str:
    """Greet."""
    tool_context.state["greeted"] = True
    return planted.greet(name, title)


def stock(item: str = "tea") -> dict:
    """Count an item."""
    return planted.stock(item)


root_agent = Agent(name="shop", model="gemini-2.5-flash", tools=[average, greet, FunctionTool(stock)])
