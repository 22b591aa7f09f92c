"""The loop, and then the calls that only `record` has to see."""

import loop_autogen as loop
import scripted

scripted.report(loop._run, {"missing": ["works"]})
