"""What API Gateway does on AWS: check the token, and turn a request into an event."""

from base64 import b64encode
from collections.abc import Callable
from typing import Any

import anyio
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from whyledger import limits
from whyledger.api.app import Api, too_large
from whyledger.errors import NotSignedIn, Unavailable
from whyledger.local.guards import refusal
from whyledger.local.mcp_route import McpRoute
from whyledger.local.tokens import DEFAULT_USER, Tokens

THREADS = 16


class Gateway:
    def __init__(
        self,
        api: Api,
        tokens: Tokens,
        require_healthy: Callable[[], None],
        *,
        mcp: McpRoute | None = None,
        open_run_turn: bool = False,
    ) -> None:
        self._api = api
        self._mcp = mcp
        self._tokens = tokens
        self._require_healthy = require_healthy
        self._open_run_turn = open_run_turn
        self._threads = anyio.CapacityLimiter(THREADS)
        # A call that waits on a model must not hold up the rest, and nothing may hold up health.
        self._own_threads = {
            ("POST", "/run_turn"): anyio.CapacityLimiter(THREADS),
            ("GET", "/health"): anyio.CapacityLimiter(2),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body = await _bounded_body(request)
        if body is None:
            return await refusal(too_large())(scope, receive, send)
        event = self._event(request, body)
        threads = self._own_threads.get((request.method, event["path"].rstrip("/")), self._threads)
        response = await anyio.to_thread.run_sync(self._answer, event, limiter=threads)
        return await response(scope, receive, send)

    def _answer(self, event: dict[str, Any]) -> Response:
        route = self._mcp if self._mcp and event["path"].rstrip("/") == "/mcp" else self._api
        try:
            if event["path"] == "/health":
                self._require_healthy()
            answer = route.handle(event)
        except (NotSignedIn, Unavailable) as error:
            return refusal(error)
        headers = {name: values[-1] for name, values in answer["multiValueHeaders"].items()}
        content = None if answer["statusCode"] == 204 else answer["body"]
        return Response(content, answer["statusCode"], headers)

    def _event(self, request: Request, body: bytes) -> dict[str, Any]:
        path = request.scope["path"]
        user_id = self._tokens.user_of(request.headers.get("authorization", ""))
        if self._open_run_turn and path == "/run_turn":
            user_id = user_id or f"{DEFAULT_USER}+run_turn"
        query = request.query_params
        return {
            "httpMethod": request.method,
            "path": path,
            "headers": dict(request.headers),
            "queryStringParameters": dict(query),
            "multiValueQueryStringParameters": {name: query.getlist(name) for name in query},
            "body": b64encode(body).decode(),
            "isBase64Encoded": True,
            "requestContext": {
                "stage": "",
                "path": path,
                "authorizer": {"claims": {"sub": user_id}},
            },
        }


async def _bounded_body(request: Request) -> bytes | None:
    """None as soon as it is known to be past the limit."""
    if int(request.headers.get("content-length", 0)) > limits.REQUEST_BYTES:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.REQUEST_BYTES:
            return None
    return bytes(body)
