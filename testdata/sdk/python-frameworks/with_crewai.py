import planted
from crewai.tools import BaseTool, tool
from pydantic import BaseModel


@tool("Average")
def average(scores: list[float]) -> float:
    """Average some scores."""
    return planted.average(scores)


@tool
async def greet(name: str, title: str | None = None) -> str:
    """Greet."""
    return planted.greet(name, title)


class Item(BaseModel):
    item: str = "tea"


class Stock(BaseTool):
    name: str = "stock"
    description: str = "Count an item."
    args_schema: type[BaseModel] = Item

    def _run(self, item: str = "tea") -> dict:
        return planted.stock(item)
