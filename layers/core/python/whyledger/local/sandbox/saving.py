"""How Confluence rewrites a body when it saves it, and how its editor does."""

import re
from collections.abc import Callable
from html import escape, unescape
from html.entities import codepoint2name
from uuid import uuid4

from whyledger.local.sandbox.site import Refusal

_PIECE = re.compile(r"(<!\[CDATA\[.*?\]\]>|<[^<>]*>)", re.DOTALL)
_OPENER = re.compile(r"<([\w:-]+)(.*?)\s*(/?)>", re.DOTALL)
_SETTINGS = ("ac:parameter", "ac:task-id", "ac:task-uuid", "ac:task-status")
_MARKER = "ac:inline-comment-marker"


def saved(body: str) -> str:
    """Macros get ids, links a version, characters their entities, and empty tags a space."""

    def tag(name: str, attrs: str) -> str:
        if name == "ac:structured-macro":
            attrs = _with(_with(attrs, "ac:schema-version", "1"), "ac:macro-id", str(uuid4()))
        return (
            _with(attrs, "ri:version-at-save", "1")
            if name in ("ri:page", "ri:attachment")
            else attrs
        )

    body = _rewritten(body, tag, _with_entities)
    return _outside_code(
        body, r"(<ac:structured-macro [^<>]*[^/])></ac:structured-macro>", r"\1 />"
    )


def as_edited(body: str) -> str:
    """What opening the page in the editor and saving it does, with no word changed."""

    def tag(name: str, attrs: str) -> str:
        if name == "table":
            attrs = _with(attrs, "data-layout", "default")
        if name == "ac:image":
            attrs = _with(_with(attrs, "ac:align", "center"), "ac:layout", "center")
        if name in ("table", "tr", "td", "th", "ac:structured-macro", "ac:task-list"):
            return _with(attrs, "ac:local-id", uuid4().hex[:12])
        is_block = re.fullmatch(r"p|h[1-6]|[uo]l|li|blockquote", name)
        return _with(attrs, "local-id", uuid4().hex[:12]) if is_block else attrs

    def columns(found: re.Match[str]) -> str:
        count = len(re.findall(r"<t[hd]\b", found[2])) or 1
        column = f'<col style="width: {760 // count}.0px;" />'
        return f"{found[1]}<colgroup>{column * count}</colgroup>{found[2]}"

    body = _outside_code(body, r"(<(li|t[dh])\b[^<>]*>)([^<>]+)(?=</\2>|<[uo]l\b)", r"\1<p>\3</p>")
    body = _outside_code(body, r"(<table\b[^<>]*>)(<tbody>.*?</tr>)", columns)
    body = _outside_code(body, "<del>", '<span style="text-decoration: line-through;">')
    body = _outside_code(body, "</del>", "</span>")
    body = _outside_code(
        body,
        r"<ac:task-body>([^<>]+)</ac:task-body>",
        r'<ac:task-body><span class="placeholder-inline-tasks">\1</span></ac:task-body>',
    )
    body += "" if re.search(r"(?:<p\b[^<>]*/>|</ac:layout>)$", body) else "<p />"
    return saved(_rewritten(body, tag, str))


def texts(body: str) -> list[str]:
    """The runs of words that a person could type over."""
    found: list[str] = []

    def note(text: str) -> str:
        found.append(unescape(text))
        return text

    _rewritten(body, _same, note)
    return found


def with_texts(body: str, typed: list[str]) -> str:
    each = iter(typed)
    return _rewritten(body, _same, lambda _: escape(next(each), quote=False))


def with_replaced(body: str, old: str, new: str) -> str:
    """The first place where the words stand in one run."""
    runs = texts(body)
    at = next((n for n, text in enumerate(runs) if old and old in text), None)
    if at is None:
        raise Refusal(400, f"The page does not have the words “{old}” in one style.")
    runs[at] = runs[at].replace(old, new, 1)
    return with_texts(body, runs)


def with_marker(body: str, selection: str, ref: str) -> str | None:
    """None if the page does not have those words in one run."""
    if not any(selection and selection in text for text in texts(body)):
        return None
    marked = with_replaced(body, selection, f"\0{selection}\1")
    return saved(marked.replace("\0", f'<{_MARKER} ac:ref="{ref}">').replace("\1", f"</{_MARKER}>"))


def _same(name: str, attrs: str) -> str:
    return attrs


def _rewritten(body: str, tag: Callable[[str, str], str], words: Callable[[str], str]) -> str:
    pieces, last = _PIECE.split(body), ""
    for at, piece in enumerate(pieces):
        if at % 2 and (found := _OPENER.fullmatch(piece)):
            last = "" if found[3] else found[1]
            pieces[at] = f"<{found[1]}{tag(found[1], found[2])}{' /' * bool(found[3])}>"
        elif at % 2:
            last = ""
        elif piece.strip() and last not in _SETTINGS:
            pieces[at] = words(piece)
    return "".join(pieces)


def _outside_code(body: str, pattern: str, new: str | Callable[[re.Match[str]], str]) -> str:
    pieces = re.split(r"(<!\[CDATA\[.*?\]\]>)", body, flags=re.DOTALL)
    return "".join(x if n % 2 else re.sub(pattern, new, x) for n, x in enumerate(pieces))


def _with(attrs: str, name: str, value: str) -> str:
    return attrs if f" {name}=" in attrs else f'{attrs} {name}="{value}"'


def _with_entities(text: str) -> str:
    names = (codepoint2name.get(ord(char)) for char in unescape(text))
    return "".join(
        f"&{name};" if name else c for name, c in zip(names, unescape(text), strict=True)
    )
