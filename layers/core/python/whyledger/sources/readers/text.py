"""Bytes to text."""

from whyledger import limits
from whyledger.errors import Invalid

# Left to choose among every code page, the library misreads most short Western texts.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def text_of(content: bytes | str) -> str:
    from charset_normalizer import from_bytes

    text = content
    if isinstance(text, bytes):
        match = from_bytes(text, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
        if match is None:
            raise Invalid(
                "This is not a text, docx, PDF or xlsx file. If it is text, save it as UTF-8.",
                code="unknown_format",
            )
        text = str(match)
    try:
        return limits.storable(text)
    except ValueError as error:
        raise Invalid(f"This is not a text file: {error}.", code="unknown_format") from None
