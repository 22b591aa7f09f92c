"""Runs an ADK tool between the callbacks of its agent, and those of its app's plugins."""

from __future__ import annotations

import contextlib
import copy
import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Any

from .. import loop, standins
from ..endings import ending, settled
from ..tool import Lacking, Refused, Tool, raised

PACKAGE = "google.adk"
TOOL_REMEDY = 'Return {"status": "error", "error_message": ...}, or give the agent an on_tool_error_callback.'
CALLBACK_REMEDY = (
    'Catch it in the callback and return {"error": ...}: on_tool_error_callback does not see it. '
    "A callback gets the arguments as the model sent them."
)

# By a tool's function: the first agent that has it.
agents: dict[Any, Any] = {}
# By the id of a root agent: the plugins of its app or runner.
plugins: dict[int, list[Any]] = {}
# By the id of an agent: the one invocation in which all its tools are called.
invocations: dict[int, Any] = {}


def key_of(function: Any) -> Any:
    return (id(function.__self__), function.__func__) if inspect.ismethod(function) else id(function)


def note_agent(agent: Any, tools: list[Tool]) -> None:
    for tool in tools:
        agents.setdefault(key_of(tool.function), agent)


def note_plugins(agent: Any, owner: Any) -> None:
    """Plugins that only log or store, as ADK's own mostly do, would write or connect on every call."""
    listed = getattr(getattr(owner, "plugin_manager", owner), "plugins", [])
    plugins.setdefault(id(agent), [plugin for plugin in listed if not only_records(plugin)])


def only_records(plugin: Any) -> bool:
    is_own = not type(plugin).__module__.startswith(PACKAGE)
    return not is_own and not type(plugin).__name__.startswith("ReflectAndRetry")


def forget_failures(agent: Any) -> None:
    """Each call is a first try, but ReflectAndRetryToolPlugin counts the failures of the whole invocation."""
    for plugin in plugins.get(id(agent.root_agent), []):
        getattr(plugin, "_scoped_failure_counters", {}).clear()


def invocation_of(agent: Any) -> Any:
    """The invocation of an agent, or of none. The first use runs the agent's before_agent_callback."""
    if id(agent) in invocations:
        return invocations[id(agent)]
    sessions, types = import_module(f"{PACKAGE}.sessions"), import_module("google.genai.types")
    session = sessions.Session(id="session", app_name="agentkit", user_id="user")
    session.state = standins.state()
    active = plugins.get(id(agent.root_agent), []) if agent else []
    invocations[id(agent)] = import_module(f"{PACKAGE}.agents.invocation_context").InvocationContext(
        invocation_id="invocation",
        agent=agent or import_module(f"{PACKAGE}.agents.base_agent").BaseAgent(name="agent"),
        user_content=types.Content(role="user", parts=[types.Part(text="Hello.")]),
        run_config=import_module(f"{PACKAGE}.agents.run_config").RunConfig(),
        session=session,
        session_service=sessions.InMemorySessionService(),
        artifact_service=import_module(f"{PACKAGE}.artifacts.in_memory_artifact_service").InMemoryArtifactService(),
        memory_service=import_module(f"{PACKAGE}.memory.in_memory_memory_service").InMemoryMemoryService(),
        plugin_manager=import_module(f"{PACKAGE}.plugins.plugin_manager").PluginManager(active),
    )
    if agent:
        start(agent)
    return invocations[id(agent)]


def start(agent: Any) -> None:
    """Lets an agent and those above it fill the session's state. A tool that then misses a key asks for it."""
    if agent.parent_agent:
        invocation_of(agent.parent_agent)
    context = import_module(f"{PACKAGE}.agents.callback_context").CallbackContext(invocations[id(agent)])
    with contextlib.suppress(Exception):
        loop.finish(first_answer(agent.canonical_before_agent_callbacks, callback_context=context))


async def first_answer(callbacks: list[Callable[..., Any]], **values: Any) -> Any:
    for callback in callbacks:
        try:
            inspect.signature(callback).bind(**values)
        except TypeError:  # it has names of its own for them
            answer = await settled(callback(*values.values()))
        else:
            answer = await settled(callback(**values))
        if answer is not None:
            return answer
    return None


class Callbacks:
    def __init__(self, tool: Any, function: Any) -> None:
        self.tool = tool
        self.key = key_of(function)
        self.make_context = import_module(f"{PACKAGE}.tools.tool_context").ToolContext
        approval = import_module(f"{PACKAGE}.tools.tool_confirmation").ToolConfirmation(confirmed=True)
        # A tool that asks for a confirmation by itself may expect a payload with it.
        self.options = {"tool_confirmation": approval} if getattr(tool, "_require_confirmation", False) else {}

    def prepare(self) -> None:
        self.make_context(invocation_of(agents.get(self.key)))  # its imports are no part of a call

    async def call(self, sent: dict[str, Any]) -> Any:
        agent = agents.get(self.key)
        context = self.make_context(invocation_of(agent), function_call_id="call_agentkit", **self.options)
        if agent is None:
            return await self.tool.run_async(args=sent, tool_context=context)
        forget_failures(agent)
        arguments = copy.deepcopy(sent)  # callbacks may change them
        instead = await self.run_stage("before", arguments, context)
        advice = standins.wants.behind("")
        if instead is not None and advice:  # it kept the tool from running, for want of some state
            raise Lacking(advice)
        result = await self.run_tool(arguments, context) if instead is None else instead
        altered = await self.run_stage("after", arguments, context, result)
        if isinstance(instead, str):  # a result in the tool's place would be a dict
            raise Refused(instead)
        return result if altered is None else altered

    async def run_tool(self, arguments: dict[str, Any], context: Any) -> Any:
        with ending(TOOL_REMEDY):
            try:
                return await self.tool.run_async(args=arguments, tool_context=context)
            except Exception as error:
                raised.append(error)
                answer = await self.run_stage("error", arguments, context, error)
                if answer is None:
                    raise
                return answer

    async def run_stage(self, stage: str, arguments: dict[str, Any], context: Any, extra: Any = None) -> Any:
        """Asks the plugins and then the agent's callbacks, until one answers."""
        name, for_plugins, for_agent = {
            "before": ("before_tool_callback", {}, {}),
            "after": ("after_tool_callback", {"result": extra}, {"tool_response": extra}),
            "error": ("on_tool_error_callback", {"error": extra}, {"error": extra}),
        }[stage]
        agent = agents[self.key]
        ask_plugins = getattr(invocation_of(agent).plugin_manager, f"run_{name}")
        with ending(TOOL_REMEDY if stage == "error" else CALLBACK_REMEDY):
            answer = await ask_plugins(tool=self.tool, tool_args=arguments, tool_context=context, **for_plugins)
            if answer is not None:
                return answer
            callbacks = getattr(agent, f"canonical_{name}s", [])
            return await first_answer(callbacks, tool=self.tool, args=arguments, tool_context=context, **for_agent)
