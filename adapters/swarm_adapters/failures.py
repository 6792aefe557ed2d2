"""Turns any SDK's error into a gateway's: whether to try again, after how long, and with no credential in it.

Errors are told apart by the names of their classes, so that this module imports no SDK and no HTTP library.
"""

import math
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from time import time
from typing import Any

from swarm_adapters.support import failure, is_transient
from swarm_runtime import ErrorKind, GatewayError, InvalidInputError, Stop

_TIMEOUTS = {
    "APITimeoutError",
    "ConnectTimeoutError",
    "ModelRequestTimeout",
    "ModelTimeoutError",
    "ReadTimeoutError",
    "Timeout",
    "TimeoutError",
    "TimeoutException",
}
_OUTAGES = {
    "APIConnectionError",
    "ChunkedEncodingError",
    "ClientConnectionError",
    "ClientPayloadError",
    "ConnectionError",
    "HTTPClientError",
    "ModelConnectionError",
    "ModelServerError",
    "ModelUnavailableError",
    "NetworkError",
    "ProtocolError",
}
# Waiting cures none of these, though they come with the status of a rate limit or a server error, or with none.
_CAUSES = {
    ErrorKind.QUOTA: re.compile(
        r"insufficient_quota|credit_balance_exhausted|billing_(error|not_active|hard_limit_reached)"
        r"|(spend|usage)_limit_(exceeded|reached)|credit balance is too low"
        r"|reached your \w+ usage limit|specified (workspace )?API usage limits"
        r"|PerDayPerProject|Too many tokens per day"  # the daily quotas of Gemini and Bedrock
    ),
    ErrorKind.CONTEXT_LENGTH: re.compile(
        r"context_length_exceeded|maximum context length|exceed\w* (the|max) (available )?context (length|size|window)"
        r"|(prompt|[Ii]nput) is too long|exceeds the maximum number of tokens"
    ),
    ErrorKind.CONTENT_FILTER: re.compile(
        r"content_policy_violation|ResponsibleAIPolicyViolation|invalid_prompt|blocked by content filtering policy"
        r"|requires moderation on"
    ),
    ErrorKind.AUTHENTICATION: re.compile(r"invalid_api_key|authentication_error|API_KEY_INVALID"),
}
_STATUS_KINDS = {
    401: ErrorKind.AUTHENTICATION,
    402: ErrorKind.QUOTA,
    403: ErrorKind.AUTHENTICATION,
    408: ErrorKind.TIMEOUT,
    429: ErrorKind.RATE_LIMIT,
}
_SERVER_OUTAGES = {"ModelServerError", "ModelUnavailableError"}
_RATE_LIMIT_CODES = re.compile(r"rate_limit|throttling|too_many_requests|resource_exhausted", re.IGNORECASE)
_PASSING_CODES = re.compile(
    r"api_error|internal|overloaded|rate_limit|server_error|throttling|timeout|too_many_requests|unavailable"
    r"|resource_exhausted|model(stream)?error",
    re.IGNORECASE,
)
_BEDROCK_MODEL_ERROR = 424
_GEMINI_RETRY_DELAY = re.compile(r"""retryDelay['"]: *['"](\d+(?:\.\d+)?)s""")
_LONG_WORD = re.compile(r"[\w.-]{20,}")
_ABOUT_CREDENTIALS = re.compile(r"\b40[13]\b|(key|[ _-]token)\b|auth|bearer|credential", re.IGNORECASE)
_CREDENTIAL_HEADER = re.compile(r"(authorization|cookie|key|secret|token)$", re.IGNORECASE)


class ProviderError(Exception):
    """Gives an error that no SDK raised the attributes that the SDKs' errors have."""

    def __init__(self, body: object, response: Any = None) -> None:
        self.body, self.response = body, response
        self.status_code = None if response is None else response.status_code
        super().__init__(body if response is None else f"HTTP {self.status_code}: {body}")


def reported_error(body: object, response: Any = None) -> GatewayError:
    """The error to raise for one that a gateway read itself: from a stream, or from an HTTP response that failed."""
    return _gateway_error([ProviderError(body, response)], [])


