"""markdown-it-py, set up for what people type: CommonMark, GFM, and no raw HTML but `<br>`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, lheading, list_block, paragraph
from markdown_it.rules_block.table import getLine
from markdown_it.rules_core import StateCore, linkify
from markdown_it.rules_inline import StateInline, escape, newline
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_def

from whyledger.documents.markdown.tables import lenient_table
from whyledger.errors import Invalid

# A quote takes one level, a list two. Twenty levels of list fit, and so does Python's stack.
MAX_DEPTH = 40

# Where an inline rule can begin. markdown-it would stop wherever a plugin might, too.
MARKUP = r"[\\`*_~\[\]]|!\[|://|<(?!\s)|&(?!\s)"

_BR = re.compile(r"</?br\s{0,3}/?>", re.IGNORECASE)
_CROWDED_BRACKET = re.compile(r"!?\[(?:[^\[\]]*\[){6}")
_ASIDE_TAGS = ("<aside>", "</aside>")
_CONTENTS = re.compile(r"(?:\[toc\]|\[\[_?toc_?\]\]|\{:?toc\}|\$\{toc\})\s*", re.IGNORECASE)
_FOOTNOTE = re.compile(r"\[\^([^\[\]\s]+)\]")
_WIKI_LINK = re.compile(
    r"(?<![\w\]])(?P<embed>!?)\[\[(?P<target>(?:[^\W\d]|#|\d+[ _-]+\w)[^\[\]|\n]{0,300})"
    r"(?:\|(?P<label>[^\[\]\n]{1,300}))?\]\](?![(\[])"
)


@dataclass
class Notes:
    """What the rules learn during one parse."""

    numbers: Sequence[int]  # of each line, in the stored text
    warnings: list[str] = field(default_factory=list)
    filled_cells: int = 0


class _Dialect(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Parse every link, so that one we will not publish keeps its label and is reported."""
        return True

    def normalizeLinkText(self, link: str) -> str:  # noqa: N802
        """Show an address as it was typed."""
        return link


@cache
def dialect() -> MarkdownIt:
    """The parser. It needs a `Notes` under "notes" in its environment."""
    options = {"html": False, "linkify": True, "tasklists": True, "maxNesting": MAX_DEPTH + 3}
    md = _Dialect("commonmark", options).enable(["table", "strikethrough", "linkify"])
    # Guessing would make links of `README.md` and `setup.py`.
    md.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # type: ignore[union-attr]
    md.linkify.add("ftp:", None).add("//", None)  # type: ignore[union-attr]
    md.disable(["html_block", "html_inline"])
    md.block.ruler.before("table", "depth", _depth)
    md.block.ruler.before("table", "prose", _prose)
    md.block.ruler.at("table", lenient_table, {"alt": ["paragraph", "reference"]})
    md.block.ruler.at("list", _list, {"alt": ["paragraph", "reference", "blockquote"]})
    md.block.ruler.before(
        "reference", "footnote", footnote_def, {"alt": ["paragraph", "reference"]}
    )
    md.block.ruler.before("reference", "contents", _contents, {"alt": ["paragraph"]})
    md.block.ruler.before("reference", "aside", _aside, {"alt": ["paragraph"]})
    md.inline.ruler.at("newline", partial(_noting_breaks, newline))
    md.inline.ruler.at("escape", partial(_noting_breaks, escape))
    md.inline.ruler.before("autolink", "br", _br)
    md.inline.ruler.before("link", "crowded_bracket", _crowded_bracket)
    md.inline.ruler.before("link", "footnote", _footnote)
    md.inline.ruler.before("link", "wiki_link", _wiki_link)
    md.inline.ruler.after("link", "unclosed_bracket", _unclosed_bracket)
    md.core.ruler.at("linkify", _linkify)
    md.inline.terminator_re = re.compile(rf"\n|{MARKUP}")
    return md


def block_tokens(lines: Sequence[str], env: dict[str, Any]) -> list[Token]:
    """The blocks of a text, with what is inside each still unparsed."""
    return dialect().block.parse("\n".join(lines), dialect(), env, []) or []


