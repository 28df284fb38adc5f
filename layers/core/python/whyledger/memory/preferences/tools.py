"""Preferences and shared context as Strands tools. No tool takes an owner from the model."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from strands import tool
from strands.types.tools import AgentTool

from whyledger.db.database import Database, Tx
from whyledger.memory.preferences import feedback, sharing, store
from whyledger.memory.preferences.feedback import Rating
from whyledger.memory.preferences.owner import Owner
from whyledger.models.blocks import Item, bounded
from whyledger.models.prompt_text import quoted

Step = Callable[[Tx, Owner], str]
SHARING = ("store_context", "search_memory")
PREFERENCES = ("remember_preference", "recall_preferences", "log_feedback")
_NARROW = "Narrow the query."


def preference_tools(
    db: Database,
    user_id: str | None = None,
    session_id: UUID | str | None = None,
    agent: str = "agent",
) -> list[AgentTool]:
    """The owner is the user, else the session id, else `WORKFLOW_ID`."""
    tools = _InDatabase(db, user_id, session_id, agent)
    tools.read(lambda *_: "")  # so that a missing owner is the programmer's error, not the model's
    return tools.named(*PREFERENCES, "recall_feedback", *SHARING)


class PreferenceTools(ABC):
    """The tools. A subclass says in which transaction, and for whom, they run."""

    @abstractmethod
    def read(self, step: Step) -> Any: ...

    def write(self, step: Step) -> Any:
        return self.read(step)

    def check_said(self, words: str) -> None:  # noqa: B027
        """Refuse words that are not the user's, where their message is known."""

    def named(self, *names: str) -> list[AgentTool]:
        return [getattr(self, name) for name in names]

    @tool
    def remember_preference(self, category: str, preference: str, value: str) -> Any:
        """Remember how the user likes to work, for later sessions. The newer replaces the older.

        Args:
            category: What it is about, such as stories, documents or communication.
            preference: A short name, such as "criteria format". Reuse a name to replace it.
            value: What the user prefers.
        """

        def step(tx: Tx, owner: Owner) -> str:
            done = store.remember_preference(tx, owner, category, preference, value)
            return "\n".join(["Remembered.", *(quoted("replaced", x.text) for x in done.replaced)])

        return self.write(step)

    @tool
    def recall_preferences(self, query: str = "", category: str | None = None) -> Any:
        """Look up the user's preferences.

        Args:
            query: Words to look for. Leave it out to list them all.
            category: Only this category.
        """

        def step(tx: Tx, owner: Owner) -> str:
            items = [
                Item(
                    "preference", x.value, "", about={"category": x.category, "name": x.preference}
                )
                for x in store.recall_preferences(tx, owner, query, category)
            ]
            return bounded("preferences", items, _NARROW, "No preference matches.")

        return self.read(step)

    @tool
    def log_feedback(
        self, entity_type: str, entity_id: str, rating: Rating, notes: str | None = None
    ) -> Any:
        """Record what the user thought of something, for later sessions.

        Args:
            entity_type: What kind of thing it is, such as prd or recommendation.
            entity_id: Its id or name.
            rating: positive, neutral or negative, or a number from 1 to 5.
            notes: What they said about it, word for word.
        """

        def step(tx: Tx, owner: Owner) -> str:
            if notes:
                self.check_said(notes)
            feedback.log_feedback(tx, owner, entity_type, entity_id, rating, notes)
            return "Logged."

        return self.write(step)

    @tool
    def recall_feedback(self, entity_type: str | None = None) -> Any:
        """Look up the user's latest feedback.

        Args:
            entity_type: Only feedback on this kind of thing.
        """

        def step(tx: Tx, owner: Owner) -> str:
            found = feedback.recall_feedback(tx, owner, entity_type)
            items = [Item("rating", x.text, "", about={"of": x.entity_id}) for x in found]
            return bounded("feedback", items, "Give an entity_type.", "No feedback is logged.")

        return self.read(step)

    @tool
    def store_context(self, key: str, value: str) -> Any:
        """Leave a note for the other agents in this session.

        Args:
            key: A short name for the note. Using it again replaces the note.
            value: The note.
        """

        def step(tx: Tx, owner: Owner) -> str:
            sharing.store_context(tx, owner, key, value)
            return "Stored."

        return self.write(step)

    @tool
    def search_memory(self, query: str = "") -> Any:
        """Search the notes that agents left in this session.

        Args:
            query: Words to look for. Leave it out for the latest notes.
        """

        def step(tx: Tx, owner: Owner) -> str:
            found = sharing.search_memory(tx, owner, query)
            items = [Item("note", x.value, "", about={"key": x.key, "by": x.agent}) for x in found]
            return bounded("shared_context", items, _NARROW, "No note matches.")

        return self.read(step)


@dataclass
class _InDatabase(PreferenceTools):
    db: Database
    user_id: str | None
    session_id: UUID | str | None
    agent: str

    def read(self, step: Step) -> str:
        with self.db.transaction() as tx:
            return step(tx, Owner.resolve(tx, self.user_id, self.session_id, self.agent))
