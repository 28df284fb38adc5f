"""Say which documents, pages and issues rest on a decision, and offer to refresh them."""

from collections.abc import Iterator
from uuid import UUID

from whyledger.actions import reviews
from whyledger.agents.orchestrator.options import Refresh
from whyledger.agents.orchestrator.replies import Reply, controls, joined, quoting, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.agents.orchestrator.why import links
from whyledger.answers import artifact_views
from whyledger.answers.artifact_views import Impact
from whyledger.artifacts import freshness, store
from whyledger.artifacts.freshness import Lag
from whyledger.artifacts.kinds import KINDS
from whyledger.artifacts.store import ArtifactFacts
from whyledger.errors import Conflict
from whyledger.ledger import decisions, quotes
from whyledger.ledger.choices import Offer
from whyledger.ledger.decisions import Decision
from whyledger.ledger.parts import markdown, phrase
from whyledger.ledger.questions import Question
from whyledger.publishing.publications import Publication

MOST_DOCUMENTS = 10
MOST_NAMED = 10
"""Of each kind of change, for one document. Its page lists them all."""

_KINDS = ("stale", "newer", "amended", "uncovered", "answered")
_AMENDED = {"reason": "has a new reason", "scope": "has a new scope", "record": "has changed"}
_STATUSES = {
    "review": "in review",
    "revision_requested": "revising",
    "publish_failed": "publish failed",
}


def caused_by(turn: Turn, decision_id: UUID) -> Reply:
    """What has gone stale now that this decision has left force."""
    resting = artifact_views.impact(turn.tx, turn.access, decision_id)
    stale = [each for each in resting if each.stale and each.artifact_id not in turn.revising]
    if not stale:
        return Reply()
    decision = decisions.get(turn.tx, turn.access, decision_id)
    return saying(f"Now stale, because {decision.ref} has changed:") + _listed(turn, stale)


def resting_on(turn: Turn, decision: Decision) -> Reply:
    resting = artifact_views.impact(turn.tx, turn.access, decision.decision_id)
    if not resting:
        return saying(f"No document, page or issue rests on {decision.ref}.")
    heading = quoting("Resting on **{}** ({}):", decision.ref, quotes.summary(decision, 120))
    return heading + _listed(turn, resting)


def listing(turn: Turn, question: Question) -> Reply:
    """The documents that show a question otherwise than it now stands."""
    rows = store.all_in(turn.tx, turn.access)
    lags = freshness.counted(turn.tx, rows)
    lines = [
        quoting("“{}” lists it. A refresh brings that up to date.", quotes.title(row))
        + _offers(row, Lag())
        for row in rows
        if any(x.question_id == question.question_id for x in lags[row.artifact_id].answered)
    ]
    return joined(lines)


def in_project(turn: Turn) -> Reply:
    """The artifacts that are behind the decisions: the stale ones first, and then the latest."""
    rows = store.all_in(turn.tx, turn.access)
    counts = freshness.counted(turn.tx, rows)
    rows = [
        row
        for row in rows
        if (x := counts[row.artifact_id]).newer_count
        or any((x.stale, x.amended, x.uncovered, x.answered))
    ]
    if not rows:
        return saying("Every document is up to date with the decisions.")
    pressing = sorted(rows, key=lambda row: bool(counts[row.artifact_id].stale))[-MOST_DOCUMENTS:]
    lags, lines = freshness.behind(turn.tx, pressing), []
    for row in (each for each in rows if each.artifact_id in lags):
        lag = lags[row.artifact_id]
        # "Still holds" covers only what is named.
        shown = Lag(**{kind: getattr(lag, kind)[:MOST_NAMED] for kind in _KINDS})
        unnamed = sum(len(getattr(lag, kind)[MOST_NAMED:]) for kind in _KINDS)
        told = ", ".join(_told(shown)) + f", and {unnamed:,} more" * bool(unnamed)
        line = quoting("- “{}” ({}): {}", quotes.title(row), KINDS[row.artifact_type].word, told)
        lines.append(line + _offers(row, shown))
    if others := len(rows) - len(pressing):
        lines.append(saying(f"- And {others:,} more, which are marked in Documents."))
    return saying("Behind the decisions:") + joined(lines, "\n")


