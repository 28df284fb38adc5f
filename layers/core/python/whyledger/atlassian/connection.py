"""A site and the credentials for it."""

from dataclasses import dataclass
from typing import Self

from pydantic import SecretStr

from whyledger.projects.connections import OwnConnection
from whyledger.projects.encryption import Cipher
from whyledger.settings import Settings


@dataclass(frozen=True)
class Connection:
    site: str | None
    email: str | None = None
    token: SecretStr | None = None
    confluence_token: SecretStr | None = None
    """Used for Confluence in place of `token`, since a token with scopes may be for one product."""
    jira_api_url: str | None = None
    confluence_api_url: str | None = None
    own: bool = False
    """Whether a person typed it in Settings, which is then where it is mended."""

    @classmethod
    def of_person(cls, own: OwnConnection, cipher: Cipher) -> Self:
        tokens = (own.secret(cipher, name) for name in ("token", "confluence_token"))
        return cls(own.address, own.account, next(tokens), next(tokens), own=True)

    @classmethod
    def of_installation(cls, settings: Settings) -> Self:
        return cls(
            settings.atlassian_site,
            settings.atlassian_email,
            settings.atlassian_token,
            settings.confluence_token,
            settings.jira_api_url,
            settings.confluence_api_url,
        )
