"""Which decisions a new version rests on, given its text and the version before it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from uuid import UUID

from whyledger import references
from whyledger.artifacts import untied
from whyledger.artifacts.basis import DecisionState, Tie
from whyledger.artifacts.seen import Seen
from whyledger.artifacts.versions import Untied
from whyledger.delegation.briefs import ArtifactType
from whyledger.documents import dropped_lines
from whyledger.documents.outline import Place
from whyledger.documents.restatements import restated, terms


@dataclass(frozen=True)
class EarlierVersion:
    """The version that a text follows, or restores."""

    ties: Mapping[UUID, Tie] = field(default_factory=dict)
    untied: Sequence[Untied] = ()
    lines: frozenset[str] = frozenset()
    summaries: Mapping[UUID, str] = field(default_factory=dict)
    """The wording that it has of each decision that has since been amended."""

    def has(self, place: Place) -> bool:
        return self.lines.issuperset(place.source)


@dataclass(frozen=True)
class WriterRun:
    """What a writer was told."""

    decisions: Mapping[UUID, DecisionState]
    was_refresh: bool
    """The PM asked for it in answer to the changed decisions, or the text is new."""
    outdated: Mapping[UUID, tuple[int, str]] = field(default_factory=dict)
    """What a new draft's sources still say of changed decisions: a version and its summary."""
    seen: Seen = field(default_factory=Seen)


@dataclass(frozen=True)
class Mention:
    number: int
    place: Place
    is_citation: bool = True


