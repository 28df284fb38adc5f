"""GitHub's alerts and Obsidian's callouts: a quote that begins with `[!NOTE]` or the like."""

import re

from markdown_it.token import Token

from whyledger.documents.markdown.tree import Alert, Tone

_MARKER = re.compile(r"\\?\[!(?P<kind>[a-z][a-z-]{0,20})\\?\](?![(\[])[+-]?[ \t]*", re.IGNORECASE)
_KINDS: dict[Tone, str] = {
    "tip": "tip hint success check done",
    "important": "important question help faq",
    "warning": "warning attention",
    "caution": "caution danger error failure fail missing bug",
}
_TONES = {kind: tone for tone, kinds in _KINDS.items() for kind in kinds.split()}


def take_alert(text: Token) -> Alert | None:
    """Cut the marker from a quote's first paragraph. Any words beside it are the alert's title."""
    if not (found := _MARKER.match(text.content)) or not text.map:
        return None
    title, _, below = text.content[found.end() :].partition("\n")
    titled = title not in ("", "\\")
    text.content = text.content[found.end() :] if titled else below.lstrip()
    text.map = [text.map[0] + (bool(below) and not titled), text.map[1]]
    kind = found["kind"].casefold()
    return Alert(_TONES.get(kind, "note"), "" if titled else kind.capitalize())
