"""Which target an artifact goes to when the PM names only a part of it, or none."""

from typing import Any

from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.memory.preferences.places import usual_target
from whyledger.publishing import attempts, targets
from whyledger.publishing.targets import Target

PLACE = {"confluence": "space", "jira": "project"}


def target_config(
    tx: Tx, artifact: ArtifactRow, site: str, given: dict[str, Any] | None = None
) -> dict[str, Any]:
    """The given target, else the artifact's, else the project's last, else the PM's usual one.

    One that names no space or project, such as only `fields`, adds to the next in line.
    """
    config: dict[str, Any] = {}
    last = attempts.last_target(tx, artifact.access, site, artifact.publish_target)
    for source in (given, artifact.target_config, last):
        config = _laid_over(config, source or {})
        if PLACE.get(artifact.publish_target) in config:
            return config
    return usual_target(tx, artifact.access.user_id, artifact.publish_target) | config


def target_of(artifact: ArtifactRow) -> Target:
    """The target of an artifact that has been sent to publish."""
    return targets.parse(artifact.publish_target, artifact.target_config or {})


def _laid_over(config: dict[str, Any], base: dict[str, Any]) -> dict[str, Any]:
    match config, base:
        case {"fields": dict(more)}, {"fields": dict(fields)}:
            return base | config | {"fields": fields | more}
    return base | config