@dataclass(frozen=True)
class Ties:
    """A person's edit answers a change only once no text rests on the old decision."""

    places: Sequence[Place]
    marked: frozenset[int]
    """The decisions that a `[Changed: …]` mark names. The mark then stands for the change."""
    decisions: Mapping[int, DecisionState]
    earlier: EarlierVersion
    writer: WriterRun | None
    project: str
    other_projects: Sequence[str]
    kind: ArtifactType = "general"

    def untied(self) -> list[Untied]:
        foreign = (x for x in self._references if x in self._foreign)
        pairs = dict.fromkeys((references.ref("D", x.number), x.place.markdown) for x in foreign)
        return [Untied(ref=ref, text=text) for ref, text in pairs]

    def all(self) -> list[Tie]:
        if self.kind == "status_update":
            return []  # it tells how things stood on its day
        located: defaultdict[int, list[Mention]] = defaultdict(list)
        for mention in self._standing():
            located[mention.number].append(mention)
        return [
            self._tie(decision, located[number])
            for number, decision in self.decisions.items()
            if located[number] or self._is_unplaced_change(decision) or self._is_assumed(decision)
        ]

    @cached_property
    def _references(self) -> list[Mention]:
        named = (Mention(number, place) for place in self.places for number in place.cited)
        return [each for each in named if not self._is_history(each)]

    @cached_property
    def _foreign(self) -> set[Mention]:
        was_untied = {(references.number_in(x.ref), x.text) for x in self.earlier.untied}
        new = {n: d.summary for n, d in self.decisions.items() if not self._was_cited(d)}
        described = set() if self.writer else untied.described_otherwise(self.places, new)

        def is_foreign(number: int, place: Place) -> bool:
            if number not in self.decisions or (number, place.markdown) in was_untied:
                return True
            if self.writer or self.earlier.has(place):
                return False
            own = f"{self.project} {self.decisions[number].summary}"
            is_named = untied.named_otherwise(place, number, own, self.other_projects)
            return is_named or number in described

        return {each for each in self._references if is_foreign(each.number, each.place)}

    @cached_property
    def _restated(self) -> list[tuple[Place, int, bool]]:
        """Each place with a decision that it restates, and whether in the earlier wording."""
        if self.kind == "decision_log":
            return []  # code cites each of them, and there may be thousands
        summaries: dict[tuple[int, bool], str] = {}
        for number, decision in self.decisions.items():
            is_old = decision.decision_id in self.earlier.ties or (
                decision.status == "superseded" and not self.earlier.lines
            )
            if self._was_in_force(decision) or (is_old and not self.writer):
                summaries[number, False] = decision.summary
            outdated = self.writer and self.writer.outdated.get(decision.decision_id)
            if (
                wording := outdated[1]
                if outdated
                else self.earlier.summaries.get(decision.decision_id)
            ):
                summaries[number, True] = wording
        found = restated(((place, place.text) for place in self.places), summaries)
        return [(place, *key) for place, keys in found.items() for key in keys]

    def _standing(self) -> Iterator[Mention]:
        """The mentions that are not history: a replaced decision beside its successor is."""
        mentions = [each for each in self._references if each not in self._foreign]
        echoes = (Mention(n, at, False) for at, n, _ in self._restated if not at.in_appendix)
        mentions += [each for each in echoes if not self._is_history(each)]
        in_section: defaultdict[tuple[str | None, str], set[int]] = defaultdict(set)
        for mention in mentions:
            in_section[mention.place.item_id, mention.place.section].add(mention.number)
        for mention in mentions:
            decision, place = self.decisions[mention.number], mention.place
            if decision.status != "active" and mention.number in self.marked:
                continue
            is_unanswered = not self.writer and self._is_open(decision)
            beside = place.cited if is_unanswered else in_section[place.item_id, place.section]
            if not any(later in beside for later in self._successors(decision)):
                yield mention

    def _is_history(self, mention: Mention) -> bool:
        """A decision that is shown as retracted or deferred, or in a log as past."""
        decision, text = self.decisions.get(mention.number), mention.place.text
        if decision is None:
            return False
        if self.kind == "decision_log":
            if self.writer:
                return mention.number not in self.writer.seen.in_force
            return decision.status != "active" and decision.decision_id not in self.earlier.ties
        return bool(dropped_lines.ref_of(text)) or (
            decision.status == "retracted" and dropped_lines.says_dropped(text, decision.summary)
        )

    def _was_in_force(self, decision: DecisionState) -> bool:
        """Now, or when the writer began."""
        told = self.writer.decisions.get(decision.decision_id) if self.writer else None
        return any(each and each.status == "active" for each in (decision, told))

    def _successors(self, decision: DecisionState) -> Iterator[int]:
        while decision.successor is not None:
            yield decision.successor
            decision = self.decisions[decision.successor]

    def _was_cited(self, decision: DecisionState) -> bool:
        tie = self.earlier.ties.get(decision.decision_id)
        ref = references.ref("D", decision.number)
        return bool(tie and tie.cited) and all(each.ref != ref for each in self.earlier.untied)

    def _is_open(self, decision: DecisionState) -> bool:
        """Whether it has changed since the earlier version, and the PM has yet to answer that."""
        tie = self.earlier.ties.get(decision.decision_id)
        return tie is not None and tie.is_stale(decision)

    def _is_unplaced_change(self, decision: DecisionState) -> bool:
        """No edit can show that it answers a change that was never found in the text."""
        return (
            self._is_open(decision)
            and not self.earlier.ties[decision.decision_id].sections
            and not (self.writer and self.writer.was_refresh)
        )

    def _is_assumed(self, decision: DecisionState) -> bool:
        """A text that holds no reference at all rests on all that was in force."""
        if self._references or self.kind == "decision_log":
            return False
        told = self.writer.decisions.get(decision.decision_id) if self.writer else decision
        return told is not None and told.status == "active"

    def _tie(self, decision: DecisionState, mentions: Sequence[Mention]) -> Tie:
        old = self.earlier.ties.get(decision.decision_id)
        tie = old.model_copy() if old else Tie.to(decision)
        if self.writer and not self._is_unplaced_change(decision):
            told = self.writer.decisions.get(decision.decision_id, decision)
            tie.decision_version, tie.summary_version = told.version, told.summary_version
            outdated = self.writer.outdated.get(decision.decision_id)
            if (
                outdated
                and decision.number not in self.marked
                and not self._has_new_wording(decision, outdated[1], mentions)
            ):
                tie.summary_version, tie.acknowledged = outdated[0], None
        elif (
            tie.sections
            and (wording := self.earlier.summaries.get(decision.decision_id))
            and self._has_new_wording(decision, wording, mentions)
        ):
            tie.decision_version, tie.summary_version = decision.version, decision.summary_version
        tie.flagged &= tie.is_stale(decision)
        in_body = {x.place.item_id for x in mentions if not x.place.in_appendix}
        # The closing list repeats every citation, so it names a place only if nothing else does.
        named = [
            x.place for x in mentions if not x.place.in_appendix or x.place.item_id not in in_body
        ]
        tie.cited = bool(self._references and mentions)
        tie.sections = list(dict.fromkeys(place.section for place in named))
        tie.item_ids = list(dict.fromkeys(place.item_id for place in named if place.item_id))
        listed = (x.place.item_id for x in mentions if x.place.in_appendix and x.place.item_id)
        tie.listed_in = sorted({*tie.listed_in, *listed})
        citing = {x.place.item_id for x in mentions if x.is_citation and x.place.item_id}
        is_new = decision.status == "active"
        tie.explained_in = sorted(
            item for item in citing - {"page", *tie.listed_in} if is_new or item in tie.explained_in
        )
        return tie

    def _has_new_wording(
        self, decision: DecisionState, old_summary: str, mentions: Sequence[Mention]
    ) -> bool:
        """Whether an amendment has been put in at every place that rests on the decision."""
        restating = {(at, is_old) for at, n, is_old in self._restated if n == decision.number}
        new_words = terms(decision.summary).words - terms(old_summary).words

        def is_current(place: Place) -> bool:
            says_it = (place, False) in restating or bool(new_words & terms(place.text).words)
            return says_it and (place, True) not in restating

        places = [each.place for each in mentions]
        is_edited = any(not (at.in_appendix or self.earlier.has(at)) for at in places)
        return is_edited and all(map(is_current, places))
