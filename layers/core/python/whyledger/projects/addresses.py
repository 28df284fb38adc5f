"""Addresses as people paste them, brought to the one form that a secret is bound to."""

import re
from urllib.parse import urlsplit

from whyledger.errors import Invalid
from whyledger.settings import LOOPBACK_HOSTS, is_private

_CLOUD_SITE = re.compile(r"https://[a-z0-9][a-z0-9-]*\.(atlassian\.net|jira\.com)")
_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)+|[0-9a-f]*:[0-9a-f:]+")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_SITE = "your site's address, such as https://acme.atlassian.net"
_SERVER = "the server's address, such as http://localhost:11434/v1"


def site(typed: str, *, cloud_only: bool) -> str:
    """The address of any page or issue of the site will do."""
    origin, _ = _split(typed, _SITE)
    if origin.endswith((".atlassian.com", "//atlassian.com")):
        raise Invalid(f"That is Atlassian's own address. Give {_SITE}.", code="invalid_address")
    if cloud_only and not _CLOUD_SITE.fullmatch(origin):
        raise Invalid(
            f"Only Atlassian Cloud sites can be connected here. Give {_SITE}.",
            code="invalid_address",
        )
    require_private(origin, "token")
    return origin


def model_server(typed: str, provider: str) -> str:
    """The address of the server's chat endpoint will do."""
    origin, path = _split(typed, _SERVER)
    if "?" in typed:  # some services put a key there, and an address is stored unencrypted
        raise Invalid(f"Give {_SERVER}, with no ? part.", code="invalid_address")
    ending = r"(/v1(/messages)?)?/*$" if provider == "anthropic" else r"(/chat/completions)?/*$"
    return origin + re.sub(ending, "", path, count=1)


def require_private(address: str, secret: str) -> None:
    if not is_private(address):
        raise Invalid(
            f"Over http://, your {secret} would cross the network unencrypted. Use https://; "
            "http:// works only for this computer.",
            code="invalid_address",
        )


def _split(typed: str, wanted: str) -> tuple[str, str]:
    """The origin and the path. No error quotes what was typed, which may be a misplaced secret."""
    text, wrong = typed.strip(), Invalid(f"Give {wanted}.", code="invalid_address")
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host, port = (parts.hostname or "").rstrip("."), parts.port
    except ValueError:
        raise wrong from None
    scheme = parts.scheme or ("http" if host in LOOPBACK_HOSTS else "https")
    # A lone word is more often a site's or a model's name than a machine's.
    named = (
        host in LOOPBACK_HOSTS
        or _HOST.fullmatch(host)
        or (port and re.fullmatch(r"[a-z0-9_-]+", host))
    )
    if scheme not in _DEFAULT_PORTS or not named or re.search(r"[\s\\]", text):
        raise wrong
    if "@" in parts.netloc:
        raise Invalid(f"Give {wanted}, with no name or password in it.", code="invalid_address")
    host = f"[{host}]" if ":" in host else host
    shown_port = "" if port in (None, _DEFAULT_PORTS[scheme]) else f":{port}"
    return f"{scheme}://{host}{shown_port}", parts.path
