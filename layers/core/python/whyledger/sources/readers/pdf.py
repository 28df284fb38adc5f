"""The lines of a PDF's pages, with their places."""

import ctypes
import re
import threading
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
import pypdfium2.raw as pdfium

from whyledger.errors import Invalid
from whyledger.sources.readers import pages
from whyledger.sources.readers.pages import PageLine
from whyledger.sources.reading import require_few_turns

# pdfium is not thread-safe, even across documents, so all of it is opened and closed under this.
_PDFIUM = threading.Lock()
_LOCKED = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
_STAMP_CHARS = 40  # A scanner may stamp its name or a page number on a picture of a page.


def markdown_of(content: bytes) -> tuple[str, tuple[str, ...]]:
    """The text, and warnings."""
    read: list[list[PageLine]] = []
    scanned: list[int] = []
    with _PDFIUM, closing(_opened(content)) as document:
        require_few_turns(len(document))
        for index in range(len(document)):
            with closing(document[index]) as page, closing(page.get_textpage()) as text:
                read.append(list(_lines(text, page.get_height())))
                is_bare = sum(len(line.text) for line in read[-1]) < _STAMP_CHARS
                if is_bare and any(page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE])):
                    scanned.append(index + 1)
    if not any(lines for number, lines in enumerate(read, 1) if number not in scanned):
        raise Invalid(
            "This PDF has no text: it is scanned, or only pictures. Run text recognition (OCR) "
            "on it, or bring the original.",
            code="scanned",
        )
    listed = ", ".join(map(str, scanned[:20])) + "…" * (len(scanned) > 20)
    warning = f"Page(s) {listed} are scanned or only pictures, so they were not read."
    return pages.markdown_of(read), (warning,) if scanned else ()


def _opened(content: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code not in _LOCKED:
            raise
        raise Invalid(
            "This PDF is encrypted; save a copy with no password.", code="encrypted"
        ) from None


def _lines(text: pypdfium2.PdfTextPage, height: float) -> Iterator[PageLine]:
    # pdfium counts in UTF-16 units. It marks a hyphen at the end of a line, and goes straight on.
    at = 0
    for piece in re.findall(r"[^\n\ufffe]*[\n\ufffe]?", text.get_text_range()):
        if words := piece.strip():
            start = at + len(piece) - len(piece.lstrip())
            ends = (start, start + _units(words) - 1)
            first, last = (max(pdfium.FPDFText_GetCharIndexFromTextIndex(text, i), 0) for i in ends)
            left, bottom, _, _ = text.get_charbox(first, loose=True)
            yield PageLine(
                text=words.replace("\ufffe", "-"),
                left=left,
                right=text.get_charbox(last, loose=True)[2],
                y=height - bottom,
                size=min(_size(text, first), _size(text, last)),
                bold=_is_bold(text, first) and _is_bold(text, last),
                in_margin=not 0.12 < bottom / height < 0.88,
            )
        at += _units(piece)


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _size(text: pypdfium2.PdfTextPage, index: int) -> float:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(text, index, matrix)
    scale = abs(complex(matrix.c, matrix.d))
    return round(float(pdfium.FPDFText_GetFontSize(text, index)) * scale * 2) / 2


def _is_bold(text: pypdfium2.PdfTextPage, index: int) -> bool:
    name = ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetFontInfo(text, index, name, len(name), None)
    return b"bold" in name.value.lower()
