"""What the authorizer and the MCP function do on AWS."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from whyledger.errors import NotSignedIn
from whyledger.projects import access_tokens
from whyledger.services import Services

if TYPE_CHECKING:
    from whyledger.mcp.http import Endpoint


class McpRoute:
    def __init__(self, services: Services) -> None:
        self._services = services

    def handle(self, event: dict[str, Any]) -> dict[str, Any]:
        user_id = event["requestContext"]["authorizer"]["claims"]["sub"]
        if token := access_tokens.in_header(event["headers"].get("authorization", "")):
            with self._services.db.autocommit() as tx:
                user_id = access_tokens.user_of(tx, token)
        if not user_id:
            raise NotSignedIn("Send a token from Settings as `Authorization: Bearer TOKEN`.")
        return self._endpoint.handle(user_id, event)

    @cached_property
    def _endpoint(self) -> "Endpoint":
        from whyledger.mcp.http import Endpoint  # the library takes a second to import

        return Endpoint(self._services)
