"""Reviewing and publishing from the terminal. Each verdict names the version that was shown."""

from collections.abc import Callable
from typing import Any

import click
from rich.prompt import Confirm

from whyledger.cli.chat.answers import Artifact, ListedArtifact
from whyledger.cli.chat.client import Client
from whyledger.cli.chat.screen import aside, console, show
from whyledger.errors import Conflict, Invalid, WhyLedgerError

HELP = """Here in the terminal, too:
  /artifacts           list the project's documents and backlogs
  /show [N]            read one; the commands below act on the one last shown
  /approve, /reject    give your verdict
  /revise FEEDBACK     ask for changes
  /edit                change the text in your editor
  /publish [KEY]       send it to that Confluence space or Jira project (default: the last one)
  /pause, /end, /quit  pause the session, complete it, or leave it open"""

HINTS = {"approve": "/approve", "request_revision": "/revise FEEDBACK", "edit": "/edit"}
HINTS |= {"reject": "/reject", "publish": "/publish KEY"}


class Reviewer:
    def __init__(self, client: Client, project: str) -> None:
        self._client = client
        self._project = project
        self._shown: Artifact | None = None
        self.commands: dict[str, Callable[[str], None]] = {
            "/artifacts": self._list,
            "/show": self._show,
            "/approve": self._approve,
            "/reject": lambda reason: self._act("review", action="reject", feedback=reason),
            "/revise": lambda text: self._act("review", action="request_revision", feedback=text),
            "/edit": self._edit,
            "/publish": self._publish,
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
        if self._despite_stale("approve"):
            self._act("review", action="approve")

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
            if self._despite_stale("publish"):
                self._act("publish", target_config={place: key} if key else None)
        except WhyLedgerError as error:
            if error.code == "no_target":
                raise Invalid(f"Say where to publish: /publish KEY, the {place}'s key.") from None
            raise

    def _despite_stale(self, move: str) -> bool:
        artifact = self._client.get(Artifact, f"/artifacts/{self._current().artifact_id}")
        stale = artifact.stale if move in artifact.allowed else []
        for each in stale:
            show(f"It rests on {each.ref}, which has changed: {each.summary}", "yellow")
        return not stale or Confirm.ask(f"{move.title()} it all the same?", default=False)

    def _act(self, route: str, **body: Any) -> None:
        artifact = self._current()
        path = f"/artifacts/{artifact.artifact_id}/{route}"
        self._client.post(Artifact, path, version=artifact.version, **body)

    def _current(self) -> Artifact:
        if self._shown is None:
            raise Conflict("Read it first: /show, or /artifacts to choose one.")
        return self._shown


def _headline(artifact: ListedArtifact) -> str:
    status = artifact.status.replace("_", " ") + (", stale" if artifact.stale else "")
    return f"{artifact.title} (version {artifact.version}, {status})"
