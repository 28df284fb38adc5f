"""Tools that hand work to the children."""

from typing import cast

from strands import tool

from whyledger.agents.orchestrator import child_tasks, outside_text, replies
from whyledger.agents.orchestrator.options import Draft, Revise, SearchOutside
from whyledger.agents.orchestrator.replies import Reply, quoting
from whyledger.agents.orchestrator.tools import documents
from whyledger.agents.orchestrator.tools.toolbox import Toolbox, Writing, one_step
from whyledger.artifacts import lifecycle
from whyledger.artifacts.kinds import KINDS
from whyledger.delegation.briefs import ArtifactType
from whyledger.errors import Invalid
from whyledger.ledger import quotes
from whyledger.ledger.choices import Offer
from whyledger.ledger.parts import phrase
from whyledger.models.blocks import Item, bounded

_LATER = "It starts when your reply ends, or once the PM confirms what code asks them."


class ChildTools(Toolbox):
    @tool
    @one_step
    def research(self, question: str, plan_step: int | None = None) -> str:
        """Have the research agent answer one question, with sources.

        Args:
            question: The whole question; the agent does not see this conversation.
            plan_step: The plan's step that this completes, if any.
        """
        if not question.strip():
            raise Invalid("The question is blank.")
        result, answer = child_tasks.research(self.turn, question, plan_step, by_model=True)
        self.wrote()
        if result.could_search_outside:
            action = SearchOutside(question=question, plan_step=plan_step)
            asked = quoting("Also search outside WhyLedger for this? {}", self.turn.prose(question))
            self.offered(replies.question(asked, Offer("Search outside", action)))
        about = {"searched_outside": result.searched_outside}
        return bounded("research", [Item("answer", self.fetched(Reply(answer)), "", about=about)])

    @tool
    @one_step
    def start_draft(
        self,
        artifact_type: ArtifactType,
        title: str,
        instructions: str | None = None,
        plan_step: int | None = None,
        tags: list[str] | None = None,
    ) -> str:
        """Have a writer draft a new document or backlog from the ledger, for the PM to review.

        Args:
            artifact_type: What to write.
            title: Its title.
            instructions: What the writer needs from this conversation that the ledger lacks.
            plan_step: The plan's step that this completes, if any.
            tags: To cover only the decisions with one of these tags. Stories take their PRD's.
        """
        wanted = Draft(
            artifact_type=artifact_type,
            title=title,
            instructions=instructions,
            plan_step=plan_step,
            tags=tags or [],
            if_exists="ask",
        )
        must_ask = not outside_text.allows_draft(self.turn, wanted)
        what = self.turn.prose(" ".join([*(f"#{tag}" for tag in wanted.tags), title]))
        kind, told = KINDS[artifact_type].word, Reply()
        if instructions:
            told = quoting("The writer is told: {}", self.turn.prose(instructions))
        self.receipts.writings[artifact_type, title.casefold()] = Writing(
            asked=quoting("Draft this ({})? **{}**", kind, what) + told,
            offer=self.tied(Offer("Yes, draft it", wanted)),
            doing=phrase("draft the {}", kind),
            afterwards=quoting("Then this is drafted ({}): **{}**", kind, what) + told,
            must_ask=must_ask,
        )
        return _LATER

    @tool
    @one_step
    def request_revision(self, artifact_id: str, feedback: str) -> str:
        """Have a writer revise an artifact as the PM asks. The PM reviews the new version.

        Args:
            artifact_id: As shown in the context.
            feedback: What the PM wants changed, in full.
        """
        must_ask = outside_text.was_read(self.turn)
        artifact = documents.named(self.turn, artifact_id)
        lifecycle.after("request_revision", artifact.stage, artifact.version)
        if not feedback.strip():
            raise Invalid("Say what to change.")
        if earlier := self.receipts.writings.get(artifact.artifact_id):
            asked_for = cast(Revise, earlier.offer.action).instructions
            feedback = asked_for if feedback in asked_for else f"{asked_for}\n\n{feedback}"
        action = Revise(
            artifact_id=artifact.artifact_id, version=artifact.version, instructions=feedback
        )
        title, words = quotes.title(artifact), self.turn.prose(feedback)
        self.receipts.writings[artifact.artifact_id] = Writing(
            asked=quoting("Revise “{}” with this feedback? {}", title, words),
            offer=self.tied(Offer("Yes, revise it", action)),
            doing=phrase("revise “{}”", quotes.title(artifact, 60)),
            afterwards=quoting("Then “{}” is revised: {}", title, words),
            must_ask=must_ask,
        )
        return _LATER
