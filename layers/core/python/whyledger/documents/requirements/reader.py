"""Finds a PRD's functional requirements, and leaves out its goals, metrics, risks and non-goals."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from whyledger.documents import marks, quotations
from whyledger.documents.backlog.typography import bare
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.source import blanked
from whyledger.documents.prose import plain
from whyledger.documents.requirements import labels, shapes
from whyledger.documents.requirements.nodes import Node, outline, with_typed_headings
from whyledger.documents.requirements.parts import (
    Requirement,
    criteria_in,
    gathered,
    priority_in,
    untagged,
)
from whyledger.documents.requirements.repeats import LooseCriterion, merged, share_out
from whyledger.documents.requirements.words import Words


@dataclass(frozen=True)
class _Place:
    """Where in the PRD a node stands."""

    role: labels.Role | None = None
    group: str = ""
    about_group: tuple[str, ...] = ()
    priority: str = ""
    section: str = ""
    """The name of the outermost section around it that holds requirements."""
    is_minor: bool = False
    """It is in a section about something else, like a roadmap, that names features in passing."""

    @property
    def is_wanted(self) -> bool:
        return self.role not in (None, "aside")


@dataclass(frozen=True)
class _Candidate:
    role: labels.Role | None
    requirement: Requirement


Found = Iterator[_Candidate | LooseCriterion]


def requirements_in(prd: str) -> list[Requirement]:
    """In reading order, each once.

    Stories that the PRD spells out always count. A list of features counts unless it only sums up
    a longer list of requirements. Journeys, then the scope, then any other list item that says what
    someone can or must do, count only where there is nothing more exact.
    """
    nodes = _outline(prd)
    is_list = all(node.kind == "item" for node in nodes)
    found = [each for node in nodes for each in _within(node, _Place("scope" if is_list else None))]
    candidates = [each for each in found if isinstance(each, _Candidate)]
    summaries = _summaries(candidates)
    candidates = [
        each
        for each in candidates
        if not (each.role == "features" and each.requirement.section in summaries)
    ]
    chosen: list[_Candidate] = []
    for roles in (("requirements", "stories", "features"), ("journeys",), ("scope",), (None,)):
        chosen = chosen or [each for each in candidates if each.role in roles]
    requirements = merged([(each.role, each.requirement) for each in chosen])
    share_out([each for each in found if isinstance(each, LooseCriterion)], requirements)
    return requirements


def _summaries(candidates: list[_Candidate]) -> set[str]:
    """The lists of features that only sum up what the PRD says more fully elsewhere."""
    exact = [each.requirement.section for each in candidates if each.role == "requirements"]
    lists: defaultdict[str, list[Requirement]] = defaultdict(list)
    for each in (each for each in candidates if each.role == "features"):
        lists[each.requirement.section].append(each.requirement)
    bare_names = {
        section
        for section, members in lists.items()
        if all(x.text and x.text.count(" ") < 2 and not (x.group or x.details) for x in members)
    }
    shorter = {section for section, members in lists.items() if len(members) <= len(exact)}
    return (shorter | (bare_names if lists.keys() - bare_names else set())) - set(exact)


def _outline(prd: str) -> list[Node]:
    standing = marks.unfinished(prd)
    on_line: defaultdict[int, str] = defaultdict(str)
    for mark in standing:
        if mark.ref and mark.sentence:
            on_line[mark.sentence.line] += marks.changed(
                mark.ref, mark.replaced_by, mark.wording, None
            )
    places = [(mark.start, mark.end) for mark in standing if mark.kind == "changed"]
    own = blanked(blanked(prd, places), [each.span for each in quotations.find(prd)])
    nodes = outline(list(with_typed_headings(parse(own).blocks)), on_line)
    # "Product Requirements Document" on top does not make every section a requirement.
    title = next((node for node in nodes if node.kind == "heading"), None)
    if title and _is_title(title):
        at = next(at for at, node in enumerate(nodes) if node is title)
        nodes[at : at + 1] = title.children
    return nodes


def _is_title(heading: Node) -> bool:
    """A first heading names the document, unless all that it holds is requirements."""
    parts = [each for each in heading.children if each.kind in ("heading", "title")]
    roles, role = {labels.role(each.text) for each in parts}, labels.role(heading.text)
    if role in ("aside", "excluded"):
        return bool(roles - {None, "aside", "excluded"})
    names_document = heading.rank == 1 or labels.DOCUMENT.search(heading.text)
    return not heading.id and (role is None or bool(names_document and roles - {None}))


def _within(node: Node, place: _Place) -> Found:
    """The requirements that a node is or holds."""
    if node.words.struck or (labels.is_other(node.id) and not shapes.holds_numbered(node)):
        return
    names = shapes.names_a_part(node)
    role = labels.role(node.label or node.text) if names and not node.id else None
    if role == "excluded" or (not node.id and _is_left_out(node, names=names)):
        return
    if node.part == "criteria":
        yield from (LooseCriterion(each, place.group, place.section) for each in criteria_in(node))
        return
    if role == "features" and not labels.is_generic(node.text) and node.text:
        # "Feature 2: Review" may be a group, or one requirement.
        inside = place if place.is_wanted else replace(place, role=role)
        if not shapes.has_list(node) and _is_requirement(node, inside):
            yield from _one(node, inside)
            return
    if node.part == "note" and node.kind == "item" and shapes.states_a_feature(node):
        yield from _one(replace(node, words=node.whole, part=None), place)
        return
    if node.part and not role:
        # A label like "Description" over a group, with no requirement for it to be a part of.
        if node.is_need or (node.part == "text" and not node.text and shapes.has_list(node)):
            yield from _members(node, place) if not node.text else _one(node, place)
        return
    if role or not _is_requirement(node, place):
        yield from _members(node, _entered(node, place, role))
    else:
        yield from _one(node, place)


def _is_left_out(node: Node, *, names: bool) -> bool:
    """A line like "Out of scope: fax" or "Goal: grow" among the requirements."""
    label = "" if names or node.words.cites else node.words.label
    return bool(label) and labels.is_remark(label)


def _is_requirement(node: Node, place: _Place) -> bool:
    """As against a group of requirements, or text that is neither."""
    if node.kind == "row" or node.is_need:
        return True
    inside = list(shapes.outside_fields(node))
    numbered = any(each.id and not labels.is_other(each.id) for each in inside)
    if numbered or sum(each.is_need for each in inside) > 1:
        return False
    has_criteria = any(
        each.part == "criteria" or shapes.is_scenario(each) for each in node.children
    )
    if not node.id and any(map(shapes.lists_requirements, node.children)):
        return has_criteria and place.is_wanted and not shapes.lists_statements(node)
    if node.id:
        return True
    if any(each.is_need for each in node.children):
        return node.kind != "heading" or [each.kind for each in node.children] != ["item"]
    if node.kind in ("item", "line") and not shapes.names_a_part(node):
        return not shapes.leads_in(node)
    if shapes.ONLY_PRIORITY.fullmatch(labels.name(node.text)) or not place.is_wanted:
        return False
    described = (
        each.part == "text" and each.kind == "item" and each.text for each in node.children
    )
    if has_criteria or place.role == "journeys" or any(described):
        return True
    under = [each for each in node.children if not each.part]
    if all(each.kind == "line" and not (each.children or each.words.label) for each in under):
        return bool(node.children) and sum(bool(shapes.SHALL.search(x.text)) for x in under) < 2
    if shapes.lists_statements(node) or any(map(shapes.is_subsection, under)):
        return False
    if node.kind == "item" and (place.group or place.role == "features"):
        return True  # it names a feature, or stands under an epic already
    return place.role in ("features", "scope") and shapes.is_described(node)


def _entered(node: Node, place: _Place, role: labels.Role | None) -> _Place:
    """The place of what stands under a node."""
    if found := shapes.ONLY_PRIORITY.fullmatch(labels.name(node.text)):
        role = place.role if place.is_wanted else role or "features"
        return replace(place, role=role, priority=plain(found["priority"]))
    words, priority = untagged(node.words)
    name = labels.name(words.text)
    stated = (priority_in(each) for each in node.children if each.part == "priority")
    place = replace(place, priority=next(filter(None, [plain(priority), *stated]), place.priority))
    if role == "aside" and place.is_wanted and labels.may_name_a_feature(name):
        role = None
    elif role == "aside":
        return _Place(role, is_minor=True)
    elif role == "stories" or (role and name.lower().startswith("functional")):
        place = place if place.is_wanted else replace(place, section=name, is_minor=False)
    elif place.role == "journeys" or (
        role in ("features", "scope")
        and (place.role in ("requirements", "stories") or (place.is_wanted and node.kind == "line"))
    ):
        role = place.role
    elif role and not place.is_wanted:
        in_passing = place.role or (place.group and not labels.is_generic(node.text))
        place = replace(place, section=name, is_minor=bool(in_passing))
    names = node.kind == "heading" or ((node.id or shapes.names_a_part(node)) and words.is_phrase)
    is_area = place.is_wanted or labels.is_epic(node.text) or role in (None, "requirements")
    specific = name and is_area and not (labels.is_generic(name) or shapes.is_speech(node))
    if names and specific:
        about = shapes.about(node)
        about_group = (about,) if about and not shapes.SHALL.search(about) else ()
        place = replace(place, group=plain(labels.without_suffix(name)), about_group=about_group)
    return replace(place, role=role or place.role)


def _members(node: Node, place: _Place) -> Found:
    """Where some of its parts are plainly requirements, the prose around them only explains."""
    children = node.children
    if labels.OPEN_ENDED.search(node.text):
        lead = node.words.between(0, len(node.text) - 1)
        children = [c if c.part else replace(c, words=c.words.completing(lead)) for c in children]
    if place.is_wanted and any(each.part == "id" for each in children):
        children = [Node("row", Words(), children=children)]
    listed = any(each.kind != "line" or each.children or each.id for each in children)
    exact = place.role in ("features", "journeys") and any(map(shapes.lists_requirements, children))
    for child in children:
        plainly = child.id or child.is_need or child.kind in ("heading", "title", "row")
        if exact and not (plainly or shapes.lists_requirements(child)):
            continue
        if child.kind == "line" and not (plainly or child.part or child.text.endswith(":")):
            stated = shapes.SHALL.search(child.text) or (
                child.words.label and (child.words.opens_bold or " " in child.words.label)
            )
            if shapes.ANNOUNCES.search(child.text) or (listed and not stated):
                continue
            if not stated and place.role == "scope" and not labels.MODAL.search(child.text):
                continue
        yield from _within(child, place)


def _one(node: Node, place: _Place) -> Found:
    narrative = place.role == "journeys" or bool(
        re.match(r"(?i)uc|.*(?:journey|flow|case)", node.id)
    )
    found = gathered(node, narrative=narrative)
    if not found or (not node.id and bare(node.text).endswith("?")):
        return
    role = place.role
    in_earnest = node.kind != "line" or "SHALL" in found.text
    numbered = next(filter(labels.is_functional, found.ids), "").lower()
    if numbered and (role != "aside" or (found.text and not numbered.startswith("req"))):
        role = "stories" if numbered.startswith(("us", "story")) else "requirements"
    elif role == "aside":
        return
    elif labels.is_epic(node.text) or place.is_minor:
        role = "scope"
    elif found.need and role != "requirements":
        role = "stories"
    elif role != "stories" and shapes.SHALL.search(found.text) and (role or in_earnest):
        role = "requirements"
    elif role is None and narrative:
        role = "journeys"
    elif role is None and re.fullmatch(r"R-?[\d.]+", node.id):
        role = "requirements"
    elif (
        role is None
        and not found.ids
        and (node.kind == "line" or not labels.MODAL.search(found.text))
    ):
        return
    if not found.group:
        found.group, found.about_group = place.group, place.about_group
    found.priority = found.priority or place.priority
    found.section = place.section
    yield _Candidate(role, found)
