"""Records runs of the LangGraph agent into the folder that its argument names."""

import json
import sys
import threading
from pathlib import Path

import langgraph_agent
import scripted_model
from google.protobuf.json_format import MessageToDict
from langchain_core.load import dumpd
from langgraph_tools import get_order
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.instrumentation.langchain import LangchainInstrumentor
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter


def write(name, value):
    Path(sys.argv[1], name).write_text(json.dumps(value, indent=2) + "\n")


def run(**options):
    with scripted_model.serve(**options) as url:
        return langgraph_agent.run(url)


def record_messages():
    write("langgraph-lc.json", dumpd(run()))

    exchanges = []
    write("langgraph-lc-reused-ids.json", dumpd(run(reuse_ids=True, on_exchange=lambda *pair: exchanges.append(pair))))
    request, response = exchanges[-1]
    request["messages"].append(response["choices"][0]["message"])
    write("openai-chat-reused-ids.json", request)


def record_spans():
    # The two lookups wait for each other, so that their spans overlap however the threads are scheduled.
    both, look_up = threading.Barrier(2, timeout=60), get_order.func

    def look_up_together(order_id):
        both.wait()
        return look_up(order_id)

    get_order.func = look_up_together

    exporter = InMemorySpanExporter()
    provider = TracerProvider(resource=Resource({"service.name": "support"}))
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    LangchainInstrumentor().instrument(tracer_provider=provider)
    run()
    # Protobuf's own JSON encoder writes ids in base64, where the OTLP specification asks for hex.
    export = MessageToDict(encode_spans(exporter.get_finished_spans()))
    Path(sys.argv[1], "openllmetry-otlp-base64.json").write_text(json.dumps(export, separators=(",", ":")) + "\n")


record_messages()
record_spans()
