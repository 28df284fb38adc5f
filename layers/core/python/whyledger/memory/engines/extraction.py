"""The promotion engine's model half: facts from turns, and proposed decisions from imports."""

from dataclasses import dataclass, replace
from uuid import UUID

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import ModelFailed
from whyledger.ledger import events
from whyledger.ledger.events import MemoryEvent
from whyledger.limits import Summary
from whyledger.memory import store
from whyledger.memory.backend import Backend
from whyledger.memory.engines import candidates, jobs
from whyledger.memory.engines.candidates import Candidate, Known, Passage
from whyledger.memory.engines.commits import committing
from whyledger.memory.engines.jobs import Job
from whyledger.memory.items import FactType, MemoryItem, NewFact, Share
from whyledger.memory.preferences import settings
from whyledger.memory.tiers import facts
from whyledger.models.prompt_text import block, quoted, unquoted
from whyledger.projects.access import granted, owner_access
from whyledger.search import quotation, wording
from whyledger.search.items import Scope
from whyledger.sources import sources
from whyledger.sources.inbox import Inbox
from whyledger.sources.proposal_rows import NewProposal

READING_CHARS = 24_000
_KNOWN_PER_TURN = 3


class FoundFact(DeferredModel):
    """Something worth knowing months from now."""

    text: Summary = Field(description="One statement that stands alone.")
    type: FactType = "fact"
    certainty: Share
    impact: Share
    turn: int = Field(description="The `n` of the turn that says it.")
    quote: Summary = Field(description="The words of that turn that say it, copied exactly.")
    also_turns: list[int] = Field(default=[], description="Other turns that its wording draws on.")
    repeats: str | None = Field(default=None, description="The label of a fact that says the same.")
    corrects: str | None = Field(default=None, description="The label of a fact now out of date.")


class FoundDecision(Candidate):
    turn: int = Field(description="The `n` of the turn that is quoted.")


class Extraction(DeferredModel):
    """What the turns hold."""

    facts: list[FoundFact] = Field(max_length=100)
    decisions: list[FoundDecision] = Field(default=[], max_length=50)


@dataclass(frozen=True)
class _Grounded:
    """The part of an answer whose quotations are true."""

    facts: dict[str, FoundFact]
    decisions: list[tuple[MemoryItem, NewProposal]]


def run(backend: Backend, job: Job) -> None:
    with backend.db.autocommit() as tx:
        scope = _scope(tx, job)
        read = store.by_ids(tx, backend.tuning, scope, job.item_ids)
        # Long-term memory may have been turned off while a session's turns waited.
        wanted = job.private_to and settings.get(tx, job.private_to).of("orchestrator").long_term
    stored = {x.id: x for x in read if not x.valid_until and (wanted or not x.session_id)}
    taken = _first_batch(job.item_ids[: backend.tuning.extract_turns], stored)
    turns = dict(enumerate((stored[each] for each in taken if each in stored), 1))
    known = _known_facts(backend, job, scope, list(turns.values()))
    found = _Grounded({}, [])
    if turns:
        with backend.db.autocommit() as tx:
            decided = _known_decisions(tx, job, list(turns.values()), known)
        material = _material(turns, known, decided)
        place = replace(job.place, session_id=turns[1].session_id)
        found = backend.ask(
            place, "extract", material, Extraction, lambda a: _check(a, turns, decided)
        )
    with committing(backend, job, [*turns.values(), *known.values()]) as tx:
        _store_facts(tx, backend, job, scope, found.facts, turns, known)
        if found.decisions:
            _propose(tx, job, found.decisions)
        jobs.settle(tx, job, items_done=len(taken))


def _scope(tx: Tx, job: Job) -> Scope:
    if job.private_to:
        return Scope.of(granted(tx, job.private_to, job.project_id))
    return Scope.shared(owner_access(tx, job.project_id))


def _first_batch(ids: list[UUID], stored: dict[UUID, MemoryItem]) -> list[UUID]:
    """As many turns as one call should read, and at least one."""
    chars = 0
    for count, turn_id in enumerate(ids):
        chars += len(stored[turn_id].text) if turn_id in stored else 0
        if count and chars > READING_CHARS:
            return ids[:count]
    return ids


def _known_facts(
    backend: Backend, job: Job, scope: Scope, turns: list[MemoryItem]
) -> dict[str, MemoryItem]:
    """The facts that these turns may repeat or correct, and the decisions, by label."""
    ids = {
        hit.item_id
        for turn in turns
        for hit in backend.index.search(
            scope, turn.text, kinds=["fact"], top_k=_KNOWN_PER_TURN
        ).hits
    }
    with backend.db.autocommit() as tx:
        near = store.by_ids(tx, backend.tuning, scope, ids)
    found = [fact for fact in near if fact.ref or job.place.holds(fact)]
    return {f"K{number}": fact for number, fact in enumerate(found, 1)}


