"""HTTP to one Atlassian product. Nothing is retried here: every failure says whether it may be."""

import re
from base64 import b64encode
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httpx
from pydantic import SecretStr

from whyledger.atlassian.connection import Connection
from whyledger.atlassian.skills import Outcome, SiteError
from whyledger.settings import LOOPBACK_HOSTS

SANDBOX_HEADER = "x-whyledger-sandbox"
GATEWAY = "https://api.atlassian.com"
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_CODES = {403: "forbidden", 404: "not_found", 409: "version_conflict", 413: "too_large"}
_SCOPES = {
    "Jira": "read:jira-user, read:jira-work and write:jira-work",
    "Confluence": "read:confluence-user, read:user:confluence, read:space:confluence, "
    "read:page:confluence, write:page:confluence, read:comment:confluence "
    "and read:folder:confluence",
}


@dataclass(frozen=True)
class _Names:
    """What an error calls each thing that the reader can mend."""

    site: str
    email: str
    token: str
    scoped_token: str


def _names(connection: Connection, product: str, *, has_own_token: bool) -> _Names:
    if connection.own:
        site, email = "the site address in Settings", "the email"
        shared, confluence = "the API token in Settings", "the Confluence token in Settings"
    else:
        site, email = "WHYLEDGER_ATLASSIAN_SITE", "WHYLEDGER_ATLASSIAN_EMAIL"
        shared, confluence = "WHYLEDGER_ATLASSIAN_TOKEN", "WHYLEDGER_CONFLUENCE_TOKEN"
    scoped = confluence if product == "Confluence" else shared
    return _Names(site, email, confluence if has_own_token else shared, scoped)


class Transport:
    def __init__(
        self,
        product: str,
        myself: str,
        connection: Connection,
        api_url: str | None,
        own_token: SecretStr | None = None,
    ) -> None:
        """`myself` is the path at which the product says whose the credentials are."""
        self.product = product
        self.site = connection.site or ""
        self.sandbox = False
        self._myself = myself
        self._names = _names(connection, product, has_own_token=own_token is not None)
        email, token = connection.email, own_token or connection.token
        auth = (email.strip(), token.get_secret_value().strip()) if email and token else None
        self._secrets = [b64encode(":".join(auth).encode()).decode(), auth[1]] if auth else []
        self._api_url = api_url if auth else api_url or self.site
        self._host = urlsplit(api_url or self.site).hostname
        self._client = httpx.Client(
            auth=auth,
            headers={"Accept": "application/json", "User-Agent": "WhyLedger"},
            timeout=httpx.Timeout(30, connect=10),
            # Plain HTTP to loopback must not leave the machine through a proxy.
            trust_env=self._host not in LOOPBACK_HOSTS,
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
                "No Atlassian site is connected. Connect yours in Settings, and retry.",
            )
        response = self._request(method, self._base() + path, json=body, params=params)
        if not response.is_success:
            raise self._trouble(response)
        try:
            return response.json() if response.content else None
        except ValueError as error:
            raise self.not_understood("refused" if method == "GET" else "unknown") from error

    def not_understood(self, outcome: Outcome) -> SiteError:
        return SiteError(
            outcome,
            "not_understood",
            f"{self._host} did not answer as {self.product} Cloud does. Check that "
            f"{self._names.site} is your site's, such as https://acme.atlassian.net.",
        )

    def bad_credentials(self) -> SiteError:
        cause = (
            f"{self.product} did not accept the credentials. Check {self._names.email} and "
            f"{self._names.token}; an expired token is replaced at "
            "https://id.atlassian.com/manage-profile/security/api-tokens."
        )
        return SiteError("refused", "bad_credentials", cause)

    def _base(self) -> str:
        """The site, or Atlassian's gateway for a token with scopes, which works only there.

        It is settled before the first call, because the site may answer such a token as it would
        a visitor, and a search that finds nothing leads to a second page or issue.
        """
        if self._api_url is None:
            if self._knows_us(self.site):
                self._api_url = self.site
            elif (gateway := self._gateway()) and self._knows_us(gateway):
                self._api_url = gateway
        return self._api_url or self.site

    def _knows_us(self, base: str) -> bool:
        answer = self._look(base + self._myself)
        if answer.status_code in (401, 403):
            return _lacks_a_scope(answer)
        return not answer.is_success or bool(_field(answer, "accountId"))

    def _gateway(self) -> str | None:
        cloud_id = _field(self._look(f"{self.site}/_edge/tenant_info", auth=None), "cloudId")
        if not re.fullmatch(r"[\w-]+", cloud_id, re.ASCII):
            return None
        # The credentials for a site on this machine never leave it.
        gateway = self.site if self._host in LOOPBACK_HOSTS else GATEWAY
        return f"{gateway}/ex/{self.product.lower()}/{cloud_id}"

    def _look(self, url: str, **options: Any) -> httpx.Response:
        """An answer that asking again would not change."""
        answer = self._request("GET", url, **options)
        if answer.is_server_error or answer.status_code in (408, 429):
            raise self._trouble(answer)
        return answer

    def _request(self, method: str, url: str, **options: Any) -> httpx.Response:
        try:
            response = self._client.request(method, url, **options)
        except _NEVER_SENT as error:
            raise SiteError(
                "resend",
                "unreachable",
                f"{self.product} at {urlsplit(url).hostname} cannot be reached ({error}). "
                f"Check the network and {self._names.site}.",
            ) from error
        except httpx.RequestError as error:
            cause = f"{self.product}'s answer was lost ({type(error).__name__})."
            raise SiteError(_in_doubt(method), "no_answer", cause) from error
        self.sandbox = SANDBOX_HEADER in response.headers
        return response

    def _trouble(self, response: httpx.Response) -> SiteError:
        status, in_doubt = response.status_code, _in_doubt(response.request.method)
        header = response.headers.get("Retry-After", "")
        wait = int(header) if header.isdecimal() else None
        if status == 429:
            return SiteError(
                "resend", "rate_limited", f"{self.product} is limiting requests.", wait
            )
        if status >= 500 or status == 408:
            return SiteError(in_doubt, "server_error", f"{self.product} failed ({status}).", wait)
        if _lacks_a_scope(response):
            cause = (
                f"The token lacks a scope: {self.product} needs {_SCOPES[self.product]}. "
                f"Make a new one with these, and give it as {self._names.scoped_token}."
            )
            return SiteError("refused", "bad_credentials", cause)
        if status == 401:
            return self.bad_credentials()
        if status < 400:
            return self.not_understood("refused" if in_doubt == "resend" else "unknown")
        cause = f"{self.product} refused ({status}): {_reasons(response).rstrip('.')}."
        for secret in self._secrets:  # a proxy's error may quote the request's headers
            cause = re.sub(rf"(?<![\w-]){re.escape(secret)}(?![\w-])", "[hidden]", cause)
        if status == 403:
            cause += " Check the token, and that its account has permission there."
        # Someone got in between our look and our edit; the next try starts with another look.
        raced = status == 409 and response.request.method == "PUT"
        return SiteError("resend" if raced else "refused", _CODES.get(status, "refused"), cause)


def _in_doubt(method: str) -> Outcome:
    return "resend" if method == "GET" else "unknown"


def _lacks_a_scope(response: httpx.Response) -> bool:
    return response.status_code == 401 and "scope does not match" in response.text


def _field(response: httpx.Response, name: str) -> str:
    try:
        return str(response.json()[name] or "")
    except (ValueError, LookupError, TypeError):
        return ""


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
