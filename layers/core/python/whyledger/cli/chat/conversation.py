"""The read-send-follow loop."""

import time
from difflib import get_close_matches

from whyledger.cli.chat.answers import Artifact, Event, Queued, Session
from whyledger.cli.chat.client import Client
from whyledger.cli.chat.reviews import HELP, Reviewer
from whyledger.cli.chat.screen import aside, ask, console, show
from whyledger.errors import Invalid, WhyLedgerError

POLL_SECONDS = 0.15
ENDINGS = {"/pause": "pause", "/end": "complete", "/quit": None, "/exit": None}
WORK = {
    "draft": "Drafting",
    "revision_requested": "Revising",
    "revising": "Revising",
    "publishing": "Publishing",
}


class Conversation:
    def __init__(self, client: Client, session: Session) -> None:
        self._client = client
        self._path = f"/sessions/{session.session_id}"
        self._reviewer = Reviewer(client, session.project)
        self._options: dict[str, str] = {}
        self._streamed = ""
        last = client.page(Event, f"{self._path}/events", before=2**53, limit=1).items
        self._seq = last[0].seq if last else 0
        if session.status == "paused":
            client.post(Session, f"{self._path}/resume")
            self._follow()

    def run(self) -> None:
        while True:
            try:
                line = ask()
                if line.lower() in ENDINGS:
                    return self._end(ENDINGS[line.lower()])
                if line:
                    self._handle(line)
            except WhyLedgerError as error:
                show(error.detail, "red")
            except (EOFError, KeyboardInterrupt):
                return self._end(None)

    def _end(self, move: str | None) -> None:
        status = self._client.post(Session, f"{self._path}/{move}").status if move else "still open"
        show(f"\nThe session is {status}.", "dim")

    def _handle(self, line: str) -> None:
        first = line.split()[0]
        word, rest = first.lower(), line.removeprefix(first).strip()
        if local := self._reviewer.commands.get(word):
            local(rest)
            return self._follow()
        if word in ENDINGS:
            raise Invalid(f"{word} takes nothing after it.")
        # The server knows nothing of these commands, so it would suggest one of its own.
        meant = get_close_matches(word, [*self._reviewer.commands, *ENDINGS], n=1, cutoff=0.85)
        if meant and word.startswith("/"):
            raise Invalid(f"There is no command {word}. Did you mean {meant[0]}?")
        body = {"option_id": self._options[line]} if line in self._options else {"text": line}
        self._follow(self._client.post(Queued, f"{self._path}/messages", **body).turn_id)
        if word == "/help":
            show(f"\n{HELP}")
        return None

    def _follow(self, turn_id: str | None = None) -> None:
        """Print events until the turn has ended and nothing is being written or published."""
        touched: set[str] = set()
        spinner = console.status("Thinking")
        try:
            while True:
                work = next(filter(None, map(self._work_on, touched)), None)
                events = self._client.page(Event, f"{self._path}/events", after=self._seq).items
                for event in events:
                    spinner.stop()
                    self._print(event)
                    self._seq = event.seq
                    if event.type == "artifact" and event.artifact_id:
                        touched.add(event.artifact_id)
                    if event.type in ("reply", "turn_failed") and event.turn_id == turn_id:
                        turn_id = None
                if events:
                    continue
                if not (turn_id or work):
                    break
                if not self._streamed:
                    spinner.update(work or "Thinking")
                    spinner.start()
                time.sleep(POLL_SECONDS)
        finally:
            spinner.stop()
        for artifact_id in touched:
            self._reviewer.present(artifact_id)

    def _work_on(self, artifact_id: str) -> str | None:
        artifact = self._client.get(Artifact, f"/artifacts/{artifact_id}")
        work = None if artifact.allowed else WORK.get(artifact.status)
        if work == "Publishing" and (items := artifact.publications):
            work += f", {sum(bool(each.external_id) for each in items)} of {len(items)}"
        return work

    def _print(self, event: Event) -> None:
        if event.type == "text":
            self._streamed += event.text
            return show(event.text, end="")
        if event.type == "reply":
            return self._print_reply(event)
        if self._streamed and not self._streamed.endswith("\n"):
            self._streamed += "\n"
            show("")
        match event.type:
            case "turn_failed":
                self._streamed = ""
                show(event.error, "red")
            case "notice":
                show(" ".join(filter(None, (event.text, event.url))))
            case "stale" if event.turn_id is None:  # a turn's reply says it
                show(event.text, "yellow")
            case "tool" | "child" | "memory" | "plan":
                aside(event.detail)
            case "decision" | "question":
                aside(f"{event.ref} {event.change}")
        return None

    def _print_reply(self, event: Event) -> None:
        seen = set(self._streamed.splitlines())
        if self._streamed:
            show("")
        unseen = [line for line in event.text.splitlines() if line not in seen]
        show("\n".join(unseen))
        self._streamed = ""
        # A reply with no buttons leaves the last ones to be picked.
        offered = {str(n): each.option_id for n, each in enumerate(event.options, 1)}
        self._options = offered or self._options
        for number, option in enumerate(event.options, 1):
            show(f"  {number}. {option.label}", "cyan")
        if offered:
            aside("Type a number to choose, or just go on.")
