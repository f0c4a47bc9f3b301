"""What a request must pass before any work is done for it: the token, the limits and the queue."""

import asyncio
import logging
import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from hf_mrl.server.jobs import Failure

# A request of up to this many bytes is short. It is batched with others, and never waits for a long one.
SHORT_BYTES = 8192
# The long requests that are in hand add up to so many of the largest body, at most.
LONG_BODIES = 8
_LINGER_SECONDS = 2
_log = logging.getLogger("uvicorn.error")


@dataclass(frozen=True, slots=True)
class Limits:
    """What the server takes on.

    Args:
        body: The most bytes in a request's body and query together.
        texts: The most texts in a request.
        queue: The most short requests that wait or run at once.
        body_seconds: The time that a body may take to arrive.
    """

    body: int = 1_000_000
    texts: int = 1000
    queue: int = 256
    body_seconds: float = 60


class Gate:
    """ASGI middleware. A request that passes has its `body` and its `size` in `request.state`.

    Args:
        app: The application behind it.
        paths: The paths that it guards. The others hold no text and no model's name.
        limits: What it lets in.
        token: The bearer token to ask for, if any.
    """

    def __init__(self, app: ASGIApp, *, paths: Collection[str], limits: Limits, token: str | None) -> None:
        self._app, self._paths, self._limits, self._token = app, paths, limits, token
        # Long requests have room of their own, so that they cannot crowd the short ones out.
        self._room = {"short": limits.queue, "long": LONG_BODIES * limits.body}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].removeprefix(scope["root_path"]) not in self._paths:
            return await self._app(scope, receive, send)
        try:
            await self._admit(scope, receive, send)
        except HTTPException as refusal:
            await _refuse(refusal, receive, send)
        except Exception as error:
            _log.error("%s", Failure.of(error))
            await JSONResponse({"detail": "an internal error; the log says where"}, 500)(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, query = dict(scope["headers"]), len(scope["query_string"])
        self._check_token(headers.get(b"authorization", b""))
        body, place = bytearray(), _Place(self._room)
        try:
            self._claim(place, query + int(headers.get(b"content-length", 0)))
            async with asyncio.timeout(self._limits.body_seconds):
                while (message := await receive())["type"] == "http.request":
                    # A body in chunks states no length, so it claims its room as it grows.
                    self._claim(place, query + len(body) + len(message.get("body", b"")))
                    body += message.get("body", b"")
                    if not message.get("more_body"):
                        break
                else:
                    return
            scope.setdefault("state", {}).update(body=bytes(body), size=place.size)
            await self._app(scope, receive, send)
        except TimeoutError:
            raise HTTPException(408, f"the body took more than {self._limits.body_seconds} seconds") from None
        finally:
            place.leave()

    def _check_token(self, authorization: bytes) -> None:
        scheme, _, given = authorization.partition(b" ")
        if self._token and not (
            scheme.lower() == b"bearer" and secrets.compare_digest(given.strip(), self._token.encode())
        ):
            cause = "send this server's token in the header Authorization: Bearer TOKEN"
            raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})

    def _claim(self, place: "_Place", size: int) -> None:
        if size > self._limits.body:
            raise HTTPException(413, f"a request holds {self._limits.body:,} bytes at most; send it in parts")
        if not place.grow(size):
            raise HTTPException(503, "the queue is full; try again shortly", {"Retry-After": "1"})


@dataclass(slots=True)
class _Place:
    """One request's share of the queue, whose room is counted in short requests and in long ones' bytes."""

    room: dict[str, int]
    size: int = 0
    lane: str = "short"
    share: int = 0

    def grow(self, size: int) -> bool:
        """Whether there is room for a request of at least this size, which then has it."""
        self.leave()
        self.size = max(self.size, size)
        self.lane, share = ("short", 1) if self.size <= SHORT_BYTES else ("long", self.size)
        if share > self.room[self.lane]:
            return False
        self.room[self.lane] -= share
        self.share = share
        return True

    def leave(self) -> None:
        self.room[self.lane] += self.share
        self.share = 0


async def _refuse(refusal: HTTPException, receive: Receive, send: Send) -> None:
    """The whole answer goes out at once. What is still arriving is then thrown away for a while.

    Closing the connection on it would show most clients a broken pipe in place of the answer.
    """
    response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
    await send(
        {"type": "http.response.start", "status": response.status_code, "headers": response.raw_headers}
    )
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(_LINGER_SECONDS):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
