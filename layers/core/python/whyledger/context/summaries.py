"""The running summary of a session. It is written after the reply, and no turn waits for it."""

import logging
from importlib.resources import files
from uuid import UUID

from whyledger import limits
from whyledger.context import contents, history
from whyledger.context.history import Progress
from whyledger.context.tuning import Tuning
from whyledger.db.database import Database, Tx
from whyledger.errors import ModelFailed
from whyledger.ledger.long_term import SESSIONS
from whyledger.models.blocks import Item, Layout
from whyledger.settings import Settings

log = logging.getLogger(__name__)

TURNS_AT_ONCE = 30


class _Try(Progress):
    summary_fence: int


def refresh(db: Database, settings: Settings, session_id: UUID, through: int) -> None:
    """Bring the summary up to turn `through`, if that is due.

    Recent turns are given whole, so only those that have left them count: a summary is due when
    there are a few, or one and the topic has changed.
    """
    tuning = Tuning.load()
    with db.transaction() as tx:
        claimed = _claim(tx, session_id, through, tuning)
        if claimed is None:
            return
        first = max(claimed.summarised_through, through - TURNS_AT_ONCE) + 1
        turns = history.numbered(tx, session_id, range(first, through + 1))
    items = contents.history([(turn, "to be summarised") for turn in turns[::-1]])
    try:
        summary = _summarise(settings, tuning, claimed.summary, items)
    except (ModelFailed, ValueError) as error:
        log.warning("Summarising failed (%s); prompts quote the turns", type(error).__name__)
        return
    with db.autocommit() as tx:
        tx.run(
            """UPDATE session_histories SET summary = %s, summarised_through = %s
               WHERE session_id = %s AND summary_fence = %s""",
            (summary, through, session_id, claimed.summary_fence),
        )


def _claim(tx: Tx, session_id: UUID, through: int, tuning: Tuning) -> _Try | None:
    names = {"session": session_id, "through": through, "every": tuning.summarise_every_turns}
    names["recent"] = tuning.recent_turns
    tx.run(
        f"""INSERT INTO session_histories (session_id)
           SELECT session_id FROM {SESSIONS} s WHERE session_id = %(session)s FOR KEY SHARE
           ON CONFLICT DO NOTHING""",
        names,
    )
    return tx.first(
        _Try,
        """UPDATE session_histories h
           SET tried_through = %(through)s, summary_fence = summary_fence + 1
           WHERE session_id = %(session)s AND tried_through < %(through)s - %(recent)s
             AND (%(through)s - %(recent)s - tried_through >= %(every)s OR EXISTS (
                 SELECT FROM turn_records r WHERE r.session_id = h.session_id AND new_topic
                   AND turn_number > greatest(tried_through, 1) AND turn_number <= %(through)s))
           RETURNING *""",
        names,
    )


def _summarise(settings: Settings, tuning: Tuning, so_far: str | None, turns: list[Item]) -> str:
    from whyledger.models.runner import ask  # imports Strands

    layout = Layout(tuning.format)
    earlier = [Item("summary", so_far, "so far")] if so_far else []
    blocks = [
        layout.fit("summary_so_far", tuning.summary_chars, earlier, len(earlier), ""),
        layout.fit("new_turns", tuning.history_chars, turns, len(turns), ""),
    ]
    template = (files(__package__) / "summarise.md").read_text(encoding="utf-8")
    summary = ask(settings, template.format(words=tuning.summary_chars // 20), layout.join(blocks))
    if len(summary) > tuning.summary_chars:
        raise ModelFailed("The summary is longer than its block.")
    return limits.storable(summary)
