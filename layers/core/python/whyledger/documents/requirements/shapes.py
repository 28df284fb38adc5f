"""What a node of a PRD looks like, wherever it stands: a name, a lead-in, a list or prose."""

from collections.abc import Iterator

from whyledger.documents.backlog.typography import pattern
from whyledger.documents.requirements import labels
from whyledger.documents.requirements.nodes import Node
from whyledger.documents.requirements.parts import is_criterion, untagged

SHALL = pattern(r"\bshall\b")
ANNOUNCES = pattern(
    r"^(?:this|these|the following|below|each|all) (?:\w+ )?(?:section|document|table|list|chapter"
    r"|epic"
    r"|requirements?|features?|stories|are|is)\b|^(?:note|see)\b|\?$|\bfollowing\b"
    r"(?: \w+)? (?:requirements|features|capabilities|functions|stories)|\bthe following:$"
)
ONLY_PRIORITY = pattern(
    rf"(?:priority:? )?(?P<priority>{labels.PRIORITY}|\d)(?: (?:features|requirements|stories))?"
    r"(?: ?[(:–—-].*)?"
)
_SPOKEN = pattern(r"\b(?:we|these|following|follows|below|includes?|are|is)\b")
_CAN = pattern(r"(?:\S+ ){1,3}(?:can|shall|must)\b")
_ARTICLE = pattern(r"\b(?:an?|the|my|their|your|its)\b")


def names_a_part(node: Node) -> bool:
    if node.kind in ("heading", "title") or (node.part and not node.text):
        return True
    return bool(node.children) and not node.words.cites and _is_name(node)


def _is_name(node: Node) -> bool:
    """A list item or line that only names what stands under it."""
    words = untagged(node.words)[0]
    if labels.is_epic(words.text):
        return True
    if node.is_need or words.label or not words.text:
        return False
    if words.is_bold or words.text.endswith(":"):
        capitals = all(not word.islower() for word in words.text.split() if len(word) > 3)
        short = words.is_bold or capitals or len(words.text.split()) < 3
        is_name = short and words.is_phrase and not _SPOKEN.search(words.text)
        return is_name or bool(labels.role(words.text) or ONLY_PRIORITY.fullmatch(words.text))
    return words.is_phrase and len(words.text.split()) <= 4 and not _ARTICLE.search(words.text)


def is_speech(node: Node) -> bool:
    """A line like "These are the requirements:" announces a part, and is no name for it."""
    return node.kind == "line" and bool(_SPOKEN.search(node.text))


def is_subsection(node: Node) -> bool:
    return node.kind == "heading" and bool(node.children) and not node.text.endswith(":")


def has_list(node: Node) -> bool:
    return any(each.kind in ("item", "row") and not each.part for each in node.children)


def is_scenario(node: Node) -> bool:
    return node.kind in ("heading", "title") and is_criterion(node)


def outside_fields(node: Node) -> Iterator[Node]:
    for child in node.children:
        if child.part in (None, "text"):
            yield child
            yield from outside_fields(child)


def lists_requirements(node: Node) -> bool:
    named = names_a_part(node) and not node.id and node.children
    return bool(named) and labels.role(node.text or node.label) in ("requirements", "stories")


def holds_numbered(node: Node) -> bool:
    return any(labels.is_functional(each.id) for each in node.below())


def lists_statements(node: Node) -> bool:
    """Most items under it say who can or must do what, so each stands alone."""
    items = [each for each in outside_fields(node) if each.kind in ("item", "row")]
    stated = [each for each in items if labels.MODAL.search(each.text) or _is_entry(each)]
    return len(stated) > 1 and 2 * len(stated) > len(items)


def _is_entry(row: Node) -> bool:
    """A row of a table of requirements, and not of options or fields."""
    headed = (cell for cell in row.children if cell.label.lower() != "description")
    return row.kind == "row" and any(labels.field(c.label) not in (None, "note") for c in headed)


def leads_in(node: Node) -> bool:
    """A line like "We need these:" leads in. "Store for each book:" itself requires something."""
    if not node.text.endswith(":") or node.words.label:
        return False
    if labels.OPEN_ENDED.search(node.text) or lists_statements(node):
        return True
    announces = ANNOUNCES.search(node.text) or (
        _SPOKEN.search(node.text) and not labels.MODAL.search(node.text)
    )
    return node.kind == "line" and bool(announces or not node.children)


def is_described(node: Node) -> bool:
    """It begins by saying what it is, so that a list below only gives details."""
    first = node.children[0] if node.children else None
    if first and first.kind == "line" and not first.part and first.text.endswith(":"):
        alone = len(node.children) == 1 and not labels.role(first.text)
        return not (leads_in(first) or (names_a_part(first) and not alone))
    if first and first.label.lower() == "description":
        return True
    return bool(about(node)) or bool(first and first.kind == "row" and not _is_entry(first))


def states_a_feature(field: Node) -> bool:
    """In a list, "Comments: readers can reply" is a requirement, and "Note: this can wait" none."""
    return field.label.lower() not in ("note", "rationale") and bool(_CAN.match(field.text))


def about(node: Node) -> str:
    """The prose with which a section begins, unless it only announces a list."""
    first = next((each for each in (*node.children[:1], *node.below()) if each.text), None)
    if not first or first.kind != "line" or first.id or first.is_need:
        return ""
    own = first is node.children[0] or node.children[0].part in ("text", "priority")
    says = first.part in (None, "text") and not first.text.endswith(":") and not first.children
    return first.words.markdown if own and says and not ANNOUNCES.search(first.text) else ""
