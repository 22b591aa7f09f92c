"""The yardstick for `agentkit golden`: loads the runs, and prints those that act before a successful login."""

import json
import sys
from collections.abc import Iterator
from typing import Any

AUTH = {"find_user_id_by_email", "find_user_id_by_name_zip", "get_user_details"}
FREE = AUTH | {"think", "calculate", "transfer_to_human_agents"}


def runs(path: str) -> Iterator[Any]:
    with open(path, encoding="utf-8") as file:
        yield from map(json.loads, file)


def breaks_rule(run: Any) -> bool:
    for message in run["traj"]:
        if any(call["function"]["name"] not in FREE for call in message.get("tool_calls") or []):
            return True
        if message["role"] == "tool" and message["name"] in AUTH and not message["content"].startswith("Error"):
            return False
    return False


print(json.dumps([index for index, run in enumerate(runs(sys.argv[1])) if breaks_rule(run)]))
