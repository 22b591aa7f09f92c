"""Records a run of the OpenAI Agents SDK agent into the folder that its argument names."""

import json
import sys
from pathlib import Path

import openai_agents_agent
import scripted_model

with scripted_model.serve() as url:
    items = openai_agents_agent.run(url).to_input_list()
Path(sys.argv[1], "openai-agents-items.json").write_text(json.dumps(items, indent=2) + "\n")
