"""The preference tools in a turn, where only the PM's own words are recorded unasked."""

from strands import tool

from whyledger.agents.orchestrator import outside_text, preference_replies
from whyledger.agents.orchestrator.options import Prefer
from whyledger.agents.orchestrator.replies import quoting
from whyledger.agents.orchestrator.tools.toolbox import Toolbox, one_step
from whyledger.errors import Invalid
from whyledger.ledger.choices import Offer
from whyledger.memory.preferences.statements import GENERAL, Statement
from whyledger.memory.preferences.tools import PreferenceTools, Step
from whyledger.models.prompt_text import unquoted
from whyledger.search.quotation import is_quoted
from whyledger.search.stated import is_supported


class TurnPreferences(Toolbox, PreferenceTools):
    @one_step
    def read(self, step: Step) -> str:
        return step(self.turn.tx, self.turn.owner)

    @one_step
    def write(self, step: Step) -> str:
        step(self.turn.tx, self.turn.owner)
        return self.wrote()

    def check_said(self, words: str) -> None:
        if not is_quoted(words, self.turn.claimed.text):  # writers take it as the PM's
            raise Invalid("The notes must be words of the PM's current message.")

    @tool
    @one_step
    def remember_preference(  # type: ignore[override]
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
        said = is_supported(stated.value, quote, self.turn.claimed.text)
        if said and outside_text.allows(self.turn, stated.value):
            return self.wrote(preference_replies.remember(self.turn, action), what=stated.text)
        asked = quoting("Remember this for every project? {}", self.turn.prose(stated.text))
        return self.ask(asked, Offer("Yes, remember it", action))
