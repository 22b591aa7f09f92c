"""Correct tools that read what only a running agent has."""

from agents import RunContextWrapper, function_tool


@function_tool
def whoami(wrapper: RunContextWrapper) -> str:
    """Name the customer."""
    return wrapper.context.customer


@function_tool
def ping() -> str:
    """Answer."""
    return "pong"
