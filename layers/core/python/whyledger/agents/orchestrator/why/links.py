"""Links that the page opens in place. They name things by id; plain text shows only the label."""

from datetime import datetime
from uuid import UUID

from whyledger import moments
from whyledger.ledger.decisions import Decision
from whyledger.ledger.parts import Text, markdown


def to_decision(label: Text, decision: Decision) -> Text:
    return _link(label, "decision", decision.project_id, decision.decision_id)


def to_document(label: Text, artifact_id: UUID) -> Text:
    return _link(label, "document", artifact_id)


def to_turn(label: Text, project_id: UUID, source_id: UUID, version: int, turn_id: UUID) -> Text:
    return _link(label, "turn", project_id, source_id, version, turn_id)


def to_recording(source_id: UUID, turn_id: UUID) -> Text:
    """The page draws it as a button."""
    return _link(markdown("Record it as a decision"), "record", source_id, turn_id).only("page")


def day(moment: datetime) -> Text:
    """The page shows the reader's own day. Plain text has the installation's."""
    return _link(markdown(str(moments.day_of(moment))), "day", int(moment.timestamp()))


def _link(label: Text, *path: object) -> Text:
    address = "/".join(map(str, path))
    return markdown("[").only("page") + label + markdown(f"](whyledger:{address})").only("page")
