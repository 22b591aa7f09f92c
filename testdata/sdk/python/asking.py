"""Tools that ask their client in the old way and in the new, and one whose time has no zone."""

from datetime import datetime
from typing import Annotated

from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from mcp.types import ToolAnnotations
from pydantic import BaseModel

server = MCPServer("asking")
reader = server.tool(annotations=ToolAnnotations(read_only_hint=True))


class Seats(BaseModel):
    seats: int


class Departure(BaseModel):
    leaves: datetime


def ask_seats() -> Elicit[Seats]:
    return Elicit("How many seats?", Seats)


@reader
def quote(answer: Annotated[Seats, Resolve(ask_seats)]) -> str:
    return f"{answer.seats} seats"


@reader
async def quote_by_request(context: Context) -> str:
    answer = await context.elicit("How many seats?", Seats)
    return f"{answer.data.seats} seats"


@reader
def next_departure() -> Departure:
    return Departure(leaves=datetime.fromisoformat("2026-05-01T08:15:00"))


server.run()