def refresh(turn: Turn, action: Refresh) -> Reply:
    if action.action == "keep" and not action.versions:
        raise Conflict("That offer is out of date; `/refresh` shows what is behind the decisions.")
    answer = reviews.Refresh(**vars(action), decision_ids=list(action.versions))
    row = reviews.refresh(turn.tx, turn.actor(), action.artifact_id, answer)
    if action.action == "keep":
        return quoting("Noted that “{}” still holds.", quotes.title(row))
    return quoting(
        "Revising “{}”. Nothing is published until you approve the new version.", quotes.title(row)
    )


def _told(lag: Lag) -> list[str]:
    return [
        *(f"{each.ref} has changed" for each in lag.stale),
        *(f"{each.ref} is newer" for each in lag.newer),
        *(f"{each.ref} {_AMENDED[each.what]}" for each in lag.amended),
        *(f"{each.ref} is outside its tags" for each in lag.uncovered),
        *(f"{x.ref} is {'open again' if x.open else 'answered'}" for x in lag.answered),
    ]


def _listed(turn: Turn, resting: list[Impact]) -> Reply:
    return listed(resting) + joined(_offers_for(turn, resting))


def listed(resting: list[Impact]) -> Reply:
    lines = []
    for each in resting:
        kind, status = KINDS[each.artifact_type].word, _STATUSES.get(each.status, each.status)
        title = links.to_document(phrase("“{}”", quotes.title(each)), each.artifact_id)
        lines.append(quoting("- {} ({}, {}, version {})", title, kind, status, each.version))
        if each.only_live:
            lines.append(saying("  - Only what is published still rests on it."))
        elif each.sections:
            sections = quotes.excerpt("; ".join(each.sections), each.artifact_id)
            lines.append(quoting("  - Sections: {}", sections))
        lines += [_published(each, item) for item in each.publications if item.external_id]
    return joined(lines, "\n")


def _offers_for(turn: Turn, resting: list[Impact]) -> Iterator[Reply]:
    """An offer covers only the change that its artifact was listed for."""
    named = {each.artifact_id: each.decision_id for each in resting if each.stale}
    rows = store.by_ids(turn.tx, turn.access, named)
    lags = freshness.counted(turn.tx, rows)
    for row in rows:
        stale = lags[row.artifact_id].stale
        if shown := [each for each in stale if each.decision_id == named[row.artifact_id]]:
            yield _offers(row, Lag(stale=shown))


def _published(artifact: Impact, item: Publication) -> Reply:
    name = "Confluence page" if item.kind == "page" else f"Jira {item.kind} {item.external_id}"
    if (remote := item.remote) and (state := remote.state if remote.missing else remote.category):
        name += f" ({state.replace('_', ' ')})"
    title = quotes.excerpt(item.title, artifact.artifact_id)
    if not item.external_url:
        return quoting("  - {}: {}", name, title)
    # A page's address may hold its title.
    url = quotes.excerpt(item.external_url, artifact.artifact_id)
    url = url.model_copy(update={"literal": False})
    line = quoting("  - {}: {} <{}>", name, title, url)
    return line.shown_as(quoting("  - [{}](<{}>): {}", markdown(name), url, title))


def _offers(artifact: ArtifactFacts, shown: Lag) -> Reply:
    name = phrase("“{}” ({})", quotes.title(artifact, 60), KINDS[artifact.artifact_type].word)
    revise = Refresh(artifact_id=artifact.artifact_id, version=artifact.version, action="revise")
    versions = dict.fromkeys((each.decision_id for each in shown.every), 1)
    versions |= {each.decision_id: each.version for each in shown.stale}
    changed_in = max((each.changed_in for each in shown.stale), default=0)
    keep = revise.model_copy(
        update={"action": "keep", "versions": versions, "changed_in": changed_in}
    )
    offers = [Offer(phrase("Refresh {}", name), revise)]
    return controls(*offers, *[Offer(phrase("{} still holds", name), keep)] * bool(versions))
