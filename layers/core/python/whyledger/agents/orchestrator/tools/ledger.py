"""Tools that read the session's ledger, save the working context, and keep the plan."""

from typing import Literal
from uuid import UUID

from strands import tool

from whyledger import moments
from whyledger.actions.sessions import checkpoint
from whyledger.agents.orchestrator.tools.toolbox import Toolbox, one_step
from whyledger.answers.session_views import context_of
from whyledger.context import contents, prompt
from whyledger.context.tuning import Tuning
from whyledger.errors import Invalid
from whyledger.ledger import journal, plans, project_ledger, working_context
from whyledger.ledger.entries import Entry, EntryType
from whyledger.limits import SUMMARY_CHARS
from whyledger.models.blocks import Item, Layout, bounded

PLAN_STEPS = 12


class LedgerTools(Toolbox):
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
    def set_plan(
        self,
        goal: str | None = None,
        steps: list[str] | None = None,
        step_id: int | None = None,
        status: Literal["in_progress", "completed", "skipped", "failed"] = "completed",
        outcome: str | None = None,
    ) -> str:
        """Set this session's goal and steps in place of any earlier ones, or move one step on.

        Args:
            goal: One sentence.
            steps: A few words each, in order.
            step_id: The step to move. Completing one starts the next.
            status: Its new status.
            outcome: One line on what came of it.
        """
        turn, steps = self.turn, steps or []
        if goal or step_id is None:
            texts = [goal or "", *steps]
            if len(steps) > PLAN_STEPS or not all(0 < len(x) <= SUMMARY_CHARS for x in texts):
                raise Invalid(f"Give a goal and at most {PLAN_STEPS} steps, each a short sentence.")
            plans.set_plan(turn.tx, turn.user_id, turn.session_id, texts[0], steps, turn.turn_id)
        if step_id is not None:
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
    about = {
        "sequence": entry.sequence_num,
        "day": moments.day_of(entry.timestamp),
        "scope": entry.scope,
    }
    return Item(entry.entry_type, "\n".join(lines), "", about=about)
