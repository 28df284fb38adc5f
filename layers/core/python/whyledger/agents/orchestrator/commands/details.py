"""Commands that set a decision's tags, scope, links, day to revisit and outcome, or keep it."""

import re
from collections.abc import Sequence
from uuid import UUID

from whyledger import references
from whyledger.actions import amendments
from whyledger.actions.amendments import Amendment
from whyledger.agents.orchestrator import decision_replies, link_replies
from whyledger.agents.orchestrator.commands.arguments import Misused, day_in, named_decision, needed
from whyledger.agents.orchestrator.options import Keep
from whyledger.agents.orchestrator.replies import Reply, quoting, saying
from whyledger.agents.orchestrator.syntax import split_reason
from whyledger.agents.orchestrator.turn import Turn
from whyledger.answers import conflicts, dependants
from whyledger.errors import Invalid
from whyledger.ledger import decision_log, decisions, quotes, scopes, tags
from whyledger.ledger.decisions import Decision

_BETWEEN = re.compile(r"[\s,;]+")
_JOINING_WORDS = {"to", "on", "and", "rests", "depends", "despite"}
_NO_DAY = {"never", "none", "no"}


def tag(turn: Turn, text: str) -> Reply:
    old, rest = named_decision(turn, text)
    added, removed = _added_and_removed(needed(rest, "the tags"))
    try:
        gone = set(map(tags.tag, removed))
    except ValueError as error:
        raise Misused(f"{str(error).capitalize()}.") from None
    return _amended(turn, old, Amendment(tags=[x for x in old.tags if x not in gone] + added))


def scope(turn: Turn, text: str) -> Reply:
    old, rest = named_decision(turn, text)
    typed = needed(rest, f"the scope: {', '.join(scopes.USUAL)}, or one of your own")
    return _amended(turn, old, Amendment(scope=scopes.by_word(typed)))


def link(turn: Turn, text: str) -> Reply:
    old, rest = named_decision(turn, text)
    added, removed = (_ids(turn, words) for words in _added_and_removed(rest))
    if not added + removed:
        raise Misused(f"Say which decisions {old.ref} rests on.")
    wanted = [each for each in old.depends_on if each not in removed] + added
    new = amendments.amend(turn.tx, turn.actor(), old.decision_id, Amendment(depends_on=wanted))
    if set(removed) & set(new.depends_on):
        raise Invalid(f"The reason of {old.ref} names that decision; `/because` rewords a reason.")
    return _told(turn, new)


def revisit(turn: Turn, text: str) -> Reply:
    old, rest = named_decision(turn, text)
    day = None if rest.lower() in _NO_DAY else day_in(needed(rest, "the day"))
    return _amended(turn, old, Amendment(revisit_on=day))


def outcome(turn: Turn, text: str) -> Reply:
    old, rest = named_decision(turn, text)
    return _amended(turn, old, Amendment(outcome=needed(rest, "how it turned out")))


def keep(turn: Turn, text: str) -> Reply:
    if not text:
        return link_replies.unsettled(turn.tx, turn.access)
    decision, rest = named_decision(turn, text)
    named, reason = split_reason(rest)
    others = _ids(turn, _BETWEEN.split(named)) or _only_question(turn, decision)
    action = Keep(decision_id=decision.decision_id, decision_ids=others, reasoning=reason)
    return link_replies.keep(turn, action)


def _only_question(turn: Turn, decision: Decision) -> list[UUID]:
    """With several, the PM names those that they have looked at."""
    tx, access, own = turn.tx, turn.access, decision.decision_id
    asked = {
        each.rests_on.ref: each.rests_on.decision_id
        for each in dependants.unanswered(tx, access)
        if each.decision_id == own
    }
    for pair in conflicts.in_brief(tx, access):
        if own in (both := {x.decision_id: x.ref for x in (pair.newer, pair.older)}):
            asked |= {ref: key for key, ref in both.items() if key != own}
    if len(asked) > 1:
        raise Misused(f"{decision.ref} is in question beside {', '.join(asked)}; name which.")
    kept = [step for step in decision_log.steps(tx, access, own) if step.action == "kept"]
    if not asked and not kept:
        raise Invalid(
            f"Nothing that {decision.ref} rests on has changed, and nothing resembles it."
        )
    return list(asked.values()) or kept[-1].related_entries


def _added_and_removed(text: str) -> tuple[list[str], list[str]]:
    words = [word for word in _BETWEEN.split(text) if word]
    return [x for x in words if x[0] != "-"], [x[1:] for x in words if x[0] == "-"]


def _ids(turn: Turn, words: Sequence[str]) -> list[UUID]:
    found = []
    for word in words:
        if word and word.lower() not in _JOINING_WORDS:
            if references.number_of("D", word) is None:
                raise Misused("Name each decision by its reference, which `/decisions` shows.")
            found.append(decisions.by_ref(turn.tx, turn.access, word).decision_id)
    return found


def _amended(turn: Turn, old: Decision, amendment: Amendment) -> Reply:
    return _told(turn, amendments.amend(turn.tx, turn.actor(), old.decision_id, amendment))


def _told(turn: Turn, decision: Decision) -> Reply:
    details = decision_replies.details_of(turn, decision)
    heading = quoting("**{}**: {}", decision.ref, quotes.summary(decision))
    return heading + (
        details if details.text else saying("It has no tags, links or day to revisit.")
    )
