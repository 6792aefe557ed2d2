"""Keeps secrets out of the SDK's logs, which quote whole messages."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# A logger's filter doesn't cover its children, so each is named.
_LOGGERS = (
    "client",
    "mcp.client.client",
    "mcp.client.stdio",
    "mcp.client.streamable_http",
    "mcp.shared.jsonrpc_dispatcher",
    "httpx2",
    "httpcore2.http11",
)


@contextmanager
def redacted_logs(thread: int, hide: Callable[[str], str]) -> Iterator[None]:
    def redact(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            record.msg, record.args = hide(record.getMessage()), None
            if record.exc_info and record.exc_info[0]:
                # A parser's error quotes its input cut short, where a secret can't be recognised.
                record.msg, record.exc_info = f"{record.msg} ({record.exc_info[0].__name__})", None
        return True

    for name in _LOGGERS:
        logging.getLogger(name).addFilter(redact)
    try:
        yield
    finally:
        for name in _LOGGERS:
            logging.getLogger(name).removeFilter(redact)
