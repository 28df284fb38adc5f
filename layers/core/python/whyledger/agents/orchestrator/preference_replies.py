"""How the PM likes to work: remember it, and say what that replaced."""

from whyledger.agents.orchestrator.options import (
    Decline,
    KeepPreferences,
    Prefer,
    ReplacePreference,
    UndoPreference,
)
from whyledger.agents.orchestrator.replies import Reply, joined, offering, question, quoting, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.ledger import quotes
from whyledger.ledger.choices import Offer
from whyledger.ledger.parts import phrase
from whyledger.memory.preferences import store

MOST_ALIKE = 2


def remember(turn: Turn, action: Prefer) -> Reply:
    done = store.remember_preference(
        turn.tx, turn.owner, action.category, action.preference, action.value
    )
    new_id = done.preference.preference_id
    reply = quoting(
        "Remembered, for every project: {}", quotes.excerpt(done.preference.text, new_id)
    )
    reply += joined(
        quoting("It replaces: {}", quotes.excerpt(old.text, old.preference_id))
        for old in done.replaced
    )
    offers = [Offer("Undo this preference", UndoPreference(preference_id=new_id))]
    if done.replaced:
        offers.append(Offer("Keep both", KeepPreferences(preference_id=new_id)))
    reply += offering(*offers)
    alike = [
        Offer(
            phrase("It replaces “{}”", quotes.excerpt(old.text, old.preference_id, 120)),
            ReplacePreference(preference_id=new_id, old_id=old.preference_id),
        )
        for old in done.resembling[:MOST_ALIKE]
    ]
    if alike:
        neither = Offer("It replaces nothing", Decline(reply="They all stay in force."))
        reply += question(saying("Does it replace an earlier preference?"), *alike, neither)
    return reply


def undo(turn: Turn, action: UndoPreference) -> Reply:
    store.undo(turn.tx, turn.owner, action.preference_id)
    return saying("That preference is gone, and any that it replaced is back.")


def keep_both(turn: Turn, action: KeepPreferences) -> Reply:
    store.keep_both(turn.tx, turn.owner, action.preference_id)
    return saying("Both preferences are in force.")


def replace(turn: Turn, action: ReplacePreference) -> Reply:
    store.supersede(turn.tx, turn.owner, action.old_id, action.preference_id)
    return saying("The earlier preference is replaced.")
