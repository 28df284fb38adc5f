"""Tells a file's format from its first bytes, and turns it into Markdown or text."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from whyledger import limits
from whyledger.errors import Invalid, TooLarge, WhyLedgerError
from whyledger.sources.readers import backlogs, chats, tables
from whyledger.sources.readers.text import text_of
from whyledger.sources.reading import require_few_turns

_OFFICE_97 = b"\xd0\xcf\x11\xe0"  # also the wrapper of a docx or xlsx that has a password
_BINARY = {".pdf": "PDF", ".docx": "Word", ".xlsx": "Excel"}
_HTML = re.compile(r"\ufeff?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b", re.IGNORECASE)
_MARKDOWN = re.compile(
    r"^\ufeff?(?:#{1,6} \S|---\s*$|\+\+\+\s*$|={3,}\s*$|\|? ?:?-{3,}:? ?\|)|\*\*\w|<!--",
    re.MULTILINE,
)
_MOST_LINES = 10 * limits.SOURCE_TURNS
# Each of these may mean that one paragraph of a docx file is no turn of its own.
_NO_TURN = rb'</w:tc>|\d:\d|"Heading|"Title|<w:b/>|<w:vanish|<w:del |<w:moveFrom '


@dataclass(frozen=True)
class Converted:
    text: str
    form: Literal["plain", "markdown", "document", "table", "backlog"]
    """All but the first are Markdown."""
    warnings: tuple[str, ...] = ()


def convert(name: str, content: bytes | str) -> Converted:
    size = len(content.encode(errors="replace") if isinstance(content, str) else content)
    if size > limits.FILE_BYTES:
        raise TooLarge(f"A file is at most {limits.FILE_BYTES >> 20} MB; split this one.")
    suffix = PurePosixPath(name).suffix.lower()
    if isinstance(content, bytes) and content:
        if re.match(rb"[^\n]{0,1024}?\s*%PDF-\d", content[:1100]):
            return _pdf(content)
        if content.startswith(b"PK\x03\x04"):
            return _office(content, _BINARY.get(suffix, "zip"))
        _refuse_other_formats(content, suffix)
    return _text(text_of(content), suffix)


def _pdf(content: bytes) -> Converted:
    from whyledger.sources.readers import pdf

    with _unless_damaged("PDF"):
        text, warnings = pdf.markdown_of(content)
    return Converted(text, "document", warnings)


def _office(content: bytes, called: str) -> Converted:
    with _unless_damaged(called), zipfile.ZipFile(io.BytesIO(content)) as archive:
        # zipfile never unpacks more than an entry's stated size.
        if sum(entry.file_size for entry in archive.infolist()) > limits.UNPACKED_BYTES:
            raise TooLarge(
                f"A file is at most {limits.UNPACKED_BYTES >> 20} MB unpacked; split this one."
            )
        folders = {part.partition("/")[0] for part in archive.namelist()}
        if {"word", "[Content_Types].xml"} <= folders:
            from whyledger.sources.readers import word

            _require_few_lines(_count(archive, "word/document", rb"</w:p>"))
            worded = _count(archive, "word/document", rb"</w:t>\s*</w:r>\s*</w:p>")
            require_few_turns(worded - _count(archive, "word/document", _NO_TURN))
            text, warnings = word.markdown_of(archive)
            return Converted(text, "document", warnings)
        if {"xl", "[Content_Types].xml"} <= folders:
            from whyledger.sources.readers import workbooks

            require_few_turns(_count(archive, "xl/worksheets/sheet", rb"</(?:v|is)></c></row>") - 1)
            return _tables(*workbooks.sheets_of(content))
    raise Invalid(
        "This is an archive, but no docx or xlsx file. Unpack it, or export it as docx or PDF.",
        code="unknown_format",
    )


def _count(archive: zipfile.ZipFile, prefix: str, pattern: bytes) -> int:
    """Far quicker than parsing, so that an oversize file is refused at once."""
    parts = (archive.read(name) for name in archive.namelist() if name.startswith(prefix))
    return sum(1 for xml in parts for _ in re.finditer(pattern, xml))


def _require_few_lines(count: int) -> None:
    if count > _MOST_LINES:
        raise TooLarge(
            f"This file has more than {_MOST_LINES:,} lines, and a source holds at most "
            f"{limits.SOURCE_TURNS:,} turns; split it."
        )


@contextmanager
def _unless_damaged(called: str) -> Iterator[None]:
    try:
        yield
    except (WhyLedgerError, ImportError, MemoryError):
        raise
    except Exception as error:  # The libraries raise whatever a broken part leads to.
        raise _damaged(called) from error


def _damaged(called: str) -> Invalid:
    return Invalid(f"This {called} file is damaged; save or download it again.", code="damaged")


def _refuse_other_formats(content: bytes, suffix: str) -> None:
    if content.startswith(_OFFICE_97) and (
        suffix in _BINARY or "EncryptedPackage".encode("utf-16-le") in content
    ):
        raise Invalid(
            "This file is encrypted, or in an old Office format under a new name; "
            "save a docx or xlsx copy with no password.",
            code="encrypted",
        )
    if content.startswith((_OFFICE_97, b"{\\rtf")):
        raise Invalid(
            "RTF and the old Office formats (doc, xls, ppt) are not read; save it as docx or xlsx.",
            code="unknown_format",
        )
    if suffix in _BINARY:
        raise _damaged(_BINARY[suffix])


def _text(text: str, suffix: str) -> Converted:
    _require_few_lines(max(text.count("\n"), text.count("\r")))
    if _HTML.match(text):
        from whyledger.sources.readers import html

        with _unless_damaged("HTML"):
            return Converted(html.markdown_of(text), "document")
    if chat := chats.public_part(text):
        return Converted(chat[0], "plain", chat[1])
    if sheet := tables.sheet_in(text, declared=suffix in (".csv", ".tsv")):
        return _tables([sheet], ())
    if suffix in (".md", ".markdown", ".mdx") or _MARKDOWN.search(text.replace("\r", "\n")):
        return Converted(text, "markdown")
    return Converted(text, "plain")


def _tables(sheets: list[tables.Sheet], warnings: tuple[str, ...]) -> Converted:
    require_few_turns(sum(len(sheet.rows) for sheet in sheets))
    if any(backlogs.is_backlog(sheet) for sheet in sheets):
        text, more = backlogs.markdown_of(sheets)
        return Converted(text, "backlog", warnings + more)
    return Converted("\n\n".join(map(tables.markdown_of, sheets)) + "\n", "table", warnings)
