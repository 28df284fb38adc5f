"""How WhyLedger recognises its own pages and issues, and what it last wrote in them."""

import hashlib
import json
import re
from uuid import UUID, uuid4

_STAMP = re.compile(r"whyledger-[0-9a-f]{16}\.[0-9a-f]{16}")


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def marker(artifact_id: UUID, item_id: str) -> str:
    """Names one item. It has no spaces, so it can be a Jira label."""
    return f"whyledger-{digest(str(artifact_id), item_id)}"


def new_marker() -> str:
    """For an item's next issue, which a search must not mistake for the one before."""
    return marker(uuid4(), "")


def comment_marker(item_marker: str, version: int) -> str:
    """Names the one comment that an issue can get about a version."""
    return f"whyledger-{digest(item_marker, version)}"


def stamp(item_marker: str, content_digest: str) -> str:
    """Names one text of one page, which shows whether a write that got no answer arrived."""
    return f"{item_marker}.{content_digest}"


def with_footer(body: str, page_stamp: str) -> str:
    return f"{body}<p><sub>Published with WhyLedger ({page_stamp})</sub></p>"


def stamp_in(body: str) -> str | None:
    """The last one, since a document may quote another's footer."""
    stamps: list[str] = _STAMP.findall(body)
    return stamps[-1] if stamps else None
