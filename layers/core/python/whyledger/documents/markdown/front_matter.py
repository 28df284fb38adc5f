"""Tells YAML or TOML at the top of a file from text that stands between two rules.

It goes by shape. Much real front matter is not valid YAML, and many a sentence is.
"""

import re
from collections.abc import Sequence

from whyledger.documents.markdown.source import Source, source_lines
from whyledger.documents.markdown.tree import FrontMatter, Line, Span

_CLOSERS = {"---": ("---", "..."), "+++": ("+++",)}
_YAML_KEY = re.compile(
    r"""(?P<key>[\w$@][\w./:-]{0,60}(?: [\w.()/-]{1,30}){0,3}?|"[^"]+"|'[^']+') ?:(?:\s|$)"""
)
_YAML_REST = re.compile(r"[\s#\]}]|-(?:\s|$)")
_TOML_KEY = re.compile(r"""(?P<key>[\w."-]+)\s*=|\[\[?[\w."-]+\]\]?\s*$""")
_STORY_FIELD = re.compile(r"(?:story ?)?(?:id|key|title|points|estimate|epic)", re.IGNORECASE)


def split_front_matter(source: Source) -> tuple[FrontMatter | None, Source]:
    """The front matter, if the text begins with any, and the rest of the text."""
    lines = source.lines
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    opener = lines[start].strip() if lines else ""
    if opener not in _CLOSERS:
        return None, source
    below = range(start + 1, len(lines))
    end = next((index for index in below if lines[index].rstrip() in _CLOSERS[opener]), start)
    inside = lines[start + 1 : end]
    if end == start or not (_is_toml(inside) if opener == "+++" else _is_yaml(inside)):
        return None, source
    key = _TOML_KEY if opener == "+++" else _YAML_KEY
    fields = _story_fields(Source(inside, source.numbers[start + 1 : end]), key)
    title = fields["title"].text.partition(": ")[2] if "title" in fields else ""
    # A file that holds one story may give its title here, with its id, points or epic.
    of_story = len(fields) > 1 and any(name.endswith("title") for name in fields)
    matter = FrontMatter(source.numbers[start], title, tuple(fields.values()) if of_story else ())
    return matter, Source(lines[end + 1 :], source.numbers[end + 1 :])


def settings_of(content: str) -> dict[str, str]:
    """The front matter's top-level settings. A list, or a value of several lines, is joined."""
    lines = source_lines(content, [])
    matter, rest = split_front_matter(Source(lines, range(1, len(lines) + 1)))
    if matter is None:
        return {}
    key = _TOML_KEY if lines[matter.line - 1].strip() == "+++" else _YAML_KEY
    settings: list[list[str]] = []
    for line in lines[matter.line : len(lines) - len(rest.lines) - 1]:
        if found := key.match(line):
            settings.append([(found["key"] or "").strip("\"'"), line[found.end() :].strip()])
        elif settings and line.strip()[:1] not in ("", "#"):
            settings[-1].append(line.strip())
    return {name: _joined(first, more) for name, first, *more in settings}


def _joined(first: str, more: Sequence[str]) -> str:
    if listed := re.fullmatch(r"\[(?!\[)([^\]]*)\]", _value(first)):
        return ", ".join(_value(each.strip()) for each in listed[1].split(","))
    between = ", " if all(line.startswith("- ") for line in more) else " "
    return between.join(filter(None, (_value(each.removeprefix("- ")) for each in (first, *more))))


def _is_toml(lines: Sequence[str]) -> bool:
    settings = [line.strip() for line in lines if line.strip()[:1] not in ("", "#")]
    return not settings or bool(_TOML_KEY.match(settings[0]))


def _is_yaml(lines: Sequence[str]) -> bool:
    filled = [line for line in lines if line.strip()]
    settings = [line for line in filled if not line.startswith("#")]
    if not settings or not _YAML_KEY.match(settings[0].lstrip()):
        return not lines
    keys = [found for line in settings if (found := _YAML_KEY.match(line.lstrip()))]
    spelt_as_code = keys[0]["key"][0].islower() or "_" in keys[0]["key"]
    if not all(_YAML_KEY.match(line) or _YAML_REST.match(line) for line in settings):
        return spelt_as_code and len(filled) == len(lines)
    if spelt_as_code:
        return True
    # "Owner: Pim" is text too, if it is set off by a blank line or a heading, or is a sentence.
    sentences = all(line.rstrip().endswith((".", "!", "?")) for line in settings)
    return lines[0] == settings[0] and not sentences


def _story_fields(inside: Source, key: re.Pattern[str]) -> dict[str, Line]:
    fields: dict[str, Line] = {}
    for number, line in zip(inside.numbers, inside.lines, strict=True):
        found = key.match(line)
        name = re.sub("[_-]", " ", found["key"] or "") if found else ""
        if found and _STORY_FIELD.fullmatch(name):
            value = _value(line[found.end() :].strip())
            fields.setdefault(name.casefold(), Line(number, (Span(f"{name}: {value}"),), True))
    return fields


def _value(typed: str) -> str:
    """Without its quotes, and without a comment after it."""
    quoted = re.match(r"""(["'])(.*?)\1\s*(?:#|$)""", typed)
    if re.fullmatch(r"[>|][+-]?", typed):  # The value is on the lines below.
        return ""
    return (quoted[2] if quoted else typed.partition(" #")[0]).partition("<!--")[0].strip()
