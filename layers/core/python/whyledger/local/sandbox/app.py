"""The sandbox as an ASGI app: who may call it, how it fails on request, and how it words errors."""

import base64
import hashlib
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from whyledger.atlassian.transport import SANDBOX_HEADER
from whyledger.local.sandbox import (
    comments,
    confluence,
    controls,
    gateway,
    issue_controls,
    jira,
    page_controls,
    views,
)
from whyledger.local.sandbox.calls import Call, Passes
from whyledger.local.sandbox.site import Refusal, Site
from whyledger.settings import LOOPBACK_HOSTS

_BODY_BYTES = 5 * 1024 * 1024
_HEADERS = {
    SANDBOX_HEADER: "true",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # With none, a form is sent with no origin.
    "Cache-Control": "no-store",
}
Handler = Callable[[Call], Any]


def sandbox_app(state_file: Path | None = None) -> Starlette:
    """With a `state_file`, pages and issues are saved before each answer and outlive a crash."""
    site = Site(state_file)
    handlers = confluence.ROUTES | jira.ROUTES | controls.ROUTES | views.ROUTES
    handlers |= issue_controls.ROUTES | page_controls.ROUTES | comments.ROUTES | gateway.ROUTES
    return Starlette(
        routes=[_route(site, name, handler) for name, handler in handlers.items()],
        middleware=[Middleware(gateway.passing_on)],
    )


class _HangUp(Response):
    """Promises a body and sends none, so the server drops the connection."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = [(b"content-length", b"1")]
        await send({"type": "http.response.start", "status": 504, "headers": headers})


def _route(site: Site, name: str, handler: Handler) -> Route:
    method, path = name.split()

    async def endpoint(request: Request) -> Response:
        try:
            _refuse_strangers(request)
            response = _answer(site, handler, request, await _body(request))
        except Refusal as refusal:
            response = (
                views.view("refusal", refusal.status, message=refusal.text)
                if f"GET {path}" in views.ROUTES
                else _error(path, refusal)
            )
        response.headers.update(_HEADERS)
        return response

    return Route(path, endpoint, methods=[method])


def _refuse_strangers(request: Request) -> None:
    """Alone it takes any credentials, so a web page must not get in through the PM's browser."""
    own = f"{request.url.scheme}://{request.url.netloc}"
    if request.url.hostname not in LOOPBACK_HOSTS or request.headers.get("origin", own) != own:
        raise Refusal(403, "The sandbox answers only at its own loopback address.")


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _BODY_BYTES:
            raise Refusal(413, "The request is larger than 5 MB.")
    return bytes(body)


def _answer(site: Site, handler: Handler, request: Request, body: bytes) -> Response:
    path = request.url.path
    is_api = "/api/" in path or "/rest/agile/" in path
    if is_api and body and "application/json" not in request.headers.get("content-type", ""):
        raise Refusal(415, "The body must be application/json.")
    if is_api and (refused := gateway.refusal(site.behaviour, request, credentials(request)[1])):
        return refused
    fault = site.fault_for(request.method, path) if is_api else None
    if fault and fault.kind == "lose_request":
        return _HangUp()
    if fault and fault.kind == "status":
        response = _error(path, Refusal(fault.status, "The sandbox was told to answer so."))
        if fault.retry_after is not None:
            response.headers["Retry-After"] = str(fault.retry_after)
        return response
    if fault and fault.kind == "edit_first":
        page = site.content.page(request.path_params.get("id", ""))
        page_controls.edit_as_colleague(site.content, page, page_controls.PageChange())
    call = Call(
        site=site,
        method=request.method,
        passes=request.scope.get("passes", Passes()),
        base=str(request.base_url).rstrip("/"),
        url_path=path,
        path=request.path_params,
        query=request.query_params,
        raw=body or b"{}",
        account=None if site.behaviour.token_expired else _account(request),
    )
    try:
        result = handler(call)
    finally:
        if request.method != "GET":
            site.save(whole=request.method == "DELETE")
    if fault and fault.kind == "lose_response":
        return _HangUp()
    if result is None:
        return Response(status_code=204)
    return result if isinstance(result, Response) else JSONResponse(result)


def credentials(request: Request) -> tuple[str, str]:
    """The email and the token. What is missing or unreadable is empty."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return "", token
    try:
        email, _, token = base64.b64decode(token).decode().partition(":")
    except ValueError:
        return "", ""
    return email, token


def _account(request: Request) -> str | None:
    """Each email is an account of its own, so two people's pages can be told apart."""
    email, token = credentials(request)
    return None if token in ("", "expired") else hashlib.sha256(email.encode()).hexdigest()[:24]


def _error(path: str, refusal: Refusal) -> Response:
    body: dict[str, Any]
    if path.startswith("/wiki"):
        code = next((known.name for known in HTTPStatus if known == refusal.status), "ERROR")
        body = {"errors": [{"status": refusal.status, "code": code, "title": refusal.message}]}
    else:
        messages = [refusal.message] if refusal.message else []
        body = {"errorMessages": messages, "errors": refusal.fields}
    return JSONResponse(body, refusal.status)
