"""Tells a story or epic that is mentioned twice from an id that is used twice."""

from collections import defaultdict
from collections.abc import Iterable

from whyledger.documents.backlog import estimates, names
from whyledger.documents.backlog.drafts import Ambiguous, EpicDraft, StoryDraft
from whyledger.documents.backlog.names import Name
from whyledger.documents.markdown.flat import Unit


def is_summary(draft: StoryDraft) -> bool:
    """A table row, a line that only names a story, or criteria set apart from their story."""
    if draft.opening.row or (draft.under == "criteria" and not draft.sentence):
        return True
    keyed_item = draft.opening.item and draft.name.ref and not draft.name.counted
    told = draft.details.criteria or (draft.sentence and not keyed_item)
    return not (told or draft.opening.level)


def merged(drafts: list[StoryDraft], problems: list[Ambiguous]) -> list[list[StoryDraft]]:
    """Each story's drafts, the fullest first, with the stories in the order of those."""
    groups: list[list[StoryDraft]] = []
    by_ref: dict[str | None, list[list[StoryDraft]]] = defaultdict(list)
    by_title: dict[str, list[StoryDraft]] = {}
    by_number: dict[str | None, list[list[StoryDraft]]] = defaultdict(list)
    story_lists = {_place(draft) for draft in drafts if draft.sentence}
    for draft in sorted(drafts, key=lambda d: (is_summary(d), d.aside, not d.sentence)):
        ref, title = draft.name.ref, draft.title.casefold().rstrip(".")
        same = by_ref[ref] if ref else []
        group = None
        if is_summary(draft):
            try:
                group = _summarised(draft, same, by_title.get(title))
            except Ambiguous as problem:
                problems.append(problem)
            group = group or _numbered(draft, by_number[ref])
            listed = draft.sentence or (ref and title and _place(draft) in story_lists)
            if draft.aside and not (group or listed):
                continue
        if group:
            group.append(draft)
            continue
        for first, *_ in same:
            if not (draft.name.counted and first.name.counted and _apart(draft, first)):
                lines = first.opening.line, draft.opening.line
                problems.append(_repeated("story", draft.name, *lines))
                break
        groups.append([draft])
        same.append(groups[-1])
        by_title.setdefault(title, groups[-1])
        if draft.sentence and not is_summary(draft):
            by_title.setdefault(draft.sentence.casefold().rstrip("."), groups[-1])
        if not (ref or is_summary(draft)):
            by_number[draft.number].append(groups[-1])
    return sorted(groups, key=lambda group: group[0].opening.line)


def unmergeable(drafts: list[StoryDraft]) -> list[StoryDraft]:
    """No more drafts than `merged` must leave, with any others added and repeated ids taken out."""
    full: dict[object, StoryDraft] = {}
    summaries: dict[str, StoryDraft] = {}
    refs: set[str | None] = set()
    for draft in drafts:
        ref = draft.name.ref
        if not is_summary(draft):
            full.setdefault((ref, draft.name.counted and draft.section) if ref else draft, draft)
        elif not (draft.aside or (ref and ref in refs)):
            summaries.setdefault(draft.title.casefold().rstrip("."), draft)
            refs.add(ref)
    # One story can take in three different summaries: by its id, its title and its sentence.
    return max(list(full.values()), list(summaries.values())[::3], key=len)


def _place(draft: StoryDraft) -> int:
    """The first line of the list or the table that it is in, or else its own."""
    opening = draft.opening
    return (opening.item or opening.header or opening).line


def _apart(one: StoryDraft, other: StoryDraft) -> bool:
    return one.section != other.section or one.epic is not other.epic


