"""Runs ToolGuard in one warm process, at its best: each tool on its own, from a call that works."""

import json
import logging
import time

from toolguard import test_chain

EXAMPLES = {
    "get_share": {"total": 10.0, "people": 2},
    "get_initial": {"name": "Ada"},
    "get_mean": {"values": [1.0, 2.0]},
    "get_greeting": {"title": "dr"},
    "get_rate": {"currency": "EUR"},
    "get_weekday": {"day": 1},
    "get_domain": {"email": "ada@shop.invalid"},
    "get_size": {"text": "tea"},
    "get_city": {"address": {"city": "Oslo"}},
    "get_pages": {"count": 25, "per_page": 10},
}
REFUSALS = ("SchemaValidationError", "expected a", "unknown currency", "required positional", "unexpected keyword")


def main():
    import tools  # after toolguard, which it looks for

    logging.disable()

    def run_all():
        return {
            name: test_chain([getattr(tools, name)], base_input=example, assert_reliability=0).runs
            for name, example in EXAMPLES.items()
        }

    failures = {name: [run.failed_step for run in runs if not run.success] for name, runs in run_all().items()}
    cases, began = 0, time.perf_counter()
    while cases < 10_000:
        cases += sum(map(len, run_all().values()))
    rate = cases / (time.perf_counter() - began)
    crashed = [
        name
        for name, steps in failures.items()
        if any(not any(word in f"{step.error_type} {step.error}" for word in REFUSALS) for step in steps)
    ]
    print(json.dumps({"flagged": sum(map(bool, failures.values())), "crashed": len(crashed), "rate": rate}))


if __name__ == "__main__":
    main()
