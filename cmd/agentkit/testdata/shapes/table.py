"""An agent with a table that only describes each parameter."""


class Researcher:
    def __init__(self, topic: str):
        self.topic = topic
        self.tools = {
            "search": {"description": "Searches.", "parameters": {"query": "what to find", "limit": "how many"}}
        }

    def _execute_tool(self, tool_name, parameters):
        if tool_name == "search":
            return f"{self.topic} {parameters['query']} {parameters.get('limit', 3)}"
        return "unknown tool"
