"""Which target an artifact goes to when the PM names only a part of it, or none."""

from typing import Any

from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.memory.preferences.places import usual_target
from whyledger.publishing import attempts, other_sites, targets
from whyledger.publishing.targets import Target

PLACE = {"confluence": "space", "jira": "project"}


def target_config(
    tx: Tx, artifact: ArtifactRow, site: str, given: dict[str, Any] | None = None
) -> dict[str, Any]:
    """What is given, laid over the artifact's target, else the project's last, else the usual one.

    A stored target in another space or project adds nothing, and one that names none adds to the
    next in line. A given null clears a key.
    """
    product, access = artifact.publish_target, artifact.access
    place = PLACE.get(product, "")
    config = {name: value for name, value in (given or {}).items() if value or name != place}
    last = attempts.last_target(tx, access, site, product)
    own, from_elsewhere = artifact.target_config, None
    if own and other_sites.last_used(tx, artifact, site):
        # A page's id, an epic's key or a field would name something else on this site.
        from_elsewhere = {place: own.get(place)}
        here = other_sites.place_on(tx, artifact, site)
        own = {place: here} if here else None
    for stored in (own, last, usual_target(tx, access.user_id, product), from_elsewhere):
        keys = {
            str(each[place]).strip().upper() for each in (config, stored or {}) if each.get(place)
        }
        if stored and len(keys) < 2:
            config = _laid_over(config, stored)
            if stored.get(place):
                break
    return _without_nulls(config)


def target_of(artifact: ArtifactRow) -> Target:
    """The target of an artifact that has been sent to publish."""
    return targets.parse(artifact.publish_target, artifact.target_config or {})


def _laid_over(config: dict[str, Any], base: dict[str, Any]) -> dict[str, Any]:
    match config, base:
        case {"fields": dict(more)}, {"fields": dict(fields)}:
            return base | config | {"fields": fields | more}
    return base | config


def _without_nulls(config: dict[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in config.items() if value is not None}
    if isinstance(fields := kept.get("fields"), dict):
        kept["fields"] = {name: value for name, value in fields.items() if value is not None}
    return kept
