"""`WHYLEDGER_RESEARCH_MCP`: the MCP servers that research may use, and which of their tools."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from whyledger.errors import Misconfigured
from whyledger.settings import is_private

# As Strands fills them in when it connects.
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)\}")
_VARIABLE_IN_PATH = re.compile(r"(?<![:/])/.*\$\{")


class McpServer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tools: list[str] = Field(min_length=1)
    """Exact names. There is no wildcard: a server may gain a tool that writes."""
    url: str | None = None
    headers: dict[str, str] | None = None
    command: str | None = None
    args: list[str] | None = None
    env: dict[str, str] | None = None
    cwd: str | None = None
    type: Literal["stdio", "http", "streamable-http", "sse"] | None = None

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("give either url or command")
        return self

    @model_validator(mode="after")
    def _no_key_over_plain_http(self) -> Self:
        written = self.url or ""
        url = _VARIABLE.sub(lambda found: os.environ.get(found[1], ""), written)
        parts = urlsplit(url.strip())
        in_url = "@" in parts.netloc or parts.query or _VARIABLE_IN_PATH.search(written)
        if (self.headers or in_url) and parts.scheme == "http" and not is_private(url):
            raise ValueError(
                "its headers or URL may hold a key, so give an https:// URL; "
                "http:// is allowed for loopback only"
            )
        return self


class _Config(BaseModel):
    servers: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,24}$")], McpServer] = Field(
        alias="mcpServers"
    )


def mcp_servers(setting: str | None) -> dict[str, McpServer]:
    """The setting is JSON, or the path of a JSON file."""
    if not setting:
        return {}
    try:
        if not setting.lstrip().startswith("{"):
            setting = Path(setting).expanduser().read_text(encoding="utf-8-sig")
        return _Config.model_validate_json(setting).servers
    except (OSError, UnicodeError) as error:
        why = f"give JSON, or the path of a UTF-8 JSON file ({type(error).__name__})"
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        why = ": ".join(
            filter(
                None, [".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")]
            )
        )
    raise Misconfigured(f"WHYLEDGER_RESEARCH_MCP: {why}")
