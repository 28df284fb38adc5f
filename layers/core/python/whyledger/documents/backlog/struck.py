"""Takes the stories and epics that are struck through out of a backlog, and says so."""

from dataclasses import dataclass

from whyledger.documents.backlog.drafts import EpicDraft, StoryDraft
from whyledger.documents.backlog.repeats import is_summary


@dataclass(frozen=True, slots=True)
class Unstruck:
    epics: list[EpicDraft]
    stories: list[StoryDraft]
    struck_lines: frozenset[int]
    warnings: list[str]


def standing(epics: list[EpicDraft], stories: list[StoryDraft]) -> Unstruck:
    """A struck epic takes its stories with it, and a struck story its mentions in summaries."""
    full = [story for story in stories if not is_summary(story)]
    ended = {_key(s) for s in full if s.struck} - {_key(s) for s in full if not s.struck}
    kept = [story for story in stories if not (story.struck or _key(story) in ended)]
    struck_epics = [epic for epic in epics if epic.opening.struck]
    lines = {unit.line for epic in struck_epics for unit in (epic.opening, *epic.body)}
    for story in set(stories).difference(kept):
        lines.update(unit.line for unit in (story.opening, *story.body, *story.more_rows))

    notes = [
        (epic.opening, "this epic is struck through, so it and the stories under it are not sent")
        for epic in struck_epics
    ]
    elsewhere = {_key(story): story for story in kept if not is_summary(story)}
    for story in stories:
        if story.epic and story.epic.opening.struck:
            continue
        if note := _note(story, elsewhere.get(_key(story))):
            notes.append((story.opening, note))
    return Unstruck(
        [epic for epic in epics if not epic.opening.struck],
        kept,
        frozenset(lines),
        [f'Line {unit.line} ("{unit.start}"): {note} to Jira.' for unit, note in notes],
    )


def _key(story: StoryDraft) -> tuple[object, ...]:
    """What the mentions of one story share. Other epics may use its number or its title again."""
    name = story.name
    return (name.ref,) if name.ref and not name.counted else (name.ref, story.title.casefold())


def _note(story: StoryDraft, full: StoryDraft | None) -> str:
    if story.struck and full and is_summary(story):
        return f"this story is not struck through on line {full.opening.line}, so it is still sent"
    if story.struck:
        return "this story is struck through, so it is not sent"
    if {unit.struck for unit in story.body if unit.text} == {True} and not story.name.sentence:
        return "this story's text is struck through but its title is not, so it is still sent"
    return ""
