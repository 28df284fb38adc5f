"""What a person types to connect a site or a model, and the connection that it makes.

A secret that is left out is kept only for the address that it was typed for.
"""

import os
import re
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field, SecretStr, StringConstraints

from whyledger.deferred import DeferredModel
from whyledger.errors import Invalid
from whyledger.projects import addresses
from whyledger.projects.connections import OwnConnection
from whyledger.projects.encryption import Cipher

PROVIDER_SERVERS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
SECRET_CHARS = 4096
"""The most that KMS encrypts."""


def _pasted(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value().strip()
    if len(text) > SECRET_CHARS or not re.fullmatch(r"[!-~]*", text):
        raise ValueError("copy it again: a token or key is one word, with no spaces or accents")
    return SecretStr(text)


Secret = Annotated[SecretStr, AfterValidator(_pasted)]
Typed = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
_KEPT = "Left out, the saved one is kept if the address is the same. Empty, there is none."


class AtlassianForm(DeferredModel):
    model_config = ConfigDict(extra="forbid")

    site: Typed = ""
    email: Typed = ""
    token: Secret | None = Field(None, description="Left out, it is kept if the site is the same.")
    confluence_token: Secret | None = Field(
        None, description=f"If `token` has Jira's scopes only. {_KEPT}"
    )


class ModelForm(DeferredModel):
    model_config = ConfigDict(extra="forbid")

    model: Typed = Field("", description="none, anthropic:ID, openai:ID or bedrock:ID.")
    base_url: Typed | None = Field(None, description="By default, the provider's own server.")
    api_key: Secret | None = Field(None, description=_KEPT)


def atlassian(
    form: AtlassianForm, user_id: str, old: OwnConnection | None, cipher: Cipher, *, on_aws: bool
) -> OwnConnection:
    site = addresses.site(form.site, cloud_only=on_aws)
    if not re.fullmatch(r"[^\s@:]+@[^\s@:]+", form.email):
        raise Invalid("Give the email address of the Atlassian account that the token belongs to.")
    new = OwnConnection(user_id=user_id, name="atlassian", address=site, account=form.email)
    new = _with_secrets(new, old, cipher, token=form.token, confluence_token=form.confluence_token)
    if "token" not in new.secrets:
        moved = "The site has changed, so type the API token again."
        needed = moved if old and old.address != site else "Give an API token."
        raise Invalid(needed, code="secret_needed")
    return new


def model(
    form: ModelForm, user_id: str, old: OwnConnection | None, cipher: Cipher
) -> OwnConnection:
    provider, _, model_id = (part.strip() for part in form.model.partition(":"))
    provider = provider.lower()
    name = f"{provider}:{model_id}" if model_id else provider
    if not re.fullmatch(r"none|(bedrock|anthropic|openai):\S+", name):
        raise Invalid(
            "Give the provider and the model's name with no spaces, as in anthropic:NAME, "
            "openai:NAME or bedrock:NAME; or none."
        )
    at_installation = OwnConnection(user_id=user_id, name="model", address="", account=name)
    if provider not in PROVIDER_SERVERS:
        if form.base_url or form.api_key:
            raise Invalid(
                "Only Anthropic and OpenAI-compatible models take an address or a key. "
                "Bedrock uses this computer's AWS sign-in."
            )
        return at_installation
    typed = addresses.model_server(form.base_url, provider) if form.base_url else None
    new = at_installation.model_copy(update={"address": typed or PROVIDER_SERVERS[provider]})
    new = _with_secrets(new, old, cipher, api_key=form.api_key)
    if new.secrets:
        addresses.require_private(new.address, "key")
        return new
    installed = _installation_server(provider)
    if form.api_key is None and installed and typed in (None, installed):
        return at_installation
    if new.address in PROVIDER_SERVERS.values():
        raise Invalid(
            "Give the API key from your account with this provider.", code="secret_needed"
        )
    return new


def _with_secrets(
    new: OwnConnection, old: OwnConnection | None, cipher: Cipher, **typed: SecretStr | None
) -> OwnConnection:
    kept = old.secrets if old and old.address == new.address else {}
    for name, secret in typed.items():
        if secret:
            new = new.with_secret(cipher, name, secret)
        elif secret is None and name in kept:
            if not cipher.has_key_for(kept[name]):
                raise Invalid(
                    "What was saved can no longer be read, so type each token or key again.",
                    code="secret_needed",
                )
            new = new.model_copy(update={"secrets": new.secrets | {name: kept[name]}})
    return new


def _installation_server(provider: str) -> str | None:
    """Where the environment's key for this provider goes, if it names a key or a server."""
    url, key = (os.environ.get(f"{provider.upper()}_{each}") for each in ("BASE_URL", "API_KEY"))
    return url.rstrip("/") if url else PROVIDER_SERVERS[provider] if key else None
