"""Replies that 0.2.0 stored as plain text read the same, and erasure reaches what they quote."""

import gzip
import subprocess
from pathlib import Path
from uuid import uuid4

import pytest

from tests.support.memory import tables_holding
from whyledger.actions import erasure
from whyledger.db.database import Database, jsonb
from whyledger.db.migrate import migrate
from whyledger.ledger import events, findings
from whyledger.local.postgres_programs import postgres_programs

DUMP = Path(__file__).parent / "dumps" / "0.2.0" / "dump.sql.gz"
PROSE = "Engineers in the field never open email, so push it was.\n\nLunch is at noon."
ERROR = "The model timed out.\n\nWhat was done stands:\n\nIt replaces D-1: Send alerts by push only"
LABEL = "Refresh “Alerts PRD” (PRD)"


@pytest.fixture
def old(new_database_url):
    url = new_database_url("template0")
    subprocess.run(
        [postgres_programs() / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", url],
        input=gzip.decompress(DUMP.read_bytes()),
        stdout=subprocess.DEVNULL,
        check=True,
    )
    db = Database(url)
    yield db
    db.close()


def add_turn(tx, session_id, bodies, *, text="Hello", reply=None, error=None, option_id=None):
    """The dump was made with no model, so a model's turns are added as 0.2.0 wrote them."""
    names = locals() | {"turn": uuid4(), "status": "failed" if error else "done"}
    tx.run(
        """WITH counted AS (UPDATE sessions SET turn_count = turn_count + 1
                            WHERE session_id = %(session_id)s RETURNING *)
           INSERT INTO turns (turn_id, session_id, turn_number, text, option_id, status, reply,
                              error, finished_at, remembered)
           SELECT %(turn)s, session_id, turn_count, %(text)s, %(option_id)s, %(status)s, %(reply)s,
                  %(error)s, now(), true FROM counted""",
        names,
    )
    for body in bodies:
        tx.run(
            """WITH counted AS (UPDATE sessions SET event_seq = event_seq + 1
                                WHERE session_id = %s RETURNING *)
               INSERT INTO session_events SELECT session_id, event_seq, now(), %s, %s
               FROM counted""",
            (session_id, names["turn"], jsonb(body)),
        )


def test_old_replies_read_the_same_until_what_they_quote_is_erased(old):
    with old.transaction() as tx:
        first = tx.value("SELECT session_id FROM decisions WHERE number = 1")
        second = tx.value("SELECT session_id FROM decisions WHERE number = 4")
        seq = tx.value("SELECT event_seq FROM sessions WHERE session_id = %s", (second,))
        option_id = tx.value("SELECT option_id FROM turn_options WHERE label = %s", (LABEL,))
        given = tx.value("SELECT decision_id::text FROM decisions WHERE number = 1")
        told = [
            {"type": "memory", "operation": "recall", "detail": "Recalled", "item_ids": [given]},
            {"type": "text", "text": PROSE[:25]},
            {"type": "text", "text": PROSE[25:]},
            {"type": "reply", "text": PROSE, "options": [], "on_page": None},
        ]
        add_turn(tx, second, told, reply=PROSE)
        told += [{"type": "text", "text": "Half of it"}, {"type": "turn_failed", "error": ERROR}]
        add_turn(tx, second, told[-2:], error=ERROR)
        told += [{"type": "message", "text": LABEL, "option_id": str(option_id)}]
        add_turn(tx, second, told[-1:], text=LABEL, reply="", option_id=option_id)
    migrate(old)

    with old.transaction() as tx:
        read = events.after(tx, second, seq, 100)
        told[3]["refused"] = False  # a field that the release did not store
        assert [x.model_dump(mode="json", exclude={"seq", "at", "turn_id"}) for x in read] == told
        assert len(findings.of_session(tx, second)) == 3
        erasure.erase_session(tx, "pm", first, confirm=True)

    gone = [
        "alerts by push only",
        "never read",
        "never open",
        "five a day",
        "Alerts PRD",
        "Alerts stories",
    ]
    assert [words for words in gone if tables_holding(old, words)] == []
    with old.autocommit() as tx:
        replies = [x.text for x in events.after(tx, second, 0, 1000) if x.type == "reply"]
        (finding,) = findings.of_session(tx, second)
    assert replies[0].startswith("Recorded decision **D-4**: Send alerts by push and email")
    assert replies[-1] == "[erased]\n\nLunch is at noon."
    assert finding.summary.startswith("Send alerts by push and email")
