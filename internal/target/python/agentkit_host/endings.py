"""Lets an adapter say whether an exception reaches the model or ends the agent's run."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Iterator
from typing import Any

from .tool import Lacking, Refused, Unsendable


class EndsRun(Exception):
    """The framework would end the run on the exception that this one is raised from."""

    def __init__(self, error: Exception, remedy: str) -> None:
        super().__init__(type(error).__name__)
        self.error = error
        self.remedy = remedy


@contextlib.contextmanager
def ending(remedy: str, *handed: type[BaseException]) -> Iterator[None]:
    """What leaves the block ends the run, unless it is of a class that is handed to the model.

    `remedy` says how to prevent that in the framework. It is "" where the run is not known to end.
    """
    try:
        yield
    except (EndsRun, Refused, Lacking, Unsendable):
        raise
    except Exception as error:
        if remedy and not isinstance(error, handed):
            raise EndsRun(error, remedy) from error
        raise


async def settled(value: Any) -> Any:
    """The result of a callback, which may be async."""
    return await value if inspect.isawaitable(value) else value
