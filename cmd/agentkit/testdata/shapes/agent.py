"""Calls one tool of each shape, as its agent would."""

import classes
import made
import schemas
import table

store = {"stock": {"pen": 2}}
classes.Lookup.invoke(store, key="pen")
classes.Greet("hello").run(who="Ada")
schemas.upper("a")
schemas.answer("count", '{"text": "abc"}')
table.Researcher("birds")._execute_tool("search", {"query": "owl"})
made.Open.invoke("T1")
made.TOOLS[1]("a")
made.make_tools(store)[0]("pen")
