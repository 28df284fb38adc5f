"""Where an SDK sends its requests and with which key. No key crosses a network unencrypted."""

import os
import re
from dataclasses import dataclass
from functools import cache
from ssl import SSLContext
from typing import Any, Literal
from urllib.parse import urlsplit

from whyledger.errors import ModelFailed
from whyledger.models.failures import plain_http
from whyledger.settings import Settings, is_loopback, is_private


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    key: str | None
    is_own: bool
    """A person typed it in, so nothing in the environment may be sent there."""
    prefix: str

    @classmethod
    def of(
        cls, settings: Settings, prefix: Literal["OPENAI", "ANTHROPIC"], default_url: str
    ) -> "Endpoint":
        if own := settings.own_model:
            key = own.api_key.get_secret_value() if own.api_key else None
            return cls(own.base_url or default_url, key, True, prefix)
        base_url = os.environ.get(f"{prefix}_BASE_URL") or default_url
        return cls(base_url, os.environ.get(f"{prefix}_API_KEY") or None, False, prefix)

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def custom_headers(self) -> list[str]:
        """The names of the headers that the SDK takes from the environment."""
        lines = os.environ.get(f"{self.prefix}_CUSTOM_HEADERS", "").split("\n")
        return [line.partition(":")[0].strip() for line in lines if ":" in line]

    def headers(self, key_header: str, value: str, omit: object) -> dict[str, Any]:
        """For an SDK's `default_headers`, where they override the environment's."""
        if not self.is_own:
            return {}
        ambient = [*self.custom_headers, "OpenAI-Organization", "OpenAI-Project"]
        return {name: value if name.lower() == key_header else omit for name in ambient}

    def http_options(self, *, always_has_key: bool = False) -> dict[str, Any]:
        """For an SDK's HTTP client."""
        setting = "The address" if self.is_own else f"{self.prefix}_BASE_URL"
        if not re.match(r"https?://", self.base_url, re.IGNORECASE):
            raise ModelFailed(f"{setting} must start with http:// or https://.")
        in_url = "@" in urlsplit(self.base_url).netloc
        in_headers = not self.is_own and self.custom_headers
        has_key = any([always_has_key, self.key, in_url, in_headers])

        def check(url: str) -> None:
            if has_key and not is_private(url):
                raise ModelFailed(f"{plain_http(setting)} If the server needs no key, give none.")

        async def check_redirects(request: Any) -> None:
            check(str(request.url))

        check(self.base_url)
        return {
            "verify": _tls(),
            "trust_env": not is_loopback(self.base_url),  # a proxy is on another machine
            "event_hooks": {"request": [check_redirects]},
            "follow_redirects": not self.is_own,  # a stored key goes to its own address alone
        }


@cache
def _tls() -> SSLContext:
    """The SDKs' own default, made once: loading certificates costs more than the rest of a call."""
    from httpx2 import create_ssl_context

    return create_ssl_context()
