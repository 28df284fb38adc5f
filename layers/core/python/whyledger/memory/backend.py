"""What every user's memory shares in one process."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel

from whyledger.db.database import Database
from whyledger.errors import ModelFailed, Unavailable
from whyledger.ledger import usage
from whyledger.memory.engines import breaker
from whyledger.memory.items import Place
from whyledger.memory.tuning import Tuning
from whyledger.models.embedders import embedder_for
from whyledger.projects import connections
from whyledger.search.index import SearchIndex
from whyledger.settings import Settings

Shape = TypeVar("Shape", bound=BaseModel)
Checked = TypeVar("Checked")

_PROMPTS = Path(__file__).parent / "engines" / "prompts"


@dataclass(frozen=True)
class Backend:
    db: Database
    index: SearchIndex
    settings: Settings
    tuning: Tuning = field(default_factory=Tuning.load)

    @classmethod
    def open(cls, db: Database, settings: Settings) -> Self:
        return cls(db, SearchIndex(db, embedder_for(settings)), settings)

    @property
    def has_model(self) -> bool:
        return self.settings.has_model

    def acting_for(self, user_id: str | None) -> Self:
        """With this person's model in force. For nobody, with no model."""
        if user_id is None:
            return replace(self, settings=self.settings.with_model("none"))
        with self.db.autocommit() as tx:
            own = connections.get(tx, user_id, "model")
        return replace(self, settings=connections.with_model(self.settings, own))

    def counted(self, purpose: usage.Purpose, place: Place) -> AbstractContextManager[None]:
        """Store the tokens used inside as this place's."""
        return usage.recorded(
            self.db, purpose, place.project_id, place.private_to, place.session_id
        )

    def ask(
        self,
        place: Place,
        prompt: str,
        material: str,
        shape: type[Shape],
        check: Callable[[Shape], Checked],
    ) -> Checked:
        """Put the named prompt to the model, behind the place's circuit breaker.

        `check` keeps what is sound in the answer, and raises `ModelFailed` if it is nonsense.
        """
        from whyledger.models.runner import ask_for

        with self.db.autocommit() as tx:
            if breaker.is_open(tx, place):
                raise Unavailable(
                    "The model has failed several times running; try again in a moment.",
                    code="model_resting",
                )
        instructions = (_PROMPTS / f"{prompt}.md").read_text("utf-8")
        try:
            with self.counted("memory", place):
                answer = check(ask_for(self.settings, instructions, material, shape))
        except ModelFailed:
            with self.db.transaction() as tx:
                breaker.record_failure(tx, self.tuning, place)
            raise
        with self.db.autocommit() as tx:
            breaker.reset(tx, place)
        return answer
