"""A stored text as numbered lines that XML can hold."""

import re

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def source_lines(content: str, warnings: list[str]) -> list[str]:
    """Split at any kind of line ending, with a warning for each line that had to be changed."""
    lines = content.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if _NOT_XML.search(content):
        for index, line in enumerate(lines):
            if _NOT_XML.search(line):
                lines[index] = printable(line)
                warnings.append(f"Line {index + 1}: a control character was replaced.")
    return lines


def printable(text: str) -> str:
    """Word's line and page breaks become spaces; XML cannot hold the other controls either."""
    return _NOT_XML.sub(lambda found: " " if found.group() in "\v\f" else "\ufffd", text)
