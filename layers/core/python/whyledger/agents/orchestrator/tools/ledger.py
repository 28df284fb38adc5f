"""Tools that read the ledger, save the working context, and keep the plan."""

from typing import Literal
from uuid import UUID

from strands import tool

from whyledger import references
from whyledger.actions.sessions import checkpoint
from whyledger.agents.orchestrator import staleness
from whyledger.agents.orchestrator.tools.toolbox import Toolbox, one_step
from whyledger.agents.orchestrator.why import asking
from whyledger.agents.orchestrator.why.grounds import Grounds
from whyledger.answers.session_views import context_of
from whyledger.context import contents, prompt
from whyledger.context.tuning import Tuning
from whyledger.errors import Invalid
from whyledger.ledger import decisions, journal, plans, project_ledger, working_context
from whyledger.ledger.entries import Entry, EntryType
from whyledger.limits import SUMMARY_CHARS
from whyledger.models.blocks import Item, Layout, bounded

PLAN_STEPS = 12


class LedgerTools(Toolbox):
    @tool
    @one_step
    def why(self, about: str) -> str:
        """Find decisions with their reasons and history, and passages where it was discussed.

        Args:
            about: A question, a reference such as D-7, a Jira key, or a document's title.
        """
        about = about.strip()
        if not about:
            raise Invalid("Say what to look for.")
        found = asking.here(self.turn, about, "in_full")
        asking.require_known(about, found)
        earlier = self.receipts.grounds
        grounds = Grounds(about, found, bool(earlier and earlier.is_for_a_reason))
        self.receipts.grounds = earlier if earlier and found.is_empty else grounds
        return grounds.block(self.turn)

    @tool
    @one_step
    def list_decisions(self, after: int = 0) -> str:
        """List the project's decisions and constraints in force, oldest first.

        Args:
            after: Start after this number: 40 gives D-41 onwards.
        """
        in_force = decisions.in_force(self.turn.tx, self.turn.access)
        later = [each for each in in_force if references.number_in(each.ref) > after]
        for each in later:
            self.turn.material.add(each.decision_id, each.summary, each.ref)
        items = [Item(each.kind, each.statement, "", about={"ref": each.ref}) for each in later]
        return bounded("in_force", items, "Call again with after.")

    @tool
    @one_step
    def impact_of(self, ref: str) -> str:
        """Which documents, sections, pages and issues rest on a decision.

        Args:
            ref: The decision, such as D-7.
        """
        decision = decisions.by_ref(self.turn.tx, self.turn.access, ref)
        return bounded(
            "impact", [Item("list", self.fetched(staleness.resting_on(self.turn, decision)), "")]
        )

    @tool
    @one_step
    def query_ledger(
        self,
        entry_types: list[EntryType] | None = None,
        scopes: list[str] | None = None,
        since_sequence: int | None = None,
        limit: int = journal.QUERY_LIMIT,
    ) -> str:
        """Read this session's ledger: what happened, in order, including what has since changed.

        Args:
            entry_types: Only these types.
            scopes: Only these scopes.
            since_sequence: Entries after this number. Without it, the latest.
            limit: At most 50.
        """
        entries = journal.query(
            self.turn.tx,
            self.turn.session(),
            types=entry_types or (),
            scopes=scopes or (),
            since_sequence=since_sequence,
            limit=limit,
        )
        items = list(map(_entry, entries))
        subjects = project_ledger.subjects_of(
            self.turn.tx, self.turn.access, [x.entry_id for x in entries]
        )
        for entry, item in zip(entries, items, strict=True):
            self.turn.material.add(subjects.get(entry.entry_id, entry.entry_id), item.text)
        return bounded("ledger", items, "Call again with since_sequence.")

    @tool
    @one_step
    def save_stm_snapshot(self) -> str:
        """Save the working context at a milestone. It is also saved every few turns unasked."""
        turn = self.turn
        state = working_context.save_snapshot(turn.tx, turn.user_id, turn.session_id, "A milestone")
        return f"Saved, up to entry {state.sequence_num}."

    @tool
    @one_step
    def load_stm_snapshot(self) -> str:
        """Load the working context as of now: the plan, what is in force, questions, artifacts."""
        turn = self.turn
        session = turn.session()
        context = context_of(turn.tx, session)
        in_force = prompt.working_block(Layout("text"), Tuning.load(), context, "", set(), {})
        for item in (each.item for each in in_force.placed):
            turn.material.add(UUID(item.id), item.text)
        return f"{bounded('session', contents.active_session(session, context))}\n{in_force.text}"

    @tool
    @one_step
    def promote_to_ltm(self) -> str:
        """Promote this session's decisions and constraints to long-term memory now, not later."""
        checkpoint(self.turn.tx, self.turn.session(), "Promotion was asked for")
        self.wrote(what="promotion")
        return "Promotion has started."

    @tool
    @one_step
    def set_plan(self, goal: str, steps: list[str] | None = None) -> str:
        """Set what this session is for and, in place of any earlier plan, the steps to get there.

        Args:
            goal: One sentence.
            steps: A few words each, in order. Leave them out to set only the goal.
        """
        turn, steps = self.turn, steps or []
        if len(steps) > PLAN_STEPS or not all(0 < len(x) <= SUMMARY_CHARS for x in [goal, *steps]):
            raise Invalid(f"Give a goal and at most {PLAN_STEPS} steps, each a short sentence.")
        plans.set_plan(turn.tx, turn.user_id, turn.session_id, goal, steps, turn.turn_id)
        self.wrote()
        return self._plan()

    @tool
    @one_step
    def update_step(
        self,
        step_id: int,
        status: Literal["in_progress", "completed", "skipped", "failed"],
        outcome: str | None = None,
    ) -> str:
        """Move a step of the plan on. Completing one starts the next.

        Args:
            step_id: The step's id.
            status: Its new status.
            outcome: One line on what came of it.
        """
        turn = self.turn
        plans.move_step(
            turn.tx, turn.user_id, turn.session_id, step_id, status, outcome, turn.turn_id
        )
        if status == "completed":
            turn.milestone = "A step was completed"
        self.wrote()
        return self._plan()

    def _plan(self) -> str:
        plan = journal.replay(self.turn.tx, self.turn.session()).plan
        steps = [
            Item("step", step.description, "", about={"id": step.id, "status": step.status})
            for step in (plan.steps if plan else ())
        ]
        return bounded("plan", steps) if steps else "Done."


def _entry(entry: Entry) -> Item:
    lines = [entry.summary]
    lines += [f"Reasoning: {entry.reasoning}"] if entry.reasoning else []
    lines += [f"Offered: {'; '.join(entry.raw_options.presented)}"] if entry.raw_options else []
    about = {"sequence": entry.sequence_num, "day": entry.timestamp.date(), "scope": entry.scope}
    return Item(entry.entry_type, "\n".join(lines), "", about=about)
