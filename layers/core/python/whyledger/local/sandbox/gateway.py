"""Atlassian's gateway, on the sandbox's own port. A token with scopes works only there."""

import re

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from whyledger.local.sandbox.site import Behaviour

CLOUD_ID = "00000000-0000-4000-8000-00000000c10d"
ROUTES = {"GET /_edge/tenant_info": lambda _: {"cloudId": CLOUD_ID}}
_PATH = re.compile(rf"/ex/(?:(jira)/{CLOUD_ID}(/rest/.*)|(confluence)/{CLOUD_ID}(/wiki/.*api/.*))")


def passing_on(app: ASGIApp) -> ASGIApp:
    """Serve a product's API under its path at the gateway too."""

    async def gateway(scope: Scope, receive: Receive, send: Send) -> None:
        if found := _PATH.fullmatch(scope.get("path", "")):
            product, path = filter(None, found.groups())
            scope = {**scope, "path": path, "gateway": product}
        await app(scope, receive, send)

    return gateway


def refusal(behaviour: Behaviour, request: Request, token: str) -> Response | None:
    """The gateway words it, for both products."""
    product, products = request.scope.get("gateway"), behaviour.scoped_tokens.get(token)
    if products is not None and product is None:
        return Response("Client must be authenticated to access this resource.", 401)
    if behaviour.scope_missing or (products is not None and product not in products):
        return JSONResponse({"code": 401, "message": "Unauthorized; scope does not match"}, 401)
    return None