@contextmanager
def translated_errors(keys: Callable[[], list[object]], model_name: str, *, needs_key: bool) -> Iterator[list[object]]:
    """Let only `TimeoutError` and `GatewayError` out, and the `InvalidInputError` for what was never sent.

    What `keys` gives is scrubbed from the error. So are the credentials of the request that failed, and any that the
    caller adds to the list that it is given.
    """
    secrets = keys()
    unrelated = sys.exception()  # the caller may be handling an earlier call's error
    try:
        yield secrets
    except InvalidInputError:
        raise
    except Exception as error:
        if is_timeout(error):
            raise TimeoutError from None
        chain = _chain(error, unrelated)
        secrets += keys()  # A client may have fetched a new one for this request.
        secrets += [word for word in _possible_keys(chain, secrets, needs_key=needs_key) if word not in model_name]
        scrubbed = _gateway_error(chain, secrets)
        raise scrubbed from scrubbed.__cause__


def _possible_keys(chain: list[BaseException], known: list[object], *, needs_key: bool) -> list[str]:
    """Give the long words of an error that may repeat a credential which the gateway has not seen.

    Some SDKs keep a request's credentials out of their errors, and a client may send a token in place of its key.
    """
    text = _text_of(chain)
    words = _LONG_WORD.findall(text)
    if any(_credentials_sent(chain)) or any(key in words for key in known):
        return []
    has_unknown_key = needs_key and not any(known)
    if not has_unknown_key and not _ABOUT_CREDENTIALS.search(text):
        return []
    codes = [code for each in chain for code in _error_codes(_error_body(each) or {})]
    return [word for word in words if word not in codes]


def is_timeout(error: BaseException) -> bool:
    return bool(_class_names(error) & _TIMEOUTS)


def stop_behind(error: BaseException, unrelated: BaseException | None) -> Stop | None:
    """Give the ending that an error stands for, where a provider reports one as an error."""
    for each in _chain(error, unrelated):
        # Azure's filter refuses a prompt with HTTP 400, where it refuses an answer with a finish reason.
        if getattr(each, "code", None) == "content_filter":
            return Stop.REFUSAL
        # Nova reports a call that it wrote wrongly, and the runtime can ask it to write the call again.
        if "invalid sequence as part of ToolUse" in str(each):
            return Stop.MALFORMED
    return None


def credentials_in(headers: Mapping[str, object]) -> list[str]:
    found = []
    for name, value in headers.items():
        if _CREDENTIAL_HEADER.search(name) and isinstance(value, str | bytes):
            text = value.decode() if isinstance(value, bytes) else value
            found.append(text.strip().rpartition(" ")[2])  # without a scheme, such as "Bearer"
    return found


def keys_of_client(client: object) -> list[object]:
    """Give the credentials that a client of OpenAI's or Anthropic's SDK shows."""
    keys = [getattr(client, name, None) for name in ("api_key", "auth_token")]
    # Where Azure's client has a token, its `api_key` is a note in angle brackets.
    return [key for key in keys if not str(key).startswith("<")]


def _gateway_error(chain: list[BaseException], secrets: list[object]) -> GatewayError:
    error = chain[0]
    keys = [*secrets, *_credentials_sent(chain)]
    if isinstance(error, GatewayError):
        return failure(error, *keys)
    headers: dict[str, str] = {}
    for each in chain:
        headers |= _response_headers(each)
    details = _text_of(chain)
    transient, wait = _is_transient(error, headers, details), _requested_wait(headers, details)
    statuses = (_error_status(each, _error_body(each)) for each in chain)
    status = next(filter(None, statuses), None)
    kind = _kind(error, status, details, transient=transient)
    message = (_error_body(error) or {}).get("message", getattr(error, "body", None))  # It may be only text.
    detail = message if isinstance(message, str) else ""
    return failure(error, *keys, detail=detail, transient=transient, kind=kind, status=status, retry_after=wait)


def _kind(error: BaseException, status: int | None, details: str, *, transient: bool) -> ErrorKind | None:
    for kind, pattern in _CAUSES.items():
        if pattern.search(details):
            return kind
    if status in _STATUS_KINDS:
        return _STATUS_KINDS[status]
    if status is None and _class_names(error) & (_OUTAGES - _SERVER_OUTAGES):
        return ErrorKind.CONNECTION
    if transient or (status or 0) >= 500:
        return ErrorKind.RATE_LIMIT if _RATE_LIMIT_CODES.search(details) else ErrorKind.SERVER
    return ErrorKind.BAD_REQUEST if status or _error_body(error) else None


