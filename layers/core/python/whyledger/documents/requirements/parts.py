"""One requirement, gathered from a node and what stands under it."""

import re
from dataclasses import dataclass, field, replace

from whyledger.documents.backlog import estimates, sentences
from whyledger.documents.backlog.criteria import STEP, Criteria
from whyledger.documents.backlog.typography import bare, pattern
from whyledger.documents.prose import plain
from whyledger.documents.requirements import labels
from whyledger.documents.requirements.nodes import Node
from whyledger.documents.requirements.titles import title_of
from whyledger.documents.requirements.words import Words

_TAG = rf"(?:priority:? ?)?(?P<priority>{labels.PRIORITY})"
_TAGS = [
    pattern(rf" ?[\[(]{_TAG}[\])]:?(?= |\.?$)"),
    pattern(rf"(?:(?<=\.)| [-–—|]) {_TAG}\.?$"),
    pattern(r"^(?P<priority>p[0-4])(?: ?:| [-–—]) "),
]
_LATER = pattern(r"[\[(](?P<remark>[^()\[\]]{1,30})[\])]\.?$|^[\[(](?P<lead>[^()\[\]]{1,30})[\])]")
_GAP = pattern(
    r"\[(?:gap|needs clarification):[^\[\]]*\]|\[[^\[\]]*\]$|^(?:tb[dc]|todo|n/a|none)\W*$"
)
_MOSCOW = {"M": "Must", "S": "Should", "C": "Could", "W": "Won't"}
_NARRATIVE_CHARS = 300


@dataclass
class Requirement:
    """Each text is one line of Markdown."""

    text: str = ""
    title: str = ""
    """Empty unless the PRD names it."""
    need: str = ""
    """Its "As a" sentence."""
    ids: list[str] = field(default_factory=list)
    criteria: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    priority: str = ""
    points: str = ""
    group: str = ""
    section: str = ""
    """The part of the PRD that holds it, as plain text."""
    about_group: tuple[str, ...] = ()
    """What the PRD says of the group as a whole."""
    is_narrative: bool = False
    """Its text describes something, and is no statement that a tester could check."""


def untagged(words: Words) -> tuple[Words, str]:
    """The words without a priority in brackets or at either end, and that priority."""
    for tag in _TAGS:
        if found := tag.search(words.text):
            before, after = words.between(0, found.start()), words.after(found.end())
            return Words(before.spans + after.spans, words.mark), found["priority"]
    return words, ""


def gathered(node: Node, *, narrative: bool) -> Requirement | None:
    """None if it is empty, struck through, an unfilled template, or marked as left out."""
    words, priority = untagged(node.words)
    found = Requirement(ids=[node.id] * bool(node.id), priority=priority)
    remark = _LATER.search(words.text)
    statuses = [remark["remark"] or remark["lead"]] if remark and not words.cites else []
    statuses += [words.after(remark.end()).text] if remark and remark["lead"] else []
    criteria = Criteria()
    named = node.children and words.is_phrase and words.is_bold
    if (node.kind in ("heading", "title") or named) and not node.is_need:
        name = labels.name(words.text)
        start = words.text.find(name)
        _add_name(found, words.between(start, start + len(name)))
    else:
        _add_statement(found, words)
    for child in node.children:
        if child.words.struck and child.part in ("id", "title", "text"):
            return None
        if child.part in ("status", "priority"):
            statuses.append(child.text)
        _add(found, child, criteria, narrative=narrative)
    found.criteria = _lines(criteria)
    said = re.sub(rf"^{re.escape(found.title)}(?::| [-–—]|\.) ", "", found.text)
    if not (found.text or found.need):
        found.text = found.title
        if found.criteria and not words.mark and not words.cites:
            found.text = ""
    found.is_narrative = narrative or len(found.text) > _NARRATIVE_CHARS
    if found.need and labels.is_generic(found.title):
        found.title = ""
    if found.title:
        found.title = title_of(found.title)
        if " " not in found.title and node.kind not in ("heading", "title") and said:
            # A label like "Create" says too little in a list of issues.
            found.title += f": {title_of(said)}"
    elif found.criteria and not found.need and found.text[-1:] in ("", ":"):
        found.title = title_of(f"{found.text} {', '.join(found.criteria)}")
    unfilled = any(sentences.is_unfilled(x.replace("\\", "")) for x in (found.need, found.text))
    left_out = any(labels.LEFT_OUT.match(each) for each in [*statuses, found.priority])
    worded = found.need or found.title or any(map(str.isalnum, _GAP.sub("", found.text)))
    other = any(map(labels.is_other, found.ids))
    return found if worded and not (unfilled or left_out or other or node.words.struck) else None


def _add_name(found: Requirement, words: Words) -> None:
    if words.is_phrase or not labels.MODAL.search(words.text):
        found.title = words.markdown.rstrip(":")
    else:
        found.text = words.markdown


def _add_statement(found: Requirement, words: Words) -> None:
    rest = words.after_label
    if words.label and not words.cites and not sentences.is_sentence(words.text):
        names_it = words.opens_bold or sentences.is_sentence(rest.text)
        if names_it and not found.title:
            found.title = plain(words.label if words.label[0] in '"“' else bare(words.label))
        words = rest if sentences.is_sentence(rest.text) else words
    if sentences.is_sentence(words.text) and not found.need:
        found.need = words.markdown
    elif not found.text:
        found.text = words.markdown
    elif words.text:
        found.details.append(words.markdown)


