"""Tools that hand work to the children, and read what they wrote."""

from strands import tool

from whyledger.agents.orchestrator import child_tasks, outside_text
from whyledger.agents.orchestrator.options import Draft, Revise, SearchOutside
from whyledger.agents.orchestrator.replies import Reply, offering, quoting, saying
from whyledger.agents.orchestrator.tools.toolbox import Toolbox, one_step
from whyledger.artifacts import store, versions
from whyledger.artifacts.kinds import KINDS
from whyledger.artifacts.store import ArtifactRow
from whyledger.delegation.briefs import ArtifactType
from whyledger.errors import ChildFailed, Invalid, NotFound
from whyledger.ledger import quotes
from whyledger.ledger.queue import Offer
from whyledger.models.blocks import RESULT_CHARS, Item, bounded
from whyledger.models.prompt_text import quoted
from whyledger.sources import sources


class ChildTools(Toolbox):
    @tool
    @one_step
    def research(self, question: str, plan_step: int | None = None) -> str:
        """Have the research agent answer one question, with sources.

        Args:
            question: The whole question; the agent does not see this conversation.
            plan_step: The id of the plan's step that this completes, if any.
        """
        if not question.strip():
            raise Invalid("The question is blank.")
        try:
            result, answer = child_tasks.research(self.turn, question, plan_step, by_model=True)
        except ChildFailed as error:
            self.offered(saying(f"The research failed, and nothing above rests on it. {error}"))
            raise
        self.wrote()
        if result.could_search_outside:
            action = SearchOutside(question=question, plan_step=plan_step)
            asked = quoting("Also search outside WhyLedger for this? {}", self.turn.prose(question))
            self.offered(asked + offering([Offer("Search outside", action)]))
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
            plan_step: The id of the plan's step that the draft completes, if any.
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
        if not outside_text.allows_draft(self.turn, wanted):
            return self._offer_draft(wanted)
        receipt = child_tasks.draft_if_tagged(self.turn, wanted)
        return self.wrote(receipt, what=(artifact_type, title.casefold()))

    @tool
    @one_step
    def request_revision(self, artifact_id: str, feedback: str) -> str:
        """Have a writer revise an artifact as the PM asks. The PM reviews the new version.

        Args:
            artifact_id: As shown in the context.
            feedback: What the PM wants changed, in full.
        """
        must_ask = outside_text.was_read(self.turn)
        artifact = self._artifact(artifact_id)
        action = Revise(
            artifact_id=artifact.artifact_id, version=artifact.version, instructions=feedback
        )
        if must_ask:
            words = self.turn.prose(feedback)
            asked = quoting("Revise “{}” with this feedback? {}", quotes.title(artifact), words)
            return self.ask(asked, Offer("Yes, revise it", action))
        return self.wrote(child_tasks.revise(self.turn, action))

    @tool
    @one_step
    def read_artifact(self, artifact_id: str, start: int = 0) -> str:
        """Read the current text of a document or backlog.

        Args:
            artifact_id: As shown in the context.
            start: The character to start at, to read on in a long text.
        """
        artifact = self._artifact(artifact_id)
        current = versions.current(self.turn.tx, artifact)
        if current is None:
            return "It has no text yet."
        # It may have been made from a source, or quote one.
        if sources.in_project(self.turn.tx, self.turn.access):
            self.turn.read_outside_text = True
        start = max(start, 0)
        end = start + RESULT_CHARS
        more = end if end < len(current.content) else None
        self.turn.material.add(artifact.artifact_id, current.content[start:end])
        return quoted("artifact", current.content[start:end], status=artifact.status, next=more)

    def _offer_draft(self, wanted: Draft) -> str:
        what = " ".join([*(f"#{tag}" for tag in wanted.tags), wanted.title])
        kind = KINDS[wanted.artifact_type].word
        asked = quoting("Draft this ({})? **{}**", kind, self.turn.prose(what))
        if wanted.instructions:
            asked += quoting("The writer is told: {}", self.turn.prose(wanted.instructions))
        return self.ask(asked, Offer("Yes, draft it", wanted))

    def _artifact(self, artifact_id: str) -> ArtifactRow:
        turn = self.turn
        for known in store.all_in(turn.tx, turn.access):
            if str(known.artifact_id) == artifact_id.strip().lower():
                return known
        raise NotFound("This project has no artifact with that id.")
