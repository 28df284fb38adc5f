"""Reviewing and publishing from the terminal. Each verdict names the version that was shown."""

import textwrap
from collections.abc import Callable, Iterator
from typing import Any

import click
from rich.prompt import Confirm, Prompt

from whyledger.cli.chat.answers import Artifact, Closable, ItemProblem, ListedArtifact, Publishing
from whyledger.cli.chat.client import Client
from whyledger.cli.chat.screen import aside, ask, console, show
from whyledger.errors import Conflict, Invalid, WhyLedgerError

HELP = """Here in the terminal, too:
  /artifacts           list the project's documents and backlogs
  /show [N]            read one; the commands below act on the one last shown
  /approve, /reject    give your verdict
  /revise FEEDBACK     ask for changes
  /edit                change the text in your editor
  /marks               at each marked sentence: rewrite it, use the new wording, or keep it
  /publish [KEY]       send it to that Confluence space or Jira project (default: the last one)
  /settle WAY [KEY…]   answer where publishing stopped: keep, overwrite, comment, follow_up, create
  /close KEY           close the issue of a story that was removed
  /pause, /end, /quit  pause the session, complete it, or leave it open"""

HINTS = {"approve": "/approve", "request_revision": "/revise FEEDBACK", "edit": "/edit"}
HINTS |= {"reject": "/reject", "publish": "/publish KEY"}


class Reviewer:
    def __init__(self, client: Client, project: str) -> None:
        self._client = client
        self._project = project
        self._shown: Artifact | None = None
        self.commands: dict[str, Callable[[str], object]] = {
            "/artifacts": self._list,
            "/show": self._show,
            "/approve": self._approve,
            "/reject": lambda reason: self._act("review", action="reject", feedback=reason),
            "/revise": lambda text: self._act("review", action="request_revision", feedback=text),
            "/edit": self._edit,
            "/marks": self._settle_marks,
            "/publish": self._publish,
            "/settle": self._settle_items,
            "/close": self._close,
        }

    def present(self, artifact_id: str, *, always_text: bool = False) -> None:
        """Say where an artifact stands, with its text if that has not been shown."""
        artifact = self._client.get(Artifact, f"/artifacts/{artifact_id}")
        last, self._shown = self._shown, artifact
        same = last and (last.artifact_id, last.version) == (artifact_id, artifact.version)
        if artifact.content and (always_text or not same):
            console.rule()
            show(artifact.content.rstrip())
            console.rule()
        show(_headline(artifact), "bold")
        for problem in filter(None, (artifact.error, artifact.problem)):
            show(problem, "red")
        for each in artifact.publications:
            aside(f"{each.title}: {each.external_url or each.state}")
            if each.problem and each.problem.ways_out:
                _show_question(each.problem)
        for each_removed in self._closable(artifact):
            aside(f"“{each_removed.title}” was removed. /close {each_removed.external_id}")
        for note in _notes(artifact):
            aside(note)
        aside("Next: " + (", ".join(HINTS[move] for move in artifact.allowed) or "nothing"))

    def _artifacts(self) -> list[ListedArtifact]:
        return list(self._client.items(ListedArtifact, "/artifacts", project=self._project))

    def _list(self, _: str) -> None:
        lines = [f"{n}. {_headline(each)}" for n, each in enumerate(self._artifacts(), 1)]
        show("\n".join(lines) or "There are none yet. Try /draft prd TITLE.")

    def _show(self, number: str) -> None:
        numbered = {str(n): each for n, each in enumerate(self._artifacts(), 1)}
        chosen = numbered.get(number) if number else self._shown or numbered.get("1")
        if chosen is None:
            raise Invalid("There is no such artifact; /artifacts lists them.")
        self.present(chosen.artifact_id, always_text=True)

    def _approve(self, _: str) -> None:
        artifact = self._client.get(Artifact, f"/artifacts/{self._current().artifact_id}")
        stale = artifact.stale if "approve" in artifact.allowed else []
        for each in stale:
            show(f"It rests on {each.ref}, which has changed: {each.summary}", "yellow")
        if not stale or Confirm.ask("Approve it all the same?", default=False):
            self._act("review", action="approve")

    def _settle_marks(self, _: str) -> None:
        artifact = self._current()
        if not artifact.marks:
            show("No sentence is marked.")
        while artifact.marks:
            mark = artifact.marks[0]
            show(f"Line {mark.line}: {mark.sentence or ''}", "yellow")
            if mark.ref:
                show(f"{mark.ref} has changed. Now: {mark.wording or 'nothing in its place'}")
            way = Prompt.ask("What should stand there?", choices=[*mark.ways, "stop"])
            if way == "stop":
                break
            text = ask() if way == "rewrite" else ""
            artifact = self._act("marks", artifact, start=mark.start, way=way, text=text)

    def _settle_items(self, words: str) -> None:
        way, *keys = words.replace("follow-up", "follow_up").split() or [""]
        answers = [
            {"item_id": each.item_id, "action": way, "seen": each.problem.seen}
            | _transition(each.external_id, [x.name for x in each.problem.transitions], way)
            for each in self._current().publications
            if each.problem and way in each.problem.ways_out
            if not keys or each.external_id in [key.upper() for key in keys]
        ]
        if not answers:
            raise Invalid("No item waits for that answer; /show lists the ways out.")
        self._act("settle", answers=answers)

    def _closable(self, artifact: Artifact) -> list[Closable]:
        if all(each.state != "removed" for each in artifact.publications):
            return []
        state = self._client.get(Publishing, f"/artifacts/{artifact.artifact_id}/publishing")
        return [each for each in state.closable if each.transitions]

    def _close(self, key: str) -> None:
        found = (x for x in self._closable(self._current()) if x.external_id == key.upper())
        if (issue := next(found, None)) is None:
            raise Invalid("No removed story has that key and can be closed; /show lists them.")
        how = _transition(issue.external_id, issue.transitions, "close")
        show(f"{issue.external_id} goes from {issue.status} to {how['transition']}.")
        if Confirm.ask("Close it?", default=False):
            self._act("settle", answers=[{"item_id": issue.item_id, "action": "close", **how}])

    def _edit(self, _: str) -> None:
        artifact = self._current()
        try:
            content = click.edit(artifact.content, extension=".md")
        except click.ClickException as error:
            raise Invalid(f"{error.message}. Set EDITOR to your editor's command.") from None
        if content is None:
            return show("Nothing was changed.")
        try:
            path = f"/artifacts/{artifact.artifact_id}"
            self._client.put(Artifact, path, content=content, version=artifact.version)
        except Exception:
            show(f"Your text was not saved. Here it is:\n\n{content}")
            raise
        return None

    def _publish(self, key: str) -> None:
        place = "project" if self._current().publish_target == "jira" else "space"
        try:
            self._act("publish", target_config={place: key} if key else None)
        except WhyLedgerError as error:
            if error.code == "no_target":
                raise Invalid(f"Say where to publish: /publish KEY, the {place}'s key.") from None
            if command := {"stale": "/refresh", "unfinished": "/marks"}.get(error.code):
                raise Conflict(f"{error.detail} Type {command}.") from None
            raise

    def _act(self, route: str, seen: Artifact | None = None, **body: Any) -> Artifact:
        artifact = seen or self._current()
        path = f"/artifacts/{artifact.artifact_id}/{route}"
        return self._client.post(Artifact, path, version=artifact.version, **body)

    def _current(self) -> Artifact:
        if self._shown is None:
            raise Conflict("Read it first: /show, or /artifacts to choose one.")
        return self._shown


