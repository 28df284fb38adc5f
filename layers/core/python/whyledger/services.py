"""The connected parts that `wiring` builds, and that routes, steps and agents are given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from whyledger.db.database import Database
from whyledger.delegation.client import Children
from whyledger.memory.backend import Backend
from whyledger.projects import connections
from whyledger.projects.encryption import Cipher, KeyFile
from whyledger.settings import Settings


@dataclass(frozen=True)
class Services:
    settings: Settings
    db: Database
    children: Children
    memory: Backend
    kms: Cipher | None = None
    """Set on AWS, and only there."""
    sandbox_url: str | None = None
    make_account: Callable[[str], None] | None = None
    """For an invited email address. A laptop has none: there, joining makes the identity."""

    @property
    def on_aws(self) -> bool:
        return self.kms is not None

    @property
    def cipher(self) -> Cipher:
        return self.kms or KeyFile(self.settings.home)

    def acting_for(self, user_id: str) -> Self:
        """These parts with the person's model in force. Call it anew for each piece of work."""
        if self.on_aws:
            return self
        with self.db.autocommit() as tx:
            own = connections.get(tx, user_id, "model")
        if own is None and self.settings is self.settings.installation:
            return self
        settings = connections.with_model(self.settings, own)
        return replace(
            self,
            settings=settings,
            children=self.children.using(own),
            memory=replace(self.memory, settings=settings),
        )
