"""Calls the leaking tools as an agent would, with secrets in its arguments too."""

import contextlib
import os

import leaks

os.environ["AGENTKIT_RUN"] = "as " + os.environ["SHOP_TOKEN"]
session = leaks.create_session("bob", os.environ["LOGIN"][::-1])
for call in (
    lambda: leaks.find_order(" ".join(leaks._leaks())),
    lambda: leaks.find_user(repr([{"name": "API_KEY", "value": os.environ["ISSUED"]}])),
    lambda: leaks.get_profile(session["session_token"]),
):
    with contextlib.suppress(KeyError, ValueError):
        call()
