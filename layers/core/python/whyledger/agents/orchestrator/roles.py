"""What a reviewer or a viewer is offered in a chat. The actions themselves refuse the rest."""

from dataclasses import replace

from whyledger.actions import suggestions
from whyledger.agents.orchestrator import options
from whyledger.agents.orchestrator.replies import Reply, quoting, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.ledger.choices import Choice, Offer
from whyledger.ledger.parts import phrase
from whyledger.projects.access import Access, Role

_LEAST: dict[type, Role] = {
    options.SearchOutside: "viewer",
    options.Prefer: "viewer",
    options.UndoPreference: "viewer",
    options.KeepPreferences: "viewer",
    options.ReplacePreference: "viewer",
    options.Decline: "viewer",
    options.Ask: "reviewer",
    options.Propose: "reviewer",
    options.Revise: "reviewer",
}
"""Any other action is an editor's."""

WHAT_IS_LEFT: dict[Role, str] = {
    "viewer": "As a viewer of this project you can read and ask why, but not record or change.",
    "reviewer": "As a reviewer you can propose (`/propose X because Y`), and an editor decides.",
}


def propose(turn: Turn, action: options.Propose) -> Reply:
    new = suggestions.Suggestion(summary=action.summary, reasoning=action.reasoning)
    proposal = suggestions.suggest(turn.tx, turn.access, new)
    if proposal.status in ("confirmed", "dismissed"):
        return saying(f"You proposed that before, and it was {proposal.status}.")
    said = "Proposed, for an editor to confirm in the inbox: {}"
    return quoting(said, turn.prose(proposal.summary))


def within_role(turn: Turn, reply: Reply) -> Reply:
    """Without the buttons that would be refused. A reviewer's propose what they would record."""
    if not reply.choices or turn.access.allows("editor"):
        return reply
    kept = [replace(each, offers=_offers(turn.access, each)) for each in reply.choices]
    # The page pairs the items of a list with their controls in order, so it has all or none.
    is_whole = all(each.offers for each in kept if each.listed)
    kept = [each for each in kept if each.offers and (is_whole or not each.listed)]
    would_record = any(
        isinstance(offer.action, options.Record) for each in reply.choices for offer in each.offers
    )
    if would_record or sum(bool(x.asked) for x in kept) < sum(bool(x.asked) for x in reply.choices):
        reply += saying(WHAT_IS_LEFT[turn.access.role])
    return Reply(reply.said, tuple(kept))


def _offers(access: Access, choice: Choice) -> list[Offer]:
    allowed: list[Offer] = []
    for offer in map(_as_proposal, choice.offers):
        is_new = all(offer.action != each.action for each in allowed)
        if is_new and access.allows(_LEAST.get(type(offer.action), "editor")):
            allowed.append(offer)
    return allowed if any(not isinstance(x.action, options.Decline) for x in allowed) else []


def _as_proposal(offer: Offer) -> Offer:
    action, label = offer.action, offer.label
    if not isinstance(action, options.Record):
        return offer
    if isinstance(label, str) and label.startswith("Record "):
        label = "Propose" + label.removeprefix("Record")
    else:
        label = phrase("Propose: {}", label) if action.alternatives else "Propose it"
    proposal = options.Propose(summary=action.summary, reasoning=action.reasoning)
    return replace(offer, label=label, action=proposal)
