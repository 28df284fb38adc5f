"""A backlog's epics and stories: summaries merged with their details, and the whole checked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from whyledger import limits
from whyledger.documents.backlog import checklists, estimates, labels, names, sentences
from whyledger.documents.backlog.details import read_details
from whyledger.documents.backlog.drafts import Ambiguous, EpicDraft, StoryDraft
from whyledger.documents.backlog.names import Name
from whyledger.documents.backlog.repeats import Epics, merged, unmergeable
from whyledger.documents.backlog.scan import Openings, Scan, too_many
from whyledger.documents.backlog.siblings import Siblings
from whyledger.documents.backlog.struck import Unstruck, standing
from whyledger.documents.markdown.flat import Unit


@dataclass(frozen=True, slots=True)
class Entry:
    """An epic or a story."""

    title: str
    name: Name
    opening: Unit
    body: tuple[Unit, ...]
    rows: tuple[Unit, ...] = ()  # the table rows that describe it
    sentence: str = ""
    epic: int | None = None  # an index into the backlog's epics
    points: int | float | None = None
    criteria: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Backlog:
    epics: tuple[Entry, ...]
    stories: tuple[Entry, ...]
    warnings: tuple[str, ...]
    struck_lines: frozenset[int] = frozenset()  # of the epics and stories that were left out
    problem: Ambiguous | None = None  # the first reason why it cannot be published as written

    def owners(self) -> dict[int, int]:
        """Whose each line is, as an index into the epics followed by the stories."""
        return {
            unit.line: index
            for index, entry in enumerate([*self.epics, *self.stories])
            for unit in (entry.opening, *entry.body, *entry.rows)
        }


def read_backlog(units: Sequence[Unit]) -> Backlog:
    """Read tidied units. Raises `Invalid` for too many stories."""
    scan, found, groups, problems = _grouped(units, None)
    siblings = Siblings([group[0] for group in groups], units)
    keyed = siblings.keyed(scan.leftovers)
    if also := checklists.openings(scan) or (Openings(keyed) if keyed else None):
        scan, found, groups, problems = _grouped(units, also)
        siblings = Siblings([group[0] for group in groups], units)
    if len(groups) > limits.BACKLOG_STORIES and not problems:
        raise too_many("stories", groups[limits.BACKLOG_STORIES][0].opening.line)
    epics = Epics(found.epics, problems)
    warnings = found.warnings
    stories = tuple(_story(group, epics, warnings) for group in groups)
    problems += _untitled(stories)
    problems += _unfilled(epics.drafts, groups)
    problems += islice(siblings.problems(scan.leftovers), 1)
    if not stories and ((scan.stories and found.struck_lines) or not epics.drafts):
        problems.append(_no_stories(found.struck_lines))
    if len(epics.drafts) > limits.BACKLOG_STORIES and not problems:
        raise too_many("epics", epics.drafts[limits.BACKLOG_STORIES].opening.line)
    return Backlog(
        tuple(Entry(e.name.title, e.name, e.opening, tuple(e.body)) for e in epics.drafts),
        stories,
        tuple(warnings),
        found.struck_lines,
        next(iter(problems), None),
    )


def _grouped(
    units: Sequence[Unit], also: Openings | None
) -> tuple[Scan, Unstruck, list[list[StoryDraft]], list[Ambiguous]]:
    """The scan, what stands of it, each story's drafts, and any ids that are used twice."""
    scan = Scan(units, also)
    for draft in scan.stories:
        _fill(draft)
    found = standing(scan.epics, _without_background(scan.stories))
    problems: list[Ambiguous] = []
    return scan, found, merged(found.stories, problems), problems


def certain_stories(drafts: list[StoryDraft]) -> list[StoryDraft]:
    """As many drafts as there must be stories, whatever else the backlog holds."""
    for draft in drafts:
        _fill(draft)
    return unmergeable([d for d in drafts if not (d.struck or _may_be_background(d))])


