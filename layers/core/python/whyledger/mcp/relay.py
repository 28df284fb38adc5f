"""The same tools on stdio. Each call goes on to a server's `/mcp`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult

from whyledger.errors import WhyLedgerError
from whyledger.mcp.server import Server

_SECONDS = 60


@dataclass(frozen=True)
class Target:
    url: str
    token: str


class Relay(Server):
    """It finds its target anew for each call, so it may start before that, and outlive it."""

    def __init__(self, find_target: Callable[[], Target]) -> None:
        super().__init__()
        self._find_target = find_target

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Any = None
    ) -> CallToolResult:
        try:
            target = self._find_target()
        except WhyLedgerError as error:
            raise ToolError(error.detail) from None
        statuses: list[int] = []

        async def note(response: httpx2.Response) -> None:
            statuses.append(response.status_code)

        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {target.token}"},
            timeout=_SECONDS,
            event_hooks={"response": [note]},
        )
        try:
            async with http, Client(streamable_http_client(target.url, http_client=http)) as client:
                return await client.call_tool(name, arguments)
        except Exception:
            raise ToolError(_failure(target.url, statuses)) from None


def _failure(url: str, statuses: list[int]) -> str:
    if {401, 403} & set(statuses):
        return "The token was refused. Make a new one in WhyLedger's Settings."
    if {429, 503} & set(statuses):
        return "WhyLedger is busy or waking up. Try again in a moment."
    return f"No WhyLedger answers at {url}. Check the address, or start it with `whyledger up`."
