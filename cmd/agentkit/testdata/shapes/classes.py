"""Tools that are classes, with an argument that their agent adds."""


class Lookup:
    @staticmethod
    def invoke(store, key):
        return f"{key} is {store['stock'].get(key, 0)}"

    @staticmethod
    def describe():
        parameters = {"type": "object", "properties": {"key": {"type": "string"}}, "required": ["key"]}
        return {"type": "function", "function": {"name": "lookup", "parameters": parameters}}


class Greet:
    name = "greet"
    input_schema = {"type": "object", "properties": {"who": {"type": "string"}}}

    def __init__(self, greeting: str):
        self.greeting = greeting

    def run(self, who="you"):
        return f"{self.greeting} {who}"


def helper():
    return "no tool"
