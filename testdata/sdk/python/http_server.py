"""A greenhouse on the mcp package, over Streamable HTTP: python http_server.py PORT.

FIXED=1 takes the faults out.
"""

import os
import sys
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

FIXED = os.environ.get("FIXED") == "1"

server = MCPServer("greenhouse")
reader = server.tool(annotations=ToolAnnotations(readOnlyHint=True))


@reader
def water_per_plant(plants: Annotated[int, Field(ge=0, le=500)]) -> float:
    """Share the day's water out."""
    if FIXED and plants == 0:
        raise ToolError("There are no plants")
    return 120 / plants  # fault: water_per_plant exception ZeroDivisionError


@reader
def label(
    bed: Annotated[str, Field(max_length=40, json_schema_extra={"x-mcp-header": "Bed"})],
    side: Literal["north", "south"] = "north",
) -> str:
    """Write the label of a bed."""
    return f"{bed} ({side})"


if __name__ == "__main__":
    server.run("streamable-http", port=int(sys.argv[1]))