def _fill(draft: StoryDraft) -> None:
    if draft.opening.row:
        return
    body = [unit for unit in draft.body[draft.sentence_lines :] if not unit.struck]
    draft.details = read_details(body, has_sentence=bool(draft.name.sentence))
    if draft.details.estimate is None:
        draft.details.estimate = estimates.stated_points(draft.name.tags)
    written = draft.details.labels.get("id")
    if written and (not draft.name.ref or draft.name.counted):
        draft.name = replace(
            draft.name, ref=names.ref(written), written=written, labelled=True, counted=False
        )


def _without_background(drafts: list[StoryDraft]) -> list[StoryDraft]:
    """Where stories have ids, a bare sentence under "Goal" or "Personas" only sets the scene."""
    if not any(draft.name.labelled and draft.name.ref for draft in drafts):
        return drafts
    kept = []
    for draft in drafts:
        if not _may_be_background(draft):
            kept.append(draft)
        elif draft.epic:
            draft.epic.body += [draft.opening, *draft.body]
    return kept


def _may_be_background(draft: StoryDraft) -> bool:
    told = draft.name.ref or draft.details.criteria or draft.details.estimate
    return not told and labels.is_background(draft.heading)


def _story(group: list[StoryDraft], epics: Epics, warnings: list[str]) -> Entry:
    first = group[0]
    line = first.opening.line
    plain = next((u.text for u in first.body if u.kind == "text" and not labels.field(u.text)), "")
    sentence = next((d.sentence for d in group if d.sentence), "")
    titles = [first.name.title, first.details.labels.get("title"), first.details.heading]
    titles += [*(d.name.title for d in group), sentence, plain]
    title = next((text for text in titles if text and not sentences.is_role(text, sentence)), "")
    written = [d.details.estimate for d in group if d.details.estimate is not None]
    numbers = [number for number in map(estimates.points, written) if number is not None]
    unread = [value for value in written if not estimates.is_unestimated(value)]
    if len(set(numbers)) > 1:
        warnings.append(f"Line {line}: the story's estimates differ; {numbers[0]} is used.")
    elif unread and not numbers:
        warnings.append(
            f'Line {line}: the estimate "{unread[0]}" is not one number of points, so none is set.'
        )
    criteria = next((d.details.criteria for d in group if d.details.criteria), [])
    if any(map(sentences.is_unfilled, criteria)):
        warnings.append(f"Line {line}: one of the story's criteria is still a placeholder.")
    apart = [d for d in group[1:] if d.under == "criteria" and not d.opening.row]
    return Entry(
        title,
        first.name,
        first.opening,
        (*first.body, *(unit for d in apart for unit in (d.opening, *d.body))),
        rows=tuple(row for d in group if d.opening.row for row in (d.opening, *d.more_rows)),
        sentence=sentence,
        epic=next((index for index in map(epics.of, group) if index is not None), None),
        points=numbers[0] if numbers else None,
        criteria=tuple(criteria),
    )


def _no_stories(struck_lines: frozenset[int]) -> Ambiguous:
    if struck_lines:
        line = min(struck_lines)
        return Ambiguous(
            f"Every story is struck through, from line {line} on. Restore one, or add another.",
            line=line,
        )
    return Ambiguous(
        "No story was found from line 1 on. Give each story a heading like "
        '"### US-1: Reset a password", or a line like "As a member, I want to reset my '
        'password so that I can sign in", outside any code block.',
        line=1,
    )


def _untitled(stories: Sequence[Entry]) -> Iterator[Ambiguous]:
    for line in (story.opening.line for story in stories if not story.title):
        yield Ambiguous(
            f"Line {line}: the story has no title and no sentence. Write one, or remove it.",
            line=line,
        )


def _unfilled(epics: list[EpicDraft], groups: list[list[StoryDraft]]) -> Iterator[Ambiguous]:
    texts = [(epic.opening.line, epic.name.title) for epic in epics]
    for first, *_ in groups:
        texts.append((first.opening.line, first.title))
        texts.append((first.details.sentence_line or first.opening.line, first.sentence))
    for line, text in sorted(texts):
        if sentences.is_unfilled(text):
            yield Ambiguous(
                f'Line {line} is an unfilled template: "{text}". Fill it in, or remove it.',
                line=line,
            )
