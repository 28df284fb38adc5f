"""Settings, read from `WHYLEDGER_*` environment variables."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import (
    Field,
    PrivateAttr,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from whyledger.errors import Misconfigured

LOOPBACK_HOSTS = frozenset({"127.0.0.1", "localhost", "::1"})


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in LOOPBACK_HOSTS


def is_private(url: str) -> bool:
    """Whether a key may be sent there: it is encrypted on the way, or stays on this machine."""
    parts = urlsplit(url)
    encrypted = parts.scheme == "https" and bool(parts.hostname)
    return encrypted or (parts.scheme == "http" and is_loopback(url))


@dataclass(frozen=True)
class OwnModel:
    """A model's server and key as a person typed them. The environment adds nothing to these."""

    base_url: str
    api_key: SecretStr | None = None


class FromEnvironment(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, frozen=True)

    @classmethod
    def load(cls) -> Self:
        """Read the environment, and name the variable that is wrong."""
        try:
            return cls()
        except ValidationError as error:
            first, prefix = error.errors(include_input=False)[0], cls.model_config["env_prefix"]
            name = "".join(f"{prefix}{str(part).upper()}: " for part in first["loc"])
            raise Misconfigured(name + first["msg"].removeprefix("Value error, ")) from None


class Settings(FromEnvironment):
    model_config = SettingsConfigDict(env_prefix="WHYLEDGER_")

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("whyledger"))
    database_url: SecretStr | None = None
    model: str = "none"
    model_timeout_seconds: float = Field(default=120, gt=0)
    model_max_tokens: int = Field(default=16_000, gt=0)
    embedder: str = "local"
    research_mcp: str | None = None
    atlassian_site: str | None = None
    atlassian_email: str | None = None
    atlassian_token: SecretStr | None = None
    confluence_token: SecretStr | None = None
    jira_api_url: str | None = None
    confluence_api_url: str | None = None

    _installation: "Settings | None" = PrivateAttr(None)
    _own_model: OwnModel | None = PrivateAttr(None)

    @property
    def has_model(self) -> bool:
        return self.model != "none"

    @property
    def own_model(self) -> OwnModel | None:
        return self._own_model

    @property
    def installation(self) -> "Settings":
        """These settings without any person's model."""
        return self._installation or self

    def with_model(self, model: str, own: OwnModel | None = None) -> "Settings":
        """For one person. Without `own`, the model is at the environment's server, with its key."""
        changed = self.installation.model_copy(update={"model": model})
        changed._installation, changed._own_model = self.installation, own
        return changed

    def as_installation(self, **changes: object) -> "Settings":
        """For another installation, whose model is the one in force here."""
        other = self.model_copy(update=changes)
        other._installation = None
        return other

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        home = home.expanduser().resolve()
        if home.exists() and not home.is_dir():
            raise ValueError(f"{home} is not a folder")
        return home

    @field_validator("model")
    @classmethod
    def _known_provider(cls, model: str) -> str:
        if not re.fullmatch(r"none|(bedrock|anthropic|openai):\S+", model):
            raise ValueError("use none, bedrock:ID, anthropic:ID or openai:ID")
        return model

    @field_validator("embedder")
    @classmethod
    def _known_embedder(cls, embedder: str) -> str:
        if not re.fullmatch(r"none|local|bedrock:\S+", embedder):
            raise ValueError("use local, bedrock:ID or none")
        return embedder

    @field_validator("atlassian_site", "jira_api_url", "confluence_api_url")
    @classmethod
    def _encrypted_unless_loopback(cls, url: str | None) -> str | None:
        if url is None:
            return None
        if not is_private(url):
            raise ValueError("give an https:// URL; http:// is allowed for loopback only")
        return url.rstrip("/").removesuffix("/wiki")

    @model_validator(mode="after")
    def _credentials_come_in_pairs(self) -> Self:
        if bool(self.atlassian_email) != bool(self.atlassian_token):
            raise ValueError("set WHYLEDGER_ATLASSIAN_EMAIL and WHYLEDGER_ATLASSIAN_TOKEN together")
        return self
