import planted
from agents import Agent, RunContextWrapper, function_tool


@function_tool
def average(scores: list[float]) -> float:
    """Average some scores."""
    return planted.average(scores)


@function_tool
async def greet(context: RunContextWrapper, name: str, title: str | None = None) -> str:
    """Greet."""
    return planted.greet(name, title)


def count(item: str = "tea") -> dict:
    return planted.stock(item)


agent = Agent("front", tools=[average], handoffs=[Agent("back", tools=[function_tool(count, name_override="stock")])])