def _material(
    turns: dict[int, MemoryItem], known: dict[str, MemoryItem], decided: dict[str, Known]
) -> str:
    said = (
        quoted(
            "turn",
            wording.without_recalled(turn.text),
            n=number,
            speaker=turn.speaker,
            date=f"{turn.day:%A %Y-%m-%d}" if turn.day else "unknown",
        )
        for number, turn in turns.items()
    )
    held = (quoted("fact", fact.text, label=label, type=fact.type) for label, fact in known.items())
    waiting = (x.shown("proposal", label) for label, x in decided.items() if label not in known)
    blocks = [block("known_facts", *held), block("proposed", *waiting), block("turns", *said)]
    return "\n".join(filter(None, blocks))


def _check(
    answer: Extraction, turns: dict[int, MemoryItem], decided: dict[str, Known]
) -> _Grounded:
    said = {number: wording.without_recalled(turn.text) for number, turn in turns.items()}
    sound = {
        f"N{number}": fact
        for number, fact in enumerate(answer.facts, 1)
        if quotation.is_quoted(fact.quote, said.get(fact.turn, ""))
        and not quotation.contradicts(fact.text, fact.quote)
    }
    read = {number: Passage(said[number], x.id, x.speaker) for number, x in turns.items()}
    decisions = []
    for each in (x for x in answer.decisions if x.turn in read):
        nearest = [read[number] for number in sorted(read, key=lambda n: abs(n - each.turn))]
        if proposal := candidates.checked(each, nearest[0], nearest[1:], decided):
            decisions.append((turns[each.turn], proposal))
    if (answer.facts or answer.decisions) and not (sound or decisions):
        raise ModelFailed("Nothing that the model quoted was said.", code="model_nonsense")
    return _Grounded(sound, decisions)


def _store_facts(
    tx: Tx,
    backend: Backend,
    job: Job,
    scope: Scope,
    found: dict[str, FoundFact],
    turns: dict[int, MemoryItem],
    known: dict[str, MemoryItem],
) -> None:
    ids = {label: fact.id for label, fact in known.items()}

    def labelled(label: str | None) -> MemoryItem | None:
        """Read afresh, since an earlier fact of this answer may have closed it."""
        return store.get(tx, backend.tuning, scope, ids[label]) if label in ids else None

    learned = []
    for label, fact in found.items():
        turn = turns[fact.turn]
        said_in = [turns[each].id for each in (fact.turn, *fact.also_turns) if each in turns]
        place = replace(job.place, session_id=turn.session_id)
        told = facts.FactOrigin(place, turn.timestamp, "promotion", turn_ids=said_in)
        text = wording.with_dates(unquoted(fact.text), turn.day)
        same = labelled(fact.repeats)
        if same and not fact.corrects and wording.same_subject(text, same.text):
            facts.repeat(tx, same.id, told)
            continue
        new = NewFact.model_construct(
            text=text, type=fact.type, certainty=fact.certainty, impact=fact.impact
        )
        stored = facts.admit(tx, backend.tuning, new, told, labelled(fact.corrects))
        if stored.item_id:
            ids[label] = stored.item_id
        if stored.outcome == "stored":
            learned.append(str(stored.item_id))
    if learned and (session_id := turns[1].session_id):
        detail = f"Facts learned from this conversation: {len(learned)}"
        events.emit(tx, session_id, MemoryEvent(operation="learn", detail=detail, item_ids=learned))


def _known_decisions(
    tx: Tx, job: Job, turns: list[MemoryItem], facts: dict[str, MemoryItem]
) -> dict[str, Known]:
    """The decisions among the facts, and the open proposals that share most words with a turn."""
    known = {label: Known(x.id, x.text, x.timestamp) for label, x in facts.items() if x.ref}
    inbox = Inbox.read(tx, owner_access(tx, job.project_id), shared_only=True)
    near = (each for turn in turns for each in inbox.sharing_words(turn.text, _KNOWN_PER_TURN))
    waiting = {x.id: Known(x.id, x.summary, x.decided_at) for x in near if x.type == "proposal"}
    return known | {f"P{number}": each for number, each in enumerate(waiting.values(), 1)}


def _propose(tx: Tx, job: Job, found: list[tuple[MemoryItem, NewProposal]]) -> None:
    """In a session the orchestrator records decisions, and a decision record states its own."""
    access = owner_access(tx, job.project_id)
    listed = sources.of_turns(tx, access, [turn.id for turn, _ in found])
    held = sources.by_ids(tx, access, {each.source_id for each in listed.values()})
    records = {each.source_id for each in held if each.kind == "decision_record"}
    new = []
    for turn, proposal in found:
        if turn.id in listed:
            proposal.source_id = listed[turn.id].source_id
        elif turn.day:
            proposal.decided_at = turn.timestamp
        if not turn.session_id and proposal.source_id not in records:
            new.append(proposal)
    candidates.propose(tx, job, new)
