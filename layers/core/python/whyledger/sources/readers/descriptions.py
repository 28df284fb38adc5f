"""The long text of a cell: plain, in Jira's wiki markup, or in Azure DevOps's HTML."""

import re

from whyledger.documents.markdown.flat import Unit, units
from whyledger.documents.markdown.parse import parse
from whyledger.documents.prose import as_line, escaped
from whyledger.sources.readers.tables import inline, unstruck

_HTML = re.compile(r"\s*<(?:div|p|ul|ol|span)\b.*</", re.IGNORECASE | re.DOTALL)
_HEADING = re.compile(r"(?:h[1-6]\.|#{2,6}(?= [A-Z][\w ]+:?$)) +(.+)|\*\*?([^*]+?)\*\*?:?$")
_ITEM = re.compile(r"(?:(?P<marks>[*#]{1,6}|[-•])|(?P<number>\d{1,3})[.)]) +(?P<text>.+)")
_MACRO = re.compile(
    r"\{(?:color|panel|quote|noformat|code)(?::[^{}]*)?\}|!\S+\.\w{3,4}(?:\|[^!]*)?!"
)
_STYLED = re.compile(
    r"\[(?P<label>[^\[\]|]*)\|(?P<address>https?://[^\s\]|()]+)(?:\|[\w-]+)?\]"
    r"|(?<![\w*])\*\*?(?P<bold>[^\s*](?:[^*]{0,200}[^\s*])?)\*\*?(?![\w*])"
    r"|\{\{(?P<code>[^{}`]+)\}\}"
)


def markdown_of(cell: str) -> str:
    """Headings become bold lines, so that the text stays inside its story."""
    if unstruck(cell)[1]:
        return inline(cell)
    if _HTML.match(cell):
        from whyledger.sources.readers import html

        return re.sub(r"(?m)^#+ (.*)", r"**\1**", html.markdown_of(cell)).strip()
    lines: list[str] = []
    depth = 0
    for line in map(str.strip, _MACRO.sub("", cell).splitlines()):
        heading, item = _HEADING.match(line), _ITEM.fullmatch(line)
        if depth and not item:
            lines.append("")
        depth = min(len(item["marks"] or "#"), depth + 1) if item and not heading else 0
        if heading:
            lines += ["", f"**{escaped((heading[1] or heading[2]).strip('* '))}**", ""]
        elif item:
            marker = "1." if item["number"] or item["marks"].endswith("#") else "-"
            lines.append(f"{'    ' * (depth - 1)}{marker} {_styled(item['text'])}")
        else:
            lines.append(f"{_styled(line)}  " if line else "")
    return re.sub(r" *\n\n+", "\n\n", "\n".join(lines)).strip()


def lines_of(cell: str) -> list[str]:
    """Its lines as words, with the marks of a list where it has one."""
    if _HTML.match(cell) or unstruck(cell)[1]:
        return [unit.text for unit in units(parse(markdown_of(cell)).blocks) if _stands(unit)]
    lines = (_MACRO.sub("", line).strip() for line in cell.splitlines())
    return [re.sub(r"^[*#]+ +", "- ", re.sub(_STYLED, _words, line)) for line in lines if line]


def _stands(unit: Unit) -> bool:
    return not any(span.struck for span in unit.spans)


def _words(found: re.Match[str]) -> str:
    return found["bold"] or found["code"] or f"{found['label']} ({found['address']})"


def _styled(line: str) -> str:
    parts, at = [], 0
    for found in _STYLED.finditer(line):
        parts.append(escaped(line[at : found.start()]))
        if found["address"]:
            parts.append(f"[{escaped(found['label'] or found['address'])}]({found['address']})")
        else:
            parts.append(f"**{escaped(found['bold'])}**" if found["bold"] else f"`{found['code']}`")
        at = found.end()
    return as_line("".join([*parts, escaped(line[at:])]))
