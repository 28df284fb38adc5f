"""Finds a PRD's functional requirements, and leaves out its goals, metrics, risks and non-goals."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from whyledger.documents import marks
from whyledger.documents.backlog.typography import bare
from whyledger.documents.markdown.parse import parse
from whyledger.documents.prose import plain
from whyledger.documents.requirements import labels, shapes
from whyledger.documents.requirements.nodes import Node, outline
from whyledger.documents.requirements.parts import (
    Requirement,
    criteria_in,
    gathered,
    priority_in,
    untagged,
)
from whyledger.documents.requirements.repeats import LooseCriterion, merged, share_out
from whyledger.documents.requirements.words import Words
from whyledger.documents.statements import blanked


@dataclass(frozen=True)
class _Place:
    """Where in the PRD a node stands."""

    role: labels.Role | None = None
    group: str = ""
    about_group: tuple[str, ...] = ()
    priority: str = ""
    section: int = 0
    """Tells apart the outermost sections that hold requirements."""
    in_schedule: bool = False
    """A roadmap names features again, to say when."""
    among_features: bool = False
    """Most headings beside it each describe one feature in prose."""

    @property
    def is_wanted(self) -> bool:
        return self.role not in (None, "aside")


@dataclass(frozen=True)
class _Candidate:
    role: labels.Role | None
    section: int
    requirement: Requirement


Found = Iterator[_Candidate | LooseCriterion]


def requirements_in(prd: str) -> list[Requirement]:
    """In reading order, each once.

    Stories that the PRD spells out always count. A list of features counts unless it only sums up
    a longer list of requirements. Journeys, then the scope, then any other list item that says what
    someone can or must do, count only where there is nothing more exact.
    """
    found = [each for node in _outline(prd) for each in _within(node, _Place())]
    candidates = [each for each in found if isinstance(each, _Candidate)]
    exact = [each.section for each in candidates if each.role == "requirements"]
    sizes = Counter(each.section for each in candidates if each.role == "features")
    summaries = {section for section, size in sizes.items() if size <= len(exact)} - set(exact)
    chosen: list[_Candidate] = []
    for roles in (("requirements", "stories", "features"), ("journeys",), ("scope",), (None,)):
        chosen = chosen or [
            each
            for each in candidates
            if each.role in roles and not (each.role == "features" and each.section in summaries)
        ]
    requirements = merged([(each.role, each.requirement) for each in chosen])
    share_out([each for each in found if isinstance(each, LooseCriterion)], requirements)
    return requirements


def _outline(prd: str) -> list[Node]:
    standing = marks.unfinished(prd)
    on_line: defaultdict[int, str] = defaultdict(str)
    for mark in standing:
        if mark.ref and mark.sentence:
            on_line[mark.sentence.line] += marks.changed(
                mark.ref, mark.replaced_by, mark.wording, None
            )
    places = [(mark.start, mark.end) for mark in standing if mark.kind == "changed"]
    nodes = outline(parse(blanked(prd, places)).blocks, on_line)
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
    return not heading.id and (role is None or (heading.rank == 1 and bool(roles - {None})))


def _within(node: Node, place: _Place) -> Found:
    """The requirements that a node is or holds."""
    if node.words.struck or labels.is_other(node.id):
        return
    names = shapes.names_a_part(node)
    role = labels.role(node.label or node.text) if names and not node.id else None
    if role == "excluded" or (not node.id and _is_left_out(node, names=names)):
        return
    if node.part == "criteria":
        yield from (LooseCriterion(each, place.group) for each in criteria_in(node))
        return
    if role == "features" and not labels.is_generic(node.text) and node.text:
        # "Feature 2: Review" may be a group, or one requirement.
        inside = place if place.is_wanted else replace(place, role=role)
        if not shapes.has_list(node) and _is_requirement(node, inside):
            yield from _one(node, inside)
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
    parts = {child.part for child in node.children}
    inner = [
        each for each in shapes.outside_fields(node) if each.id and not labels.is_other(each.id)
    ]
    needs = [each for each in shapes.outside_fields(node) if each.is_need]
    if node.kind == "row" or node.is_need:
        return True
    if (
        inner
        or len(needs) > 1
        or (not node.id and any(map(shapes.lists_requirements, node.children)))
    ):
        return False
    if node.id or any(each.is_need for each in node.children):
        return True
    if node.kind in ("item", "line") and not shapes.names_a_part(node):
        return not (labels.OPEN_ENDED.search(node.text) or shapes.leads_in(node))
    if shapes.ONLY_PRIORITY.fullmatch(labels.name(node.text)) or not place.is_wanted:
        return False
    if (
        "criteria" in parts
        or place.role == "journeys"
        or any(map(shapes.is_scenario, node.children))
    ):
        return True
    if any(each.part == "text" and each.kind == "item" and each.text for each in node.children):
        return True
    if place.among_features and shapes.about(node):
        return True
    under = [each for each in node.children if not each.part]
    if any(each.kind != "line" or each.children or each.words.label for each in under):
        return False
    return bool(node.children) and sum(bool(shapes.SHALL.search(each.text)) for each in under) < 2


def _entered(node: Node, place: _Place, role: labels.Role | None) -> _Place:
    """The place of what stands under a node."""
    if found := shapes.ONLY_PRIORITY.fullmatch(labels.name(node.text)):
        role = place.role if place.is_wanted else role or "features"
        return replace(place, role=role, priority=plain(found["priority"]))
    words, priority = untagged(node.words)
    name = labels.name(words.text)
    stated = (priority_in(each) for each in node.children if each.part == "priority")
    place = replace(place, priority=next(filter(None, [plain(priority), *stated]), place.priority))
    if role == "aside" and place.role == "requirements" and labels.may_name_a_feature(name):
        role = None
    elif role in ("features", "scope") and place.role in ("requirements", "stories"):
        role = place.role
    elif role == "aside":
        return _Place(role, in_schedule=labels.is_schedule(name))
    names = node.kind == "heading" or ((node.id or shapes.names_a_part(node)) and words.is_phrase)
    specific = name and not labels.is_generic(name) and (place.is_wanted or not labels.role(name))
    if names and specific:
        group = plain(labels.without_suffix(name))
        about = tuple(
            each for each in [shapes.about(node)] if each and not shapes.SHALL.search(each)
        )
        place = replace(place, group=group, about_group=about)
    return replace(place, role=role or place.role, section=place.section or bool(role) * id(node))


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
    titles = [each for each in children if each.kind in ("heading", "title") and not each.part]
    in_prose = sum(bool(shapes.about(each)) and not shapes.has_list(each) for each in titles)
    among_features = place.role in ("features", "scope") and 2 * in_prose >= len(titles)
    place = replace(place, among_features=among_features)
    for child in children:
        plainly = child.id or child.is_need or child.kind in ("heading", "title", "row")
        if exact and not (plainly or shapes.lists_requirements(child)):
            continue
        if child.kind == "line" and not (plainly or child.part or child.text.endswith(":")):
            stated = shapes.SHALL.search(child.text) or (
                child.words.label and child.words.opens_bold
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
    if any(map(labels.is_functional, found.ids)) and (role != "aside" or found.text):
        is_story = re.match(r"(?i)us|story", found.ids[0])
        role = "stories" if is_story else "requirements"
    elif role == "aside":
        return
    elif labels.is_epic(node.text):
        role = "scope"
    elif found.need and role != "requirements":
        role = "stories"
    elif role != "stories" and shapes.SHALL.search(found.text) and (role or node.kind != "line"):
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
    yield _Candidate(
        "scope" if place.in_schedule and role != "stories" else role, place.section, found
    )
