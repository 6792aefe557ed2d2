"""The HTTP routes."""

import logging
from collections.abc import Sequence
from hmac import compare_digest
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic_core import from_json
from starlette.requests import ClientDisconnect

from swarm_adapters.bullmq import DataLossError
from swarm_adapters.job_service.page import page_routes
from swarm_runtime.jobs import (
    DefinitionError,
    IdempotencyError,
    Intake,
    JobAgent,
    QueueDownError,
    RunRecord,
    UnknownAgentError,
    WrongKindError,
)

MOST_BODY_BYTES = 2 * 2**20  # the longest text fits, however it is escaped
LONGEST_PAGE = 1000

_log = logging.getLogger("swarm_runtime.jobs")
_DEFINITION = {"application/json": {"schema": {"$ref": "#/components/schemas/Definition"}}}
_DOWN: dict[int | str, Any] = {503: {"description": "The queue can't be reached"}}
_UNKNOWN: dict[int | str, Any] = {404: {"description": "No agent has this id"}}
_REFUSED: dict[int | str, Any] = {
    413: {"description": f"The body is over {MOST_BODY_BYTES} bytes"},
    415: {"description": "The content type is not application/json"},
    422: {"description": "A bad definition, or a key that was used for another. `detail[0].loc` names the field"},
}


def make_app(intake: Intake, token: str | None, hosts: Sequence[str]) -> FastAPI:
    """Without a token, only requests that name one of `hosts` are served, which defeats DNS rebinding."""
    app = FastAPI(title="swarm-jobs", version=version("swarm-tck"), max_body_size=MOST_BODY_BYTES, redoc_url=None)
    if not token:
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    guard = _demanding(token) if token else Depends(_from_this_site)
    for routes in (_agent_routes(intake), _action_routes(intake)):
        app.include_router(routes, dependencies=[guard], responses=_DOWN)
    app.include_router(page_routes())

    @app.get("/health", responses=_DOWN)
    async def health() -> dict[str, str | int]:
        """`workers` is how many are alive. With none, jobs are accepted and wait."""
        await intake.queue.ping()
        return {"status": "ok", "workers": await intake.queue.workers()}

    @app.exception_handler(UnknownAgentError)
    @app.exception_handler(WrongKindError)
    async def refused(request: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 404 if isinstance(error, UnknownAgentError) else 409)

    @app.exception_handler(QueueDownError)
    async def unavailable(request: Request, error: QueueDownError) -> JSONResponse:
        if isinstance(error, DataLossError):
            _log.error("%s", error)
        return JSONResponse({"detail": "the queue is not available"}, 503, {"retry-after": "1"})

    return app


def _agent_routes(intake: Intake) -> APIRouter:
    routes, queue = APIRouter(prefix="/agents"), intake.queue

    # The body is read here and not by FastAPI, so that the rules alone judge it, and only after the token.
    @routes.post(
        "",
        status_code=201,
        responses=_REFUSED,
        openapi_extra={"requestBody": {"required": True, "content": _DEFINITION}},
    )
    async def create_agent(request: Request, idempotency_key: Annotated[str | None, Header()] = None) -> JobAgent:
        try:
            return await intake.create(await _json_of(request), idempotency_key=idempotency_key)
        except IdempotencyError as error:
            raise _refusal(error, "header", "idempotency-key") from None
        except DefinitionError as error:
            raise _refusal(error, "body", *error.location) from None

    @routes.get("")
    async def list_agents(
        response: Response,
        limit: Annotated[int, Query(ge=1, le=LONGEST_PAGE)] = LONGEST_PAGE,
        after: Annotated[str | None, Query(pattern=r"^[0-9][\w.-]*$", max_length=100)] = None,
    ) -> list[JobAgent]:
        """One page, oldest first. If there are more agents, the `Link` header has the next page's address."""
        page = await queue.page(limit, after)
        if page.next_after:
            response.headers["link"] = f'</agents?limit={limit}&after={page.next_after}>; rel="next"'
        return page.agents

    @routes.get("/{agent_id}", responses=_UNKNOWN)
    async def read_agent(agent_id: str) -> JobAgent:
        if not (agent := await queue.agent(agent_id)):
            raise HTTPException(404, "no agent has this id")
        return agent

    @routes.get("/{agent_id}/runs", responses=_UNKNOWN)
    async def read_runs(agent_id: str) -> list[RunRecord]:
        return await queue.runs((await read_agent(agent_id)).id)

    @routes.delete("/{agent_id}", status_code=204, responses=_UNKNOWN)
    async def delete_agent(agent_id: str) -> None:
        await queue.remove((await read_agent(agent_id)).id)

    return routes


def _action_routes(intake: Intake) -> APIRouter:
    routes = APIRouter()
    responses = _UNKNOWN | {409: {"description": "The action doesn't apply to this kind of agent"}}

    @routes.post("/agents/{agent_id}/pause", responses=responses)
    async def pause_agent(agent_id: str) -> JobAgent:
        return await intake.pause(agent_id)

    @routes.post("/agents/{agent_id}/resume", responses=responses)
    async def resume_agent(agent_id: str) -> JobAgent:
        return await intake.resume(agent_id)

    @routes.post("/agents/{agent_id}/run", status_code=202, responses=responses)
    async def run_agent_now(agent_id: str) -> dict[str, str]:
        return {"jobId": (await intake.run_now(agent_id)).id}

    @routes.get("/modes")
    async def list_modes() -> list[str]:
        return list(intake.mode_names)

    return routes


async def _from_this_site(request: Request) -> None:
    """A page on another site can send a POST with no body to loopback, but its browser then names that site."""
    origin = request.headers.get("origin")
    if origin is not None and origin.partition("://")[2] != request.headers.get("host"):
        raise HTTPException(403, "a page of another site may not use this service")


def _refusal(error: DefinitionError | IdempotencyError, *location: str | int) -> RequestValidationError:
    return RequestValidationError([{"type": error.code, "loc": list(location), "msg": str(error)}])


async def _json_of(request: Request) -> object:
    # A page on another site can't send this type without a preflight, which is never granted.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "the content type must be application/json")
    try:
        return from_json(await request.body(), allow_inf_nan=False)
    except ClientDisconnect:
        raise HTTPException(400, "the body was cut off") from None
    except ValueError as error:
        raise DefinitionError((), f"not JSON, or nested too deeply: {error}") from None


def _demanding(token: str) -> Any:
    async def check(given: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> None:
        if not compare_digest(given.credentials.encode(), token.encode()):
            raise HTTPException(401, "the token is wrong", {"www-authenticate": "Bearer"})

    return Depends(check)
