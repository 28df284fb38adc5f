"""The user's usual Confluence space and Jira project."""

from whyledger.db.database import Tx
from whyledger.memory.preferences import retention, settings, store
from whyledger.memory.preferences.owner import Owner

_PLACES = {"confluence": "space", "jira": "project"}


def usual_target(tx: Tx, user_id: str, publish_target: str) -> dict[str, str]:
    """A `target_config` from the newest stated preference that gives one, or else empty.

    It is the memory of that product's writer.
    """
    owner, place = Owner(user_id), _PLACES.get(publish_target)
    if place and settings.get(tx, user_id).of(publish_target).long_term:
        for each in store.in_force(tx, owner):
            if each.source == "stated" and each.target and each.target[0] == place:
                retention.mark_used(tx, owner, "preferences", [each.preference_id])
                return dict([each.target])
    return {}
