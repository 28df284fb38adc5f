"""The site and the model that a person uses, with no secret."""

from typing import Literal

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.projects import connections
from whyledger.projects.connections import Name
from whyledger.projects.encryption import SecretLost
from whyledger.services import Services


class ConnectionView(DeferredModel):
    name: Name
    origin: Literal["user", "environment", "none"]
    site: str | None = None
    email: str | None = None
    model: str | None = None
    base_url: str | None = None
    saved: list[str] = Field([], description="The fields whose value is stored, and never shown.")
    fallback: str | None = Field(None, description="The installation's site or model.")
    editable: bool = True
    problem: str | None = Field(None, description="Why it cannot be used as it is.")


def view(services: Services, tx: Tx, user_id: str, name: Name) -> ConnectionView:
    settings, own = services.settings.installation, connections.get(tx, user_id, name)
    shown = ConnectionView(name=name, origin="none")
    if name == "atlassian":
        shown.fallback = settings.atlassian_site
        shown.site, shown.email = (own.address, own.account) if own else (shown.fallback, None)
    else:
        shown.fallback = settings.model if settings.has_model else None
        shown.model = own.account if own else shown.fallback
        shown.base_url = (own.address or None) if own else None
        shown.editable = not services.on_aws
    if own:
        shown.origin = "user"
        shown.saved = sorted(n for n, x in own.secrets.items() if services.cipher.has_key_for(x))
        if len(shown.saved) < len(own.secrets):
            shown.problem = SecretLost().detail
    elif shown.fallback:
        shown.origin = "environment"
    return shown
