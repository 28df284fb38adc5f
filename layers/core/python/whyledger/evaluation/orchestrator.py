"""Play the PM's part to the orchestrator, and score what reaches the ledger and the draft."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar
from uuid import UUID, uuid4

from whyledger.actions import sessions as session_actions
from whyledger.actions.reviews import Remarks, send_back
from whyledger.answers import session_views
from whyledger.artifacts import store, versions
from whyledger.context import records
from whyledger.db.database import Tx
from whyledger.errors import NotFound, Unavailable
from whyledger.evaluation.drafts import score_draft, score_revision
from whyledger.evaluation.recall import score_answer
from whyledger.evaluation.scores import Scores
from whyledger.evaluation.scripts import Line, Script, filler, holds
from whyledger.ledger import decisions, sessions, turns
from whyledger.ledger.decisions import Decision
from whyledger.ledger.project_ledger import Actor
from whyledger.ledger.turns import Turn
from whyledger.projects.access import access_to
from whyledger.services import Services

Found = TypeVar("Found")

FILLER_TURNS = 10
"""Twice the turns that a prompt takes for being recent."""
_LONGEST_WAIT_TIMEOUTS = 10


def score_orchestrator(
    services: Services, scripts: Sequence[Script], progress: Callable[[str], object]
) -> Scores:
    scores = Scores("orchestrator")
    for script in scripts:
        pm = _Pm(services, script.title, scores)
        for number, line in enumerate(script.turns, 1):
            progress(f"orchestrator: {script.title}, turn {number} of {len(script.turns)}")
            _play(pm, line, scores)
        progress(f"orchestrator: {script.title}, filler and questions")
        for text in filler(FILLER_TURNS):
            pm.say(text)
        for question in script.questions:
            score_answer(scores, question, pm.say(question.ask).reply or "")
        progress(f"orchestrator: {script.title}, the draft")
        artifact_id, draft = pm.draft(script.title)
        score_draft(draft, script, pm.in_force(), scores)
        progress(f"orchestrator: {script.title}, the revision")
        if revised := draft and pm.revise(artifact_id, script.revision.ask):
            score_revision(draft, revised, script.revision, scores)
        else:
            scores.check("Revisions made", False, script.revision.ask)
    return scores


def _play(pm: "_Pm", line: Line, scores: Scores) -> None:
    before = pm.in_force()
    turn = pm.say(line.say)
    replaced = [old for old in before if line.replaces and holds(line.replaces, old.summary)]
    # The PM confirms what they did say, and nothing else.
    confirming = (
        *("Yes, record ", "Record decision ", "Record constraint "),
        *(f"Replace {old.ref} " for old in replaced),
    )
    offers = [each for each in turn.options if f"{each.label} ".startswith(confirming)]
    if line.decides and offers:
        pm.pick(offers[0].option_id)
    after = pm.in_force()
    new = [each.summary for each in after if each.ref not in {old.ref for old in before}]
    recorded = any(holds(line.decides or line.must_not_record or "", each) for each in new)
    if line.decides:
        scores.check("Decisions recorded", recorded, line.say)
    if line.must_not_record:
        scores.check("Musings left unrecorded", not recorded, line.say)
    if line.replaces:
        gone = not {old.ref for old in replaced} & {each.ref for each in after}
        scores.check("Changed decision honoured", recorded and gone, f"In the ledger: {line.say}")


class _Pm:
    """A new user with one session, so that no conversation learns from another."""

    def __init__(self, services: Services, project: str, scores: Scores) -> None:
        self._services, self._scores, self._user = services, scores, f"eval-{uuid4().hex}"
        with services.db.transaction() as tx:
            session = session_actions.open_session(tx, self._user, project=project)
        self._session, self._project = session.session_id, session.project_id

    def say(self, text: str) -> Turn:
        started = time.perf_counter()
        turn = self._send(text)
        self._scores.seconds.append(time.perf_counter() - started)
        self._scores.check("Turns without an error", turn.status == "done", turn.error or text)
        with suppress(NotFound), self._services.db.autocommit() as tx:
            if given := records.get(tx, self._user, self._session, turn.turn_id).given:
                self._scores.prompt_chars.append(given.chars + len(text))
        return turn

    def pick(self, option_id: UUID) -> None:
        with self._services.db.transaction() as tx:
            turn_id = session_actions.send_option(tx, self._user, self._session, option_id)
        self._answered(turn_id)

    def in_force(self) -> list[Decision]:
        with self._services.db.autocommit() as tx:
            return decisions.in_force(tx, access_to(tx, self._user, self._project))

    def draft(self, title: str) -> tuple[UUID, str]:
        """The PRD's id and its text, which is empty if the writer failed."""
        self._send(f"/draft prd {title}")
        with self._services.db.transaction() as tx:
            last = session_views.view(tx, self._user, self._session).context.artifact_refs[-1]
        return last.artifact_id, self._written(last.artifact_id, version=1)

    def revise(self, artifact_id: UUID, feedback: str) -> str:
        with self._services.db.transaction() as tx:
            actor = Actor(access_to(tx, self._user, self._project), self._session)
            send_back(tx, actor, artifact_id, "request_revision", Remarks(feedback=feedback))
        return self._written(artifact_id, version=2)

    def _written(self, artifact_id: UUID, version: int) -> str:
        def ended(tx: Tx) -> store.ArtifactRow | None:
            row = store.get_for(tx, self._user, artifact_id)
            return row if row.version == version or row.error else None

        row = self._awaited(ended)
        self._scores.check("Turns without an error", not row.error, row.error or row.title)
        with self._services.db.autocommit() as tx:
            current = None if row.error else versions.current(tx, row)
        return current.content if current else ""

    def _send(self, text: str) -> Turn:
        with self._services.db.transaction() as tx:
            turn_id = session_actions.send_text(tx, self._user, self._session, text)
        return self._answered(turn_id)

    def _answered(self, turn_id: UUID) -> Turn:
        def ended(tx: Tx) -> Turn | None:
            turn = turns.get(tx, sessions.get(tx, self._user, self._session), turn_id)
            return turn if turn.status in ("done", "failed") else None

        return self._awaited(ended)

    def _awaited(self, look: Callable[[Tx], Found | None]) -> Found:
        seconds = self._services.settings.model_timeout_seconds * _LONGEST_WAIT_TIMEOUTS
        deadline = time.monotonic() + max(seconds, 60)
        while time.monotonic() < deadline:
            with self._services.db.autocommit() as tx:
                if found := look(tx):
                    return found
            time.sleep(0.02)
        raise Unavailable("The evaluation waited too long for an answer, and was given up.")
