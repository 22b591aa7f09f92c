"""A LangGraph agent on the scripted model. It prints its final answer."""

import langsmith
import scripted_model
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph_tools import tools


def run(base_url, tools=tools):
    """Runs the loop to its end, and returns the graph's state."""
    model = ChatOpenAI(model=scripted_model.NAME, base_url=base_url, api_key="unused").bind_tools(tools)
    graph = StateGraph(MessagesState)
    graph.add_node("agent", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode(tools))
    graph.add_edge(START, "agent")
    graph.add_conditional_edges("agent", tools_condition)
    graph.add_edge("tools", "agent")
    with langsmith.tracing_context(enabled=False):
        return graph.compile().invoke({"messages": [("user", scripted_model.QUESTION)]})


if __name__ == "__main__":
    with scripted_model.serve() as url:
        print(run(url)["messages"][-1].content)