def _is_transient(error: BaseException, headers: Mapping[str, str], details: str) -> bool:
    names = _class_names(error)
    if (
        headers.get("x-should-retry") == "false"
        or any(each.search(details) for each in _CAUSES.values())
        or "LocalProtocolError" in names
    ):
        return False
    if headers.get("x-should-retry") == "true" or names & _OUTAGES or getattr(error, "is_retryable", False):
        return True
    body = _error_body(error)
    status = _error_status(error, body)
    if status is not None and status != _BEDROCK_MODEL_ERROR:
        return is_transient(status)
    if body is None:
        return False  # no provider sent this error
    # The provider took the request and failed later. Unless it names another cause, the fault is its own.
    codes = _error_codes(body)
    return not codes or any(_PASSING_CODES.search(code) for code in codes)


def _requested_wait(headers: Mapping[str, str], details: str) -> float | None:
    waits = []
    with suppress(KeyError, ValueError):
        waits.append(float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        waits.append(float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        waits.append(max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time(), 0))
    if delay := _GEMINI_RETRY_DELAY.search(details):
        waits.append(float(delay[1]))
    return next((wait for wait in waits if math.isfinite(wait) and wait >= 0), None)


def _class_names(error: BaseException) -> set[str]:
    return {kind.__name__ for kind in type(error).__mro__}


def _chain(error: BaseException | None, unrelated: BaseException | None) -> list[BaseException]:
    """A framework's error and the SDK's errors that it was raised from, which know more."""
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
        if error is unrelated:
            break
    return chain


def _text_of(chain: list[BaseException]) -> str:
    return " ".join(f"{each} {getattr(each, 'body', '')}" for each in chain)


def _error_codes(body: Mapping[str, Any]) -> list[str]:
    return [str(body[name]) for name in ("code", "Code", "type", "status") if body.get(name) not in (None, "error")]


def _error_body(error: BaseException) -> Mapping[str, Any] | None:
    """The provider's own error object, which is empty if it sent only text."""
    response = getattr(error, "response", None)
    if isinstance(response, dict):  # botocore's
        body = response.get("Error")
    else:
        body = getattr(error, "body", None) or getattr(error, "details", None)
    if isinstance(body, list) and len(body) == 1:  # Gemini's compatible endpoint puts its error in a list.
        [body] = body
    if isinstance(body, dict):
        return body["error"] if isinstance(body.get("error"), dict) else body
    return None if body is None else {}


def _error_status(error: BaseException, body: Mapping[str, Any] | None) -> int | None:
    """An error inside a stream has the stream's 200 or no status, but its body may give the one that it stands for."""
    candidates = [getattr(error, "status_code", None), getattr(error, "code", None)]
    response = getattr(error, "response", None)
    if isinstance(response, dict):
        candidates.append(response.get("ResponseMetadata", {}).get("HTTPStatusCode"))
    if body:
        candidates += [body.get("status_code"), body.get("code")]
    return next((int(str(each)) for each in candidates if re.fullmatch(r"[345]\d\d", str(each))), None)


def _response_headers(error: BaseException) -> dict[str, str]:
    response = getattr(error, "response", None)
    if isinstance(response, dict):
        headers = response.get("ResponseMetadata", {}).get("HTTPHeaders")
    else:
        headers = getattr(response, "headers", None) or getattr(error, "headers", None)
    return {name.lower(): value for name, value in (headers or {}).items()}


def _credentials_sent(chain: list[BaseException]) -> Iterator[str]:
    for error in chain:
        response = getattr(error, "response", None)
        response = getattr(response, "response_stream", response)  # google-genai wraps the response of a stream
        for holder in (error, response):
            # httpx raises RuntimeError where it has no request, and aiohttp has another name for it.
            with suppress(AttributeError, RuntimeError):
                request = getattr(holder, "request", None) or getattr(holder, "request_info", None)
                yield from credentials_in(getattr(request, "headers", {}))
