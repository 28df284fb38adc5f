"""What reading a site gives to a pull and to an adoption, for a page or for issues."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from whyledger.artifacts.kinds import PublishTarget
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.ledger.project_ledger import Actor


@dataclass(frozen=True)
class RemoteText:
    """The text that was last sent or pulled, and that text with the site's edits since."""

    base: str
    theirs: str
    base_title: str
    title: str
    mark_seen: Callable[[Tx, ArtifactRow, bool], None]
    """Runs in the pull's transaction, and is told whether the document now is `theirs`."""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Found:
    """A page or issues, as the text of an artifact or a source."""

    title: str
    markdown: str
    publish_target: PublishTarget
    target_config: dict[str, Any]
    destination: str
    external_ids: Sequence[str]
    attach: Callable[[Tx, ArtifactRow], None]
    """Makes them the publications of the artifact that has this text, or raises."""
    url: str | None = None
    extend: Callable[[Tx, Actor, ArtifactRow, Collection[str]], bool] | None = None
    """Adds those with these ids to an artifact that has the rest. False if they have no place."""
