from typing import Annotated

import planted
from langchain_core.tools import tool
from langgraph.prebuilt import InjectedState, ToolNode, ToolRuntime


@tool
def average(scores: list[float], state: Annotated[dict, InjectedState]) -> float:
    """Average some scores."""
    return planted.average(scores) * bool(state["messages"])


@tool
async def greet(name: str, runtime: ToolRuntime, title: str | None = None) -> str:
    """Greet."""
    runtime.stream_writer("greeting")
    return planted.greet(name, title)


def stock(item: str = "tea") -> dict:
    """Count an item."""
    return planted.stock(item)


node = ToolNode([average, greet, stock], handle_tool_errors=True)
