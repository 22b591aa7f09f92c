import planted


def average(scores: list[float], context_variables):
    return planted.average(scores) * context_variables.get("weight", 1)


def greet(name: str, title=None):
    return planted.greet(name, title)


def stock(item="tea"):
    return planted.stock(item)
