"""The loop, and then the calls that only `record` has to see."""

import loop_crewai as loop
import scripted

loop.crews["missing"] = loop.crews["default"]
scripted.report(loop._run, {"missing": ["works"]})
