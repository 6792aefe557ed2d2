"""Serves the control page. Its files hold no data, so they need no token."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

_HERE = Path(__file__).parent
# Even if a model's text were taken for markup, it could run no script and load nothing.
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "cache-control": "no-cache",
}


def page_routes() -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.get("/")
    async def page() -> FileResponse:
        return FileResponse(_HERE / "index.html", headers=_HEADERS)

    @routes.get("/control.css")
    async def style() -> FileResponse:
        return FileResponse(_HERE / "control.css", headers=_HEADERS, media_type="text/css")

    @routes.get("/control.js")
    async def script() -> FileResponse:
        return FileResponse(_HERE / "control.js", headers=_HEADERS, media_type="text/javascript")

    return routes
