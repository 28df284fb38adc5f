"""Tools for the PM's preferences and feedback, and for notes between a session's agents."""

from strands import tool

from whyledger.agents.orchestrator import preference_replies
from whyledger.agents.orchestrator.options import Prefer
from whyledger.agents.orchestrator.quotation import is_quoted, is_supported
from whyledger.agents.orchestrator.replies import quoting
from whyledger.agents.orchestrator.tools.ledger import bounded
from whyledger.agents.orchestrator.tools.toolbox import Toolbox, one_step
from whyledger.context.blocks import Item
from whyledger.errors import Invalid
from whyledger.ledger.queue import Offer
from whyledger.memory.preferences import feedback, sharing, store
from whyledger.memory.preferences.feedback import Rating
from whyledger.memory.preferences.statements import GENERAL, Statement
from whyledger.models.prompt_text import unquoted


class PreferenceTools(Toolbox):
    @tool
    @one_step
    def remember_preference(
        self, category: str, preference: str, value: str, quote: str | None = None
    ) -> str:
        """Remember how the PM likes to work, for every project. The newer replaces the older.

        Args:
            category: What it is about, such as stories, documents or communication.
            preference: A short name, such as "criteria format". Reuse a name to replace it.
            value: What they prefer, in their words.
            quote: The exact words of the current message that state it.
        """
        stated = Statement(
            category=category or GENERAL, preference=preference or None, value=unquoted(value)
        )
        action = Prefer(**stated.model_dump())
        if is_supported(stated.value, quote, self.turn.claimed.text):
            return self.wrote(preference_replies.remember(self.turn, action), what=stated.text)
        asked = quoting("Remember this for every project? {}", stated.text)
        return self.ask(asked, Offer("Yes, remember it", action))

    @tool
    @one_step
    def recall_preferences(self, query: str = "", category: str | None = None) -> str:
        """Look up the PM's preferences, beyond those in the context.

        Args:
            query: Words to look for. Leave it out to list them all.
            category: Only this category.
        """
        found = store.recall_preferences(self.turn.tx, self.turn.owner, query, category)
        items = [Item("preference", x.text, "", about={"category": x.category}) for x in found]
        return bounded("preferences", items, "Narrow the query.")

    @tool
    @one_step
    def log_feedback(
        self, entity_type: str, entity_id: str, rating: Rating, notes: str | None = None
    ) -> str:
        """Record what the PM's current message says of a draft or a recommendation.

        Args:
            entity_type: What kind of thing it is, such as prd or recommendation.
            entity_id: Its id or name.
            rating: positive, neutral or negative, or a number from 1 to 5.
            notes: What they said about it, word for word.
        """
        if notes and not is_quoted(notes, self.turn.claimed.text):  # writers take it as the PM's
            raise Invalid("The notes must be words of the PM's current message.")
        feedback.log_feedback(self.turn.tx, self.turn.owner, entity_type, entity_id, rating, notes)
        return self.wrote()


class SharingTools(Toolbox):
    @tool
    @one_step
    def store_context(self, key: str, value: str) -> str:
        """Leave a note for the writers and the researcher in this session, such as an agreed term.

        Args:
            key: A short name for the note. Using it again replaces the note.
            value: The note.
        """
        sharing.store_context(self.turn.tx, self.turn.owner, key, value)
        return self.wrote()

    @tool
    @one_step
    def search_memory(self, query: str = "") -> str:
        """Search the notes that agents left in this session. For all else use memory_query.

        Args:
            query: Words to look for. Leave it out for the latest notes.
        """
        found = sharing.search_memory(self.turn.tx, self.turn.owner, query)
        items = [Item("note", each.text, "", about={"by": each.agent}) for each in found]
        return bounded("shared_context", items, "Narrow the query.")
