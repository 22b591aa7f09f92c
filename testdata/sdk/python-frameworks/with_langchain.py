import planted
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool, tool


@tool
def average(scores: list[float], config: RunnableConfig) -> float:
    """Average some scores."""
    return planted.average(scores)


async def _greet(name: str, title: str | None = None) -> str:
    return planted.greet(name, title)


greet = StructuredTool.from_function(coroutine=_greet, name="greet", description="Greet.", handle_tool_error=True)


class Stock(BaseTool):
    name: str = "stock"
    description: str = "Count an item, such as 'tea'."

    def _run(self, item: str = "tea") -> dict:
        return planted.stock(item)
