"""The routes."""

import asyncio
import warnings
from collections.abc import Awaitable, Callable, Sequence
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from hf_mrl import __version__
from hf_mrl.errors import HfMrlError
from hf_mrl.formats.jsonl import to_json
from hf_mrl.server import udpipe
from hf_mrl.server.analysis import Question, analysis_job
from hf_mrl.server.catalogue import Catalogue
from hf_mrl.server.forms import read_fields
from hf_mrl.server.gate import Gate, Limits
from hf_mrl.server.scheduler import Scheduler
from hf_mrl.server.workers import Worker

_JSON = "application/json"
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:"
)


def create_app(
    catalogue: Catalogue,
    *,
    token: str | None = None,
    limits: Limits | None = None,
    workers: Sequence[Worker] = (),
) -> FastAPI:
    """An ASGI application.

    Args:
        catalogue: The models to serve.
        token: The bearer token that requests must send, if any.
        limits: The largest request and the longest queue, if not the defaults.
        workers: Processes with the same models, which run the batches of a busy server.
    """
    scheduler = Scheduler(catalogue, workers)
    limits = limits or Limits()
    with warnings.catch_warnings():
        # It passes FastAPI arguments that are deprecated, which a user can do nothing about.
        warnings.filterwarnings("ignore", module="fastapi_offline")
        app = FastAPIOffline(
            title="hf_mrl",
            version=__version__,
            redoc_url=None,
            swagger_ui_parameters={"validatorUrl": None},
            # Traces would record a query, which may hold text.
            telemetry={"exclude": lambda _: True, "auto_configure": False},
        )

    @app.post("/analyze", openapi_extra=_described(_JSON, Question.model_json_schema()))
    async def analyze(request: Request) -> Response:
        """Gives `{"documents": [...]}`, with each text's analysis in the output that was asked for."""
        try:
            job = analysis_job(request.state.body, catalogue, limits)
            documents = await scheduler.run(job, request.is_disconnected)
        except HfMrlError as error:
            return JSONResponse({"detail": str(error)}, 422)
        except HTTPException as error:
            return JSONResponse({"detail": error.detail}, error.status_code)
        return Response(f'{{"documents":[{",".join(documents)}]}}', media_type=_JSON)

    @app.get("/process", include_in_schema=False)
    @app.post("/process", openapi_extra=_described("multipart/form-data", udpipe.FORM))
    async def process(request: Request) -> Response:
        """UDPipe's method of that name. It also takes a URL-encoded form, or a GET with a query."""
        sent = request.scope["query_string"], request.headers.get("content-type", ""), request.state.body
        try:
            fields = await asyncio.to_thread(read_fields, *sent)
            job, answer = udpipe.process_job(fields, request.state.size, catalogue)
            answer["result"] = "".join(await scheduler.run(job, request.is_disconnected))
        except HfMrlError as error:
            return PlainTextResponse(f"{error}\n", 400)
        return Response(to_json(answer), media_type=_JSON)

    @app.get("/models", openapi_extra=_described())
    @app.post("/models", include_in_schema=False)
    async def models() -> dict[str, Any]:
        """The loaded models and what each can do, as UDPipe lists them."""
        return udpipe.list_models(catalogue)

    @app.api_route("/health", methods=["HEAD"], include_in_schema=False)
    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the models are loaded. It needs no token, and does not wait in the queue."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(_file("page.html"), headers={"Content-Security-Policy": _PAGE_POLICY})

    @app.get("/page.js", include_in_schema=False)
    async def script() -> Response:
        return Response(_file("page.js"), media_type="text/javascript")

    app.add_middleware(_shortcut, "/analyze", analyze)
    app.add_middleware(Gate, paths={"/analyze", "/process", "/models"}, limits=limits, token=token)
    app.openapi()["components"] = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
    return app


def _shortcut(app: ASGIApp, path: str, endpoint: Callable[[Request], Awaitable[Response]]) -> ASGIApp:
    """A POST to `path` skips FastAPI's routing and injection, which cost a sixth of a sentence's analysis."""

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        is_direct = scope.get("path") == path and scope.get("method") == "POST" and not scope["root_path"]
        await (await endpoint(Request(scope, receive)) if is_direct else app)(scope, receive, send)

    return route


def _described(media_type: str | None = None, schema: dict[str, Any] | None = None) -> dict[str, Any]:
    """What OpenAPI cannot see of a route, since the gate reads its body and its token."""
    body = {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}} if schema else {}
    return {"security": [{"token": []}, {}], **body}


def _file(name: str) -> str:
    return files("hf_mrl.server").joinpath(name).read_text("utf-8")
