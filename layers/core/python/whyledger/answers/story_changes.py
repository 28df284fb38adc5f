"""How a story differs from an earlier version of it, and the decisions behind that."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property
from typing import TYPE_CHECKING
from uuid import UUID

from whyledger import references
from whyledger.artifacts import basis
from whyledger.artifacts.basis import DecisionState, Tie
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.errors import Invalid
from whyledger.ledger import decision_log
from whyledger.ledger.project_ledger import Step
from whyledger.publishing import change_notes, follow_ups
from whyledger.publishing.change_notes import ChangeNote
from whyledger.publishing.tickets import Follows

if TYPE_CHECKING:
    from whyledger.publishing.items import Item, Rendered


class StoryChanges:
    """Only the project's decisions and the published text go in, so nothing private does."""

    def __init__(
        self, tx: Tx, artifact: ArtifactRow, render: Callable[[Tx, ArtifactRow], Rendered]
    ) -> None:
        self._tx, self._artifact, self._render = tx, artifact, render
        self._items_of = cache(self._items)
        self._ties_of = cache(lambda version: basis.of_version(tx, artifact, version))

    def since(self, item: Item, issue: Follows, told_version: int | None = None) -> ChangeNote:
        """Since the issue's own text, or since the version that a comment told of."""
        version = told_version or issue.version
        old, sent = (
            self._items_of(x).get(item.item_id) if x else None for x in (version, issue.version)
        )
        lines = change_notes.changed_lines(old, item, sent, issue.lines)
        if old is None or version is None:
            return ChangeNote(lines, [])
        then, now = self._ties_of(version), self._ties_of(self._artifact.version)

        def own(ties: dict[UUID, Tie]) -> list[Tie]:
            is_whole = item.item_id == item.kind
            return [x for x in ties.values() if item.item_id in x.item_ids or is_whole]

        reasons = self._reasons(own(then), own(now))
        cited = bool(reasons)
        reasons = reasons or self._reasons([x for x in then.values() if not x.sections], [])
        # A story lists its decisions too, and they are not told twice.
        told = set(references.find("D", " ".join(reasons)))
        pairs = (
            ("" if was.split(" ")[0] in told else was, "" if now.split(" ")[0] in told else now)
            for was, now in lines
        )
        return ChangeNote([pair for pair in pairs if any(pair)], reasons, cited)

    def follow_up(self, item: Item, follows: Follows | None) -> Item:
        """The item as its issue has it, which is as it is unless that issue is a follow-up."""
        if follows is None:
            return item
        note = self.since(item, follows)
        return follow_ups.as_follow_up(item, follows.key, note)

    def _items(self, version: int) -> dict[str, Item]:
        try:
            earlier = self._render(self._tx, self._artifact.model_copy(update={"version": version}))
        except Invalid:  # an older release read it less strictly
            return {}
        return {item.item_id: item for item in earlier.items}

    @cached_property
    def _decisions(self) -> dict[int, DecisionState]:
        return {each.number: each for each in basis.states(self._tx, self._artifact.access)}

    def _reasons(self, then: list[Tie], now: list[Tie]) -> list[str]:
        by_id = {each.decision_id: each for each in self._decisions.values()}
        said: dict[int, str] = {}
        for tie in sorted(then, key=lambda each: by_id[each.decision_id].number):
            if tie.is_stale(old := by_id[tie.decision_id]) and old.status != "erased":
                latest = old
                while latest.status == "superseded" and latest.successor:
                    latest = self._decisions[latest.successor]
                said[latest.number] = self._change(old, latest)
        for decision_id in {x.decision_id for x in now} - {x.decision_id for x in then}:
            if (new := by_id[decision_id]).status == "active" and new.number not in said:
                said[new.number] = self._stated(new, f"{_ref(new)} applies:")
        return list(filter(None, said.values()))

    def _change(self, old: DecisionState, latest: DecisionState) -> str:
        if latest.status == "erased":
            return ""
        if latest.status != "active":
            steps = decision_log.moves(self._steps(latest))
            verb = "withdrawn" if latest.status == "retracted" else "taken back"
            return _with_reason(f"{_ref(old)} was {verb}: {old.summary}", steps[-1].reasoning)
        verb = "now says:" if latest is old else f"replaces {_ref(old)}:"
        return self._stated(latest, f"{_ref(latest)} {verb}")

    def _stated(self, decision: DecisionState, lead: str) -> str:
        reason = decision_log.wordings(self._steps(decision))[-1].reasoning
        return _with_reason(f"{lead} {decision.summary}", reason)

    def _steps(self, decision: DecisionState) -> list[Step]:
        return decision_log.steps(self._tx, self._artifact.access, decision.decision_id)


def _ref(decision: DecisionState) -> str:
    return references.ref("D", decision.number)


def _with_reason(statement: str, reason: str | None) -> str:
    return _sentence(statement) + (f" Reason: {why}" if (why := _sentence(reason or "")) else "")


def _sentence(text: str) -> str:
    """Without its HTML comments, which are private as they are in a document."""
    from whyledger.documents.markdown.comments import without_comments
    from whyledger.documents.markdown.source import Source

    line = " ".join(without_comments(Source([" ".join(text.split())], [1]), []).lines).strip()
    return line if line.endswith((".", "!", "?", "…", "。")) or not line else f"{line}."
