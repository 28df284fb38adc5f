"""HTTP to one Atlassian product. Nothing is retried here: every failure says whether it may be."""

from typing import Any
from urllib.parse import urlsplit

import httpx
from pydantic import SecretStr

from whyledger.atlassian.skills import Outcome, SiteError
from whyledger.settings import LOOPBACK_HOSTS, Settings

SANDBOX_HEADER = "x-whyledger-sandbox"
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_CODES = {403: "forbidden", 404: "not_found", 409: "version_conflict", 413: "too_large"}
_SCOPES = {
    "Jira": "read:jira-user, read:jira-work and write:jira-work",
    "Confluence": "read:confluence-user, read:space:confluence, read:page:confluence, "
    "write:page:confluence, read:comment:confluence and read:folder:confluence",
}


class Transport:
    def __init__(
        self,
        product: str,
        settings: Settings,
        api_url: str | None,
        own_token: SecretStr | None = None,
    ) -> None:
        self.product = product
        self.site = settings.atlassian_site or ""
        self.sandbox = False
        self._by_gateway = bool(api_url)
        self._token_name = f"WHYLEDGER_{product.upper() if own_token else 'ATLASSIAN'}_TOKEN"
        base = api_url or self.site
        email, token = settings.atlassian_email, own_token or settings.atlassian_token
        self._client = httpx.Client(
            base_url=base,
            auth=(email.strip(), token.get_secret_value().strip()) if email and token else None,
            headers={"Accept": "application/json", "User-Agent": "WhyLedger"},
            timeout=httpx.Timeout(30, connect=10),
            # Plain HTTP to loopback must not leave the machine through a proxy.
            trust_env=urlsplit(base).hostname not in LOOPBACK_HOSTS,
        )

    def get(self, path: str, params: dict[str, Any] | None = None) -> Any:
        return self.send("GET", path, params=params)

    def find(self, path: str, params: dict[str, Any] | None = None) -> Any:
        """Like `get`, but None for what is not there."""
        try:
            return self.get(path, params)
        except SiteError as error:
            if error.code != "not_found":
                raise
            return None

    def send(
        self, method: str, path: str, body: object = None, params: dict[str, Any] | None = None
    ) -> Any:
        """The JSON of a successful answer; anything else raises `SiteError`."""
        if not self.site:
            raise SiteError(
                "refused",
                "no_site",
                "No Atlassian site is set. Set WHYLEDGER_ATLASSIAN_SITE, _EMAIL and _TOKEN.",
            )
        in_doubt: Outcome = "resend" if method == "GET" else "unknown"
        try:
            response = self._client.request(method, path, json=body, params=params)
        except _NEVER_SENT as error:
            raise SiteError(
                "resend",
                "unreachable",
                f"{self.product} at {self._client.base_url.host} cannot be reached ({error}). "
                "Check the network and WHYLEDGER_ATLASSIAN_SITE.",
            ) from error
        except httpx.RequestError as error:
            cause = f"{self.product}'s answer was lost ({type(error).__name__})."
            raise SiteError(in_doubt, "no_answer", cause) from error
        self.sandbox = SANDBOX_HEADER in response.headers
        if not response.is_success:
            raise self._trouble(response, in_doubt)
        try:
            return response.json() if response.content else None
        except ValueError as error:
            raise self.not_understood("refused" if method == "GET" else "unknown") from error

    def not_understood(self, outcome: Outcome) -> SiteError:
        return SiteError(
            outcome,
            "not_understood",
            f"{self._client.base_url.host} did not answer as {self.product} Cloud does. Check that "
            "WHYLEDGER_ATLASSIAN_SITE is the site's address, such as https://acme.atlassian.net.",
        )

    def bad_credentials(self) -> SiteError:
        cause = (
            f"{self.product} did not accept the credentials. Check WHYLEDGER_ATLASSIAN_EMAIL and "
            f"{self._token_name}; an expired token is replaced at "
            "https://id.atlassian.com/manage-profile/security/api-tokens."
        )
        if not self._by_gateway:
            cause += f" A token with scopes also needs WHYLEDGER_{self.product.upper()}_API_URL."
        return SiteError("refused", "bad_credentials", cause)

    def _trouble(self, response: httpx.Response, in_doubt: Outcome) -> SiteError:
        status = response.status_code
        header = response.headers.get("Retry-After", "")
        wait = int(header) if header.isdecimal() else None
        if status == 429:
            return SiteError(
                "resend", "rate_limited", f"{self.product} is limiting requests.", wait
            )
        if status >= 500 or status == 408:
            return SiteError(in_doubt, "server_error", f"{self.product} failed ({status}).", wait)
        if status == 401 and "scope does not match" in response.text:
            cause = (
                f"{self._token_name} lacks a scope: {self.product} needs {_SCOPES[self.product]}."
            )
            return SiteError("refused", "bad_credentials", cause)
        if status == 401:
            return self.bad_credentials()
        if status < 400:
            return self.not_understood("refused" if in_doubt == "resend" else "unknown")
        cause = f"{self.product} refused ({status}): {_reasons(response).rstrip('.')}."
        if status == 403:
            cause += " Check the token, and that its account has permission there."
        # Someone got in between our look and our edit; the next try starts with another look.
        raced = status == 409 and response.request.method == "PUT"
        return SiteError("resend" if raced else "refused", _CODES.get(status, "refused"), cause)


def _reasons(response: httpx.Response) -> str:
    """Jira, Confluence v2 and the gateway each word an error in their own shape."""
    try:
        body = response.json()
    except ValueError:
        body = None
    match body:
        case {"errors": [*errors]}:
            reasons = [error.get("detail") or error.get("title") for error in errors]
        case {"message": message}:
            reasons = [message]
        case dict():
            by_field = [f"{field}: {why}" for field, why in body.get("errors", {}).items()]
            reasons = [*body.get("errorMessages", []), *by_field]
        case _:
            reasons = []
    return " ".join(str(reason) for reason in reasons if reason) or response.reason_phrase
