"""LangChain's prebuilt LangGraph agent, on OpenAI's Chat Completions API."""

import sys

import shop
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

agent = create_agent(ChatOpenAI(model="gpt-4.1"), shop.TOOLS, system_prompt=shop.prompt())


def answer(question):
    state = {"messages": [{"role": "user", "content": question}]}
    if not shop.STREAM:
        return agent.invoke(state)["messages"][-1].text
    # The "messages" mode is what makes the model stream.
    events = agent.stream(state, stream_mode=["messages", "values"])
    states = [value for mode, value in events if mode == "values"]
    return states[-1]["messages"][-1].text


if __name__ == "__main__":
    print(answer(sys.argv[1]))