def _summarised(
    draft: StoryDraft, same_ref: list[list[StoryDraft]], same_title: list[StoryDraft] | None
) -> list[StoryDraft] | None:
    """The story that a summary stands for."""
    if same_title and draft.epic and same_title[0].epic not in (None, draft.epic):
        same_title = None
    positional = draft.name.counted or not draft.name.ref
    if positional and same_title and _apart(draft, same_title[0]):
        return same_title
    if same_title and not same_title[0].name.ref and not is_summary(same_title[0]):
        return same_title
    if len(same_ref) != 1:
        return None
    (group,) = same_ref
    if positional and is_summary(group[0]) and draft.under != "criteria":
        return None
    for other in group:
        twice = is_summary(other) and other.section == draft.section and not draft.aside
        # A plan may list a story under several sprints; a list of stories may not repeat one.
        if twice and (other is group[0] or draft.opening.row):
            raise _repeated("story", draft.name, other.opening.line, draft.opening.line)
    first = group[0]
    # Written alike, in one place or in two epics, but with other titles: these are two stories.
    alike = (first.opening.rank, first.opening.kind) == (draft.opening.rank, draft.opening.kind)
    placed = first.section == draft.section or (first.epic and draft.epic not in (None, first.epic))
    retitled = draft.title and first.title.casefold() != draft.title.casefold()
    if alike and placed and retitled and draft.under not in ("aside", "criteria"):
        raise _repeated("story", draft.name, first.opening.line, draft.opening.line)
    short, long = sorted((d.sentence.casefold().rstrip(".") for d in (first, draft)), key=len)
    # A row may put its story in other words. Any other pair of sentences is two stories.
    in_brief = draft.opening.row and not first.opening.row
    if not (in_brief or long.startswith(short) or first.title == draft.title):
        raise _repeated("story", draft.name, first.opening.line, draft.opening.line)
    return group


def _numbered(draft: StoryDraft, same_number: list[list[StoryDraft]]) -> list[StoryDraft] | None:
    """The story "2. Pay" for a table's row 2, unless their sentences or their epics differ."""
    if not (draft.opening.row and len(same_number) == 1):
        return None
    (group,) = same_number
    one, other = (set(d.sentence.casefold().split()) for d in (draft, group[0]))
    agree = 3 * len(one & other) >= 2 * min(len(one), len(other))
    taken = any(each.section == draft.section for each in group[1:]) and not draft.aside
    return group if agree and not taken and draft.epic in (None, group[0].epic) else None


def _repeated(kind: str, name: Name, *lines: int) -> Ambiguous:
    first, second = sorted(lines)
    return Ambiguous(
        f'Line {second} repeats the id "{name.written}" from line {first}. '
        f"Give each {kind} its own id.",
        line=second,
    )


class Epics:
    """The distinct epics. One may be listed, opened, and named by its stories."""

    def __init__(self, drafts: Iterable[EpicDraft], problems: list[Ambiguous]) -> None:
        self._problems = problems
        self.drafts: list[EpicDraft] = []
        self._index: dict[object, int] = {}
        for draft in sorted(drafts, key=lambda draft: not draft.opening.level):
            self._index[draft] = self._add(draft)

    def _add(self, draft: EpicDraft) -> int:
        name = draft.name
        keys = [("ref", name.ref)] * bool(name.ref) + [("title", name.title.casefold())]
        index = next((self._index[key] for key in keys if key in self._index), None)
        if index is not None:
            known = self.drafts[index]
            renamed = not name.title.casefold().startswith(known.name.title.casefold())
            if renamed and draft.opening.level:
                lines = known.opening.line, draft.opening.line
                self._problems.append(_repeated("epic", name, *lines))
            elif not (name.ref and known.name.ref and name.ref != known.name.ref):
                known.body += [draft.opening, *draft.body] * bool(renamed or draft.body)
                return index
        self.drafts.append(draft)
        for key in keys:
            self._index.setdefault(key, len(self.drafts) - 1)
        return len(self.drafts) - 1

    def of(self, story: StoryDraft) -> int | None:
        label = story.details.labels.get("epic", "")
        if estimates.is_unestimated(label):
            return self._index[story.epic] if story.epic else None
        name = names.epic_name(label, by_id=True) or Name(label)
        if (index := self._index.get(("ref", name.ref or names.ref(label)))) is not None:
            return index
        return self._add(EpicDraft(name, Unit("text", story.opening.line, "")))
