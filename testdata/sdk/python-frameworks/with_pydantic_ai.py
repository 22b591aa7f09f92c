import planted
from pydantic_ai import Agent, ModelRetry, RunContext, Tool

agent = Agent("test")


@agent.tool_plain
def average(scores: list[float]) -> float:
    """Average some scores."""
    if len(scores) > 100:
        raise ModelRetry("send fewer")
    return planted.average(scores)


@agent.tool
async def greet(context: RunContext[None], name: str, title: str | None = None) -> str:
    """Greet."""
    return planted.greet(name, title)


@Tool
def stock(item: str = "tea") -> dict:
    """Count an item."""
    return planted.stock(item)