def _add(found: Requirement, node: Node, criteria: Criteria, *, narrative: bool) -> None:
    values = [node.words] * bool(node.text) + [each.words for each in node.below() if each.text]
    first = values[0] if values else Words()
    if node.part == "criteria":
        _add_criteria(criteria, node, 0)
    elif not values:
        return
    elif node.part == "id":
        found.ids += [first.markdown] * (not first.text.rstrip(".").isdigit())
    elif node.part == "priority":
        found.priority = priority_in(node) or found.priority
    elif node.part == "points":
        found.points = first.markdown if estimates.points(first.text) is not None else ""
    elif node.part == "group":
        found.group = first.markdown
    elif node.part == "title" and not found.title and not sentences.is_sentence(first.text):
        _add_name(found, first)
    elif node.part in ("title", "text"):
        if node.part == "text" and len(values) == 1 and _is_name(found, first):
            found.title, found.text = found.text, ""
        for words in values:
            _add_statement(found, words)
    elif node.part or labels.role(node.words.label or node.text) in ("aside", "excluded"):
        said = "; ".join(each.markdown for each in values)
        found.details.append(f"{plain(node.label)} — {said}" if node.label else said)
    elif node.is_need and not found.need:
        found.need = node.words.markdown
        for child in node.children:
            _add(found, child, criteria, narrative=narrative)
    elif node.kind == "row":
        _add_criteria(criteria, Node("line", Words(), children=[node]), 0)
    elif (node.kind == "item" and not narrative) or is_criterion(node):
        _add_criteria(criteria, node, 1)
    elif not narrative and found.text and _introduces_values(node):
        listed = ", ".join(each.markdown for each in values[1:])
        criteria.add(f"{node.words.markdown.rstrip(':')}: {listed}", 1)
    elif node.kind == "item":
        found.details.append("Step — " + "; ".join(each.markdown for each in values))
    else:
        leads = node.text.endswith(":") and node.children and (found.text or " " not in node.text)
        if node.kind == "line" and not leads:
            _add_statement(found, node.words)
        for child in node.children:
            _add(found, child, criteria, narrative=narrative)


def _introduces_values(node: Node) -> bool:
    """Under "Store:" or "Formats", items like "PDF" make no sense alone."""
    short = all(x.kind == "item" and len(x.text.split()) < 4 for x in node.below())
    return bool(node.children) and short and not labels.is_generic(node.text)


def priority_in(node: Node) -> str:
    """A field's value or, under "Description and priority", the one that its prose names."""
    text = bare(" ".join(each.text for each in (node, *node.below())).strip())
    if len(text.split()) <= 4:
        return plain(_MOSCOW.get(text, text.rstrip(".")))
    named = re.search(rf"(?i)priority(?: is| ?[:=])? ({labels.PRIORITY})\b|(\w+) priority\b", text)
    return plain(named[1] or named[2]) if named else ""


def _is_name(found: Requirement, more: Words) -> bool:
    """In a row with "Requirement" and "Description", the first is the name if it is a phrase."""
    return bool(found.text and not found.title and Words.plain(found.text).is_phrase and more.text)


def is_criterion(node: Node) -> bool:
    step = STEP.match(bare(node.text))
    return node.id.startswith("AC") or bool(step and (step["given"] or step["opening"]))


def criteria_in(node: Node) -> list[str]:
    """Those under a label that belongs to no single requirement, each with any id that it has."""
    found = []
    for part in [each for each in node.children if each.id and each.children]:
        criteria = Criteria()
        _add_criteria(criteria, Node("line", Words(), children=part.children), 0)
        found += [f"{part.id}: {each}" for each in _lines(criteria)]
    criteria = Criteria()
    rest = [each for each in node.children if not (each.id and each.children)]
    named = [replace(each, label=each.id) if each.id else each for each in rest]
    _add_criteria(criteria, replace(node, children=named), 0)
    return found + _lines(criteria)


def _add_criteria(criteria: Criteria, node: Node, depth: int) -> None:
    if node.text:
        label = f"{plain(node.label)}: " if node.label and node.part != "criteria" else ""
        criteria.add(label + node.words.markdown, depth)
    deeper = depth + 1 if node.text or not depth else depth
    for child in node.children:
        if child.kind == "row":
            cells = (each.words.markdown for each in child.children if each.part != "id")
            criteria.add(", ".join(filter(None, cells)), deeper)
        elif child.kind == "cell":  # it may hold a whole list, whose bullets were escaped
            criteria.add_part(re.sub(r"^(\d*)\\(?=[-*+.)] )", r"\1", child.words.markdown))
        else:
            _add_criteria(criteria, child, deeper)


def _lines(criteria: Criteria) -> list[str]:
    """A criterion of several lines becomes one."""
    joined = (re.sub(r"(?<![.:,;])\n", "; ", each).replace("\n", " ") for each in criteria.texts())
    return [each for each in joined if each]
