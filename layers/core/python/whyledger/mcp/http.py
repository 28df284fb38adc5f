"""`POST /mcp`: stateless Streamable HTTP, as one gateway event in and one response out."""

from base64 import b64decode
from typing import Any

import anyio
import httpx2
from mcp.server.transport_security import TransportSecuritySettings

from whyledger import limits
from whyledger.api.app import HEADERS
from whyledger.mcp.caller import CALLER, Caller
from whyledger.mcp.server import Server
from whyledger.services import Services

_PASSED_ON = ("accept", "content-type", "mcp-")


class Endpoint:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._server = Server()

    def handle(self, user_id: str, event: dict[str, Any]) -> dict[str, Any]:
        """`user_id` is whom the gateway found in the request's token."""
        if event["httpMethod"] != "POST":
            # The library would hold a GET open, for messages that a stateless server never sends.
            return _response(405, {"Allow": "POST"}, "")
        given = event.get("body") or ""
        body = b64decode(given) if event.get("isBase64Encoded") else given.encode()
        headers = {
            name: value
            for name, value in (event.get("headers") or {}).items()
            if name.lower().startswith(_PASSED_ON) and name.lower() != "accept-encoding"
        }
        answer = anyio.run(self._ask, Caller(self._services, user_id), headers, body)
        kept = {name: answer.headers[name] for name in answer.headers if name == "content-type"}
        return _response(answer.status_code, kept, answer.text)

    async def _ask(self, caller: Caller, headers: dict[str, str], body: bytes) -> httpx2.Response:
        CALLER.set(caller)
        # An app's lifespan runs only once. Host and Origin are the gateway's to check.
        app = self._server.streamable_http_app(
            stateless_http=True,
            json_response=True,
            max_request_body_size=limits.REQUEST_BYTES,
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        async with app.router.lifespan_context(app):
            request = httpx2.Request("POST", "http://localhost/mcp", headers=headers, content=body)
            response = await httpx2.ASGITransport(app).handle_async_request(request)
            await response.aread()
            return response


def _response(status: int, headers: dict[str, str], body: str) -> dict[str, Any]:
    listed = {name: [value] for name, value in (headers | HEADERS).items()}
    return {"statusCode": status, "multiValueHeaders": listed, "body": body}
