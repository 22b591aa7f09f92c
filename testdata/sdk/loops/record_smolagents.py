"""The loop, and then the calls that only `record` has to see."""

import json

import loop_smolagents as loop
import scripted

scripted.report(lambda *call: loop.agent.run(json.dumps(call)), {"missing": ["works"]})
