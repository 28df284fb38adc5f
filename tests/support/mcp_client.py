"""The official MCP client, for tests that are not async."""

from contextlib import asynccontextmanager

import anyio
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


class Refused(Exception):
    pass


@asynccontextmanager
async def over_http(url, token, mode="auto"):
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, verify=False, timeout=60) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


class Editor:
    """A coding agent that holds this token."""

    def __init__(self, url, token, mode="auto"):
        self._connection = url, token, mode

    @classmethod
    def of(cls, pm, mode="auto"):
        token = pm.post("/api/tokens", 201, name="Editor")["token"]
        return cls(str(pm.http.base_url).rstrip("/"), token, mode)

    def tools(self):
        return self._run(lambda client: client.list_tools()).tools

    def call(self, tool, **arguments):
        """The structured result. An error's message is raised as `Refused`."""
        result = self._run(lambda client: client.call_tool(tool, arguments))
        if result.is_error:
            raise Refused(result.content[0].text)
        return result.structured_content

    def _run(self, ask):
        async def connected():
            async with over_http(*self._connection) as client:
                return await ask(client)

        return anyio.run(connected)