def _depth(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Refuse just before the depth at which markdown-it would drop the rest unannounced."""
    if state.level > MAX_DEPTH:
        line = state.env["notes"].numbers[start]
        raise Invalid(
            f"Line {line} is nested too deeply. Use at most {MAX_DEPTH // 2} levels of "
            f"lists, or {MAX_DEPTH} of quotes.",
            code="nested_too_deeply",
            line=line,
        )
    return False


def _prose(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that begins with a letter and has no bar need not be tried as every other block."""
    line = getLine(state, start)
    if not line[0].isalpha() or "|" in line or state.is_code_block(start):
        return False
    return lheading(state, start, end, silent) or paragraph(state, start, end, silent)


def _list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Under a lead-in, a list may begin at any number. CommonMark allows only 1."""
    parent = state.parentType
    if silent and getLine(state, start)[:1].isdigit():
        led = getLine(state, start - 1).rstrip().endswith((":", "**"))
        state.parentType = "root" if led else parent
    found = list_block(state, start, end, silent)
    state.parentType = parent
    return found


def _contents(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not _CONTENTS.fullmatch(getLine(state, start)):
        return False
    if not silent:
        state.push("contents", "", 0).map = [start, start + 1]
        state.line = start + 1
    return True


def _aside(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Notion exports a callout between `<aside>` and `</aside>`, each on a line of its own."""
    if getLine(state, start).rstrip() != "<aside>":
        return False
    tags = (n for n in range(start + 1, end) if getLine(state, n).rstrip() in _ASIDE_TAGS)
    close = next(tags, start)
    if getLine(state, close).rstrip() != "</aside>":
        return False
    if not silent:
        state.push("aside_open", "aside", 1).map = [start, close + 1]
        line_max, state.lineMax, state.line = state.lineMax, close, start + 1
        state.md.block.tokenize(state, start + 1, close)
        # Text that is indented less has ended the list item that the callout began in.
        state.line += state.line >= close
        state.lineMax = line_max
        state.push("aside_close", "aside", -1)
    return True


def _footnote(state: StateInline, silent: bool) -> bool:
    """The sign of a footnote that is defined. In a link's label, its brackets are skipped."""
    found = None if silent else _FOOTNOTE.match(state.src, state.pos, state.posMax)
    if not found or found[1].casefold() not in state.env.get("footnote_labels", ()):
        return False
    state.push("footnote", "", 0).meta["label"] = found[1].casefold()
    state.pos = found.end()
    return True


def _wiki_link(state: StateInline, silent: bool) -> bool:
    """Obsidian's `[[#Heading]]`, `[[Page|label]]` and `![[picture.png]]`."""
    found = None if silent else _WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not found or state.linkLevel:
        return False
    name = found["target"].lstrip("#").replace("#", " > ")
    state.push("link_open", "a", 1).attrs["href"] = found["target"]
    state.push("text", "", 0).content = name if found["embed"] else found["label"] or name
    state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


def _br(state: StateInline, silent: bool) -> bool:
    if not (found := _BR.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("br", "br", 0).meta["end"] = found.end()
    state.pos = found.end()
    return True


def _crowded_bracket(state: StateInline, silent: bool) -> bool:
    """No real label opens six brackets in a row, and trying each as a link is very slow."""
    if not _CROWDED_BRACKET.match(state.src, state.pos, state.posMax):
        return False
    if not silent:
        state.append_pending(state.src[state.pos])
    state.pos += 1
    return True


def _unclosed_bracket(state: StateInline, silent: bool) -> bool:
    """A label cannot close if a bracket inside it does not, so the search for its end stops."""
    if not silent or state.src[state.pos] != "[":
        return False
    # The link rule has just searched from here, and left its steps in the cache.
    position, depth = state.pos + 1, 1
    while position < state.posMax:
        after, char = state.cache.get(position), state.src[position]
        depth += (char == "[" and after == position + 1) - (char == "]")
        if after is None or not depth:
            return False
        position = after
    state.pos = state.posMax
    return True


def _linkify(state: StateCore) -> None:
    if "://" in state.src or "mailto:" in state.src.casefold():
        linkify(state)


def _noting_breaks(
    rule: Callable[[StateInline, bool], bool], state: StateInline, silent: bool
) -> bool:
    """Note where each line begins: counting breaks would miss those inside code spans."""
    found = rule(state, silent)
    if found and not silent and state.tokens and state.tokens[-1].tag == "br":
        state.tokens[-1].meta.setdefault("end", state.pos)
    return found
