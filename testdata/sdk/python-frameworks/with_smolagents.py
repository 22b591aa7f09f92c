import planted
from smolagents import Tool, tool


@tool
def average(scores: list[float]) -> float:
    """Average some scores.

    Args:
        scores: The scores.
    """
    return planted.average(scores)


@tool
def greet(name: str, title: str | None = None) -> str:
    """Greet.

    Args:
        name: Whom to greet.
        title: Their title.
    """
    return planted.greet(name, title)


class Stock(Tool):
    name = "stock"
    description = "Count an item."
    inputs = dict(item={"type": "string", "description": "Such as 'tea'."})  # noqa: C408, RUF012
    output_type = "object"

    def forward(self, item):
        return planted.stock(item)
