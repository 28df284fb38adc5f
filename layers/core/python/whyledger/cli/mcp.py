"""`whyledger mcp`."""

import os
from typing import Annotated
from urllib.parse import urlsplit

import typer

from whyledger.cli.options import UserId
from whyledger.errors import Invalid
from whyledger.local import data_folder
from whyledger.local.tokens import DEFAULT_USER, Tokens
from whyledger.settings import LOOPBACK_HOSTS, Settings


def mcp(
    user_id: UserId = DEFAULT_USER,
    url: Annotated[
        str | None,
        typer.Option(
            envvar="WHYLEDGER_URL",
            help="A deployment's address. Put your access token in WHYLEDGER_TOKEN.",
        ),
    ] = None,
) -> None:
    """Serve MCP on stdio, for a running `whyledger up` or a deployment."""
    from whyledger.mcp.relay import Relay, Target

    token = os.environ.get("WHYLEDGER_TOKEN", "").strip()
    if url:
        if not token:
            raise Invalid("With --url, put an access token from Settings in WHYLEDGER_TOKEN.")
        target = Target(_endpoint(url), token)
        Relay(lambda: target).run()
    else:
        home = Settings.load().home
        token = token or Tokens(home).issue(user_id)
        Relay(lambda: Target(_endpoint(data_folder.server_url(home)), token)).run()


def _endpoint(url: str) -> str:
    parts = urlsplit(url.strip())
    is_local = parts.scheme == "http" and parts.hostname in LOOPBACK_HOSTS
    if not (is_local or (parts.scheme == "https" and parts.hostname)):
        raise Invalid("--url must begin with https://, or with http:// for this machine.")
    return f"{parts.scheme}://{parts.netloc}/mcp"
