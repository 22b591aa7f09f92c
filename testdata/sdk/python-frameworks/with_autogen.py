import planted
from autogen_core import CancellationToken
from autogen_core.tools import FunctionTool


def average(scores: list[float]) -> float:
    return planted.average(scores)


async def greet(name: str, cancellation_token: CancellationToken, title: str | None = None) -> str:
    return planted.greet(name, title)


def stock(item: str = "tea") -> dict:
    return planted.stock(item)


tools = [FunctionTool(function, function.__name__) for function in (average, greet, stock)]
