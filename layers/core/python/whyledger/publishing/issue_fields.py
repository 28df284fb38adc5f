"""Compare an issue's fields three ways: the document's, Jira's, and those last sent or seen."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from whyledger.publishing.fingerprints import EMPTY, fingerprints
from whyledger.publishing.publications import Row, Write


@dataclass(frozen=True)
class Comparison:
    """Each dictionary holds a hash for each field."""

    ours: dict[str, str]
    theirs: dict[str, str]
    last: Write
    differing: list[str]
    """The fields that bringing the issue up to date would write."""
    edited: list[str]
    """Those of them that hold an edit which nobody here has seen."""

    def write(self, digest: str, sent: list[str]) -> Write:
        """What is known of the issue once the fields `sent` have arrived."""
        same = [x for x in self.ours if x in sent or self.ours[x] == self.theirs[x]]
        left = [x for x in self.ours if x not in same and x not in self.differing]
        fields = {x: self.theirs[x] for x in self.differing} | {x: self.ours[x] for x in same}
        fields |= {x: self.last.fields.get(x, EMPTY) for x in left}
        # An empty field is not ours, so the team is free to fill it.
        own = {
            x: held for x, held in fields.items() if held != EMPTY or x in (*left, "description")
        }
        ours = {x: self.ours[x] for x in left}
        return Write(digest=digest, fields=own, ours=ours, at=datetime.now(UTC))

    def declined(self, digest: str) -> Write:
        """The same, if the issue is left as it is."""
        if not self.differing:
            return self.write(digest, [])
        return Write(digest=digest, fields=self.last.fields, ours=self.last.ours, declined=True)


def compare(row: Row, wanted: dict[str, Any], in_jira: dict[str, Any]) -> Comparison:
    ours, theirs = fingerprints(wanted), fingerprints(in_jira)
    earlier = [each for each in (row.written, row.in_doubt) if each]
    last = earlier[0] if earlier else Write(digest="")

    def is_settled(field_id: str) -> bool:
        """The document words Jira's value another way, or has never had this field."""
        as_seen = theirs[field_id] == last.fields.get(field_id, EMPTY) or ours[field_id] == EMPTY
        return ours[field_id] == last.ours.get(field_id) and as_seen

    differing = [x for x in wanted if theirs[x] != ours[x] and not is_settled(x)]
    edited = [x for x in differing if all(w.fields.get(x, EMPTY) != theirs[x] for w in earlier)]
    moved = any(each.fields.get("parent") != ours.get("parent") for each in earlier)
    if theirs.get("parent") == EMPTY and "parent" in edited and moved:
        edited.remove("parent")  # deleting an epic empties it, and this is the epic's successor
    return Comparison(ours, theirs, last, differing, edited)
