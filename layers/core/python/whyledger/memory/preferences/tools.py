"""Preferences and shared context as Strands tools. No tool takes an owner from the model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from strands import tool
from strands.types.tools import AgentTool

from whyledger.db.database import Database, Tx
from whyledger.memory.preferences import feedback, sharing, store
from whyledger.memory.preferences.feedback import Rating
from whyledger.memory.preferences.owner import Owner
from whyledger.models.prompt_text import block, quoted


def preference_tools(
    db: Database,
    user_id: str | None = None,
    session_id: UUID | str | None = None,
    agent: str = "agent",
) -> list[AgentTool]:
    """The owner is the user, else the session id, else `WORKFLOW_ID`."""
    bound = _Tools(db, user_id, session_id, agent)
    with bound.acting():  # so that a missing owner is the programmer's error, not the model's
        members = vars(_Tools).items()
        return [getattr(bound, name) for name, each in members if isinstance(each, AgentTool)]


@dataclass
class _Tools:
    db: Database
    user_id: str | None
    session_id: UUID | str | None
    agent: str

    @contextmanager
    def acting(self) -> Iterator[tuple[Tx, Owner]]:
        with self.db.transaction() as tx:
            yield tx, Owner.resolve(tx, self.user_id, self.session_id, self.agent)

    @tool
    def remember_preference(self, category: str, preference: str, value: str) -> str:
        """Remember how the user likes to work, for later sessions. The newer replaces the older.

        Args:
            category: What it is about, such as stories, documents or communication.
            preference: A short name, such as "criteria format". Reuse a name to replace it.
            value: What the user prefers.
        """
        with self.acting() as (tx, owner):
            done = store.remember_preference(tx, owner, category, preference, value)
        return "\n".join(["Remembered.", *(quoted("replaced", x.text) for x in done.replaced)])

    @tool
    def recall_preferences(self, query: str = "", category: str | None = None) -> str:
        """Look up the user's preferences.

        Args:
            query: Words to look for. Leave it out to list them all.
            category: Only this category.
        """
        with self.acting() as (tx, owner):
            found = store.recall_preferences(tx, owner, query, category)
        shown = (
            quoted("preference", x.value, category=x.category, name=x.preference) for x in found
        )
        return block("preferences", *shown) or "No preference matches."

    @tool
    def log_feedback(
        self, entity_type: str, entity_id: str, rating: Rating, notes: str | None = None
    ) -> str:
        """Record what the user thought of something, for later sessions.

        Args:
            entity_type: What kind of thing it is, such as prd or recommendation.
            entity_id: Its id or name.
            rating: positive, neutral or negative, or a number from 1 to 5.
            notes: What they said about it.
        """
        with self.acting() as (tx, owner):
            feedback.log_feedback(tx, owner, entity_type, entity_id, rating, notes)
        return "Logged."

    @tool
    def recall_feedback(self, entity_type: str | None = None) -> str:
        """Look up the user's latest feedback.

        Args:
            entity_type: Only feedback on this kind of thing.
        """
        with self.acting() as (tx, owner):
            found = feedback.recall_feedback(tx, owner, entity_type)
        shown = (quoted("rating", each.text, of=each.entity_id) for each in found)
        return block("feedback", *shown) or "No feedback is logged."

    @tool
    def store_context(self, key: str, value: str) -> str:
        """Leave a note for the other agents in this session.

        Args:
            key: A short name for the note. Using it again replaces the note.
            value: The note.
        """
        with self.acting() as (tx, owner):
            sharing.store_context(tx, owner, key, value)
        return "Stored."

    @tool
    def search_memory(self, query: str = "") -> str:
        """Search the notes that agents left in this session.

        Args:
            query: Words to look for. Leave it out for the latest notes.
        """
        with self.acting() as (tx, owner):
            found = sharing.search_memory(tx, owner, query)
        shown = (quoted("note", each.value, key=each.key, by=each.agent) for each in found)
        return block("shared_context", *shown) or "No note matches."
