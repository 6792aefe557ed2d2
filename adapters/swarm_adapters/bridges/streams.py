"""Closes a library's stream as its user would, whichever method it has for that."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from inspect import isawaitable
from typing import Any


@contextmanager
def closed_after(stream: Any) -> Iterator[Any]:
    try:
        yield stream
    finally:
        if hasattr(stream, "close"):
            stream.close()


@asynccontextmanager
async def aclosed_after(stream: Any) -> AsyncIterator[Any]:
    try:
        yield stream
    finally:
        close = getattr(stream, "aclose", None) or getattr(stream, "close", None)
        if close and isawaitable(closing := close()):
            await closing
