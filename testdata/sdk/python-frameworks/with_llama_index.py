import planted
from llama_index.core.tools import FunctionTool
from llama_index.core.tools.tool_spec.base import BaseToolSpec
from llama_index.core.workflow import Context


def average(scores: list[float]) -> float:
    """Average some scores."""
    return planted.average(scores)


async def greet(ctx: Context, name: str, title: str | None = None) -> str:
    """Greet."""
    return planted.greet(name, title)


class Pantry(BaseToolSpec):
    spec_functions = ("stock",)

    def stock(self, item: str = "tea") -> dict:
        """Count an item."""
        return planted.stock(item)


tools = [FunctionTool.from_defaults(average), FunctionTool.from_defaults(greet)]
