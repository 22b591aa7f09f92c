"""Uses a server through the official client, and prints all that it got: client.py URL, or client.py COMMAND…"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters, types
from mcp.client.stdio import stdio_client


async def sample(context, params):
    return types.CreateMessageResult(
        role="assistant", model="m", content=types.TextContent(type="text", text="sampled")
    )


async def elicit(context, params):
    return (
        types.ElicitResult(action="accept", content={})
        if "yes" in params.message
        else types.ElicitResult(action="decline")
    )


async def main(command, *args):
    server = (
        command if command.startswith("http") else stdio_client(StdioServerParameters(command=command, args=list(args)))
    )
    async with Client(server, sampling_callback=sample, elicitation_callback=elicit) as client:
        for name, sent in json.loads(os.environ["CALLS"]):
            print((await client.call_tool(name, sent)).model_dump_json())
        print((await client.list_tools()).model_dump_json())


asyncio.run(main(*sys.argv[1:]))