def _show_question(problem: ItemProblem) -> None:
    """With the text that each answer would send."""
    aside(f"{problem.detail} /settle {'|'.join(problem.ways_out)}")
    for way, offer in (("comment", problem.comment), ("follow_up", problem.follow_up)):
        if offer:
            aside(f"/settle {way}{' (suggested)' * (way == problem.suggested)} sends:")
            show(textwrap.indent("\n".join(filter(None, (offer.title, offer.text))), "    "))
    if problem.transitions:
        aside(f"/settle reopen moves it to: {' or '.join(x.name for x in problem.transitions)}")


def _transition(key: str | None, names: list[str], way: str) -> dict[str, str]:
    """The part of an answer that names the transition, asking if there are several."""
    if way not in ("close", "reopen"):
        return {}
    if len(names) == 1:
        return {"transition": names[0]}
    numbered = {str(n): name for n, name in enumerate(names, 1)}
    show("\n".join([f"How to {way} {key}?", *(f"{n}. {name}" for n, name in numbered.items())]))
    return {"transition": numbered[Prompt.ask("Which?", choices=list(numbered))]}


def _headline(artifact: ListedArtifact) -> str:
    status = artifact.status.replace("_", " ") + (", stale" if artifact.stale else "")
    return f"{artifact.title} (version {artifact.version}, {status})"


def _notes(artifact: Artifact) -> Iterator[str]:
    """What stands beside the text."""
    for request in artifact.feedback:
        if request.feedback:
            yield f"To do: {request.feedback}"
        yield from (f"To do, line {x.line}: {x.comment}" for x in request.inline_comments)
    if artifact.gaps and "approve" in artifact.allowed:
        yield f"Gaps to fill in, on lines {', '.join(str(gap.line) for gap in artifact.gaps)}."
    if refs := dict.fromkeys(each.ref for each in artifact.untied):
        yield f"Not tied to this project's decisions: {', '.join(refs)}."
    if artifact.marks:
        yield f"Marked sentences to settle before publishing: {len(artifact.marks)}. Type /marks."
