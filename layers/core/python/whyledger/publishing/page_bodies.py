"""What a version makes of its page, and whether someone else has changed that page."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Self

from whyledger.artifacts import versions
from whyledger.artifacts.store import ArtifactRow
from whyledger.atlassian import markers
from whyledger.atlassian.page_skills import Page
from whyledger.atlassian.page_text import storage_text
from whyledger.db.database import Tx
from whyledger.documents.markdown import storage_shapes as shapes
from whyledger.documents.markdown.parse import public_title, title_of
from whyledger.documents.markdown.parts import Part, filled
from whyledger.documents.markdown.storage_losses import comment_refs, extras, losses
from whyledger.documents.markdown.storage_nodes import nodes_of, spliced
from whyledger.documents.markdown.storage_reader import read_page
from whyledger.documents.markdown.storage_update import updated
from whyledger.publishing import changes, kept_parts, page_copies
from whyledger.publishing.items import Item
from whyledger.publishing.page_copies import PageCopy
from whyledger.publishing.publications import Row, Write


@dataclass(frozen=True)
class PageText:
    """The current version, with what its page is known to hold."""

    item: Item
    title: str
    content: str
    parts: Mapping[str, Part]
    seen: PageCopy | None

    @classmethod
    def of(cls, tx: Tx, artifact: ArtifactRow, item: Item, row: Row | None) -> Self:
        version = versions.get(tx, artifact, artifact.version)
        parts, seen = kept_parts.of(tx, artifact), page_copies.of(tx, artifact, row)
        return cls(item, version.title, version.content, parts, seen)

    @property
    def page_title(self) -> str:
        """An adopted page keeps its own title until the document is renamed."""
        is_same = self.seen and public_title(self.seen.title) == self.item.title
        return self.seen.page_title if self.seen and is_same else self.item.title

    def copy(self, onto: str | None) -> PageCopy:
        """The page once this text is published on that body, or on none."""
        body = filled(str(self.item.body), self.parts)[0]
        if onto is not None:
            body = updated(onto, self._title_heading(onto, body) + body)
        return PageCopy(
            title=self.title,
            content=self.content,
            page_title=self.page_title,
            body=body,
            is_rendered=onto is None and body == self.item.body,
        )

    def expected(self) -> PageCopy:
        """If nobody has touched the page since it was seen."""
        return self.copy(self.seen.body if self.seen and not self.seen.is_rendered else None)

    def warnings(self, copy: PageCopy) -> list[str]:
        warnings = filled(str(self.item.body), self.parts)[1]
        if self.seen and self.seen.is_rendered:
            return warnings
        if self.seen:
            return warnings + losses(self.seen.body, copy.body, self.parts)
        return warnings + [
            f"“{part.label}” is attached to the page that it came from, so a new page lacks it."
            for part in self.parts.values()
            if "<ri:attachment" in part.markup and part.markup in copy.body
        ]

    def body(self, copy: PageCopy, marker: str) -> str:
        return markers.with_footer(copy.body, markers.stamp(marker, changes.digest(self.item)))

    def _title_heading(self, onto: str, body: str) -> str:
        """The renderer leaves out a heading that repeats the title. One on the page stays."""
        title = self.item.title
        is_left_out = has_title_heading(self.content, body, title)
        words = _first_heading(onto)
        return (
            f"<h1>{escape(words)}</h1>"
            if is_left_out and words.casefold() == title.casefold()
            else ""
        )


def has_title_heading(content: str, body: str, title: str) -> bool:
    """Whether the text begins with its title, and the body does not."""
    return (
        (title_of(content) or "").casefold() == title.casefold() != _first_heading(body).casefold()
    )


def without_footer(body: str) -> str:
    """People write below the footer too, and the editor may mark it up anew."""
    stamp = markers.stamp_in(body)
    if stamp is None:
        return body
    words = storage_text(markers.with_footer("", stamp)).split()
    found = [x for x in nodes_of(body).walk() if x.tag == "p" and x.text.split() == words]
    return spliced(body, [(x.start, x.end, "") for x in found[-1:]])


def write_of(copy: PageCopy, digest: str, version: int, page_id: str | None) -> Write:
    hashes = {
        "words": _words(copy.page_title, copy.body),
        "form": _form(copy.page_title, copy.body),
    }
    return Write(
        digest=digest,
        version=version,
        page_id=page_id,
        title=copy.page_title,
        fields=hashes | {"copy": copy.copy_id},
    )


def is_edited(written: Write | None, page: Page) -> bool:
    """Confluence rewrites what it saves, and a live doc changes without a new version."""
    if written is None or "form" not in written.fields:
        return written is None or written.version != page.version
    is_saved_again = page.version != written.version or page.is_live
    if page.body is None:
        return is_saved_again or page.title != written.title
    name, hashed = ("form", _form) if is_saved_again else ("words", _words)
    return hashed(page.title, without_footer(page.body)) != written.fields[name]


def is_untouched(text: PageText, written: Write | None, page: Page) -> bool:
    """Not even saved again or commented on, so the copy serves as well as the page itself."""
    known = comment_refs(text.seen.body) if text.seen else set()
    return (
        written is not None
        and written.version == page.version
        and not (page.is_live or is_edited(written, page))
        and comment_refs(page.body or "") == known
    )


def _first_heading(body: str) -> str:
    blocks = shapes.blocks_in(nodes_of(body))
    return " ".join(blocks[0].text.split()) if blocks and blocks[0].tag == "h1" else ""


def _words(title: str, body: str) -> str:
    return markers.digest(title, re.sub(r"[\W_]+", "", storage_text(body)))


def _form(title: str, body: str) -> str:
    """A comment is no edit, and the editor gives every table widths."""
    ignored = (shapes.COMMENT_MARKER, "column widths")
    found = sorted(key for key, _ in extras(body, {}) if not key.startswith(ignored))
    return markers.digest(title, read_page(body)[0], found)
