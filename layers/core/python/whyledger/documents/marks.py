"""What a revision leaves in a text for the PM to work in, and the warning while it is there."""

import re

NOTES = "To work in by hand"
"""The heading of the feedback and changes that no model worked in."""
CHANGED = "[Changed: "
"""Opens the line under text that may still state a changed decision."""

_MOST_LINES = 10
_NOTES_HEADING = re.compile(rf"^#+ {NOTES}\s*$", re.IGNORECASE)


def warnings(content: str) -> list[str]:
    lines = list(enumerate(re.split(r"\r\n?|\n", content), 1))
    found = [
        f"Line {number}: the section “{NOTES}” is still in the text."
        for number, line in lines
        if _NOTES_HEADING.match(line)
    ]
    if marked := [str(number) for number, line in lines if f"{CHANGED}D-" in line]:
        where = ", ".join(marked[:_MOST_LINES]) + " and more" * (len(marked) > _MOST_LINES)
        found.insert(
            0,
            f"Line{'s' * (len(marked) > 1)} {where}: text marked “{CHANGED}…]” may still state a "
            "decision that has changed.",
        )
    return found
