"""What was imported before there were sources."""

import shutil
from datetime import UTC, date, datetime
from uuid import uuid4

import pytest

from whyledger.actions import imports
from whyledger.actions.sources import store
from whyledger.answers import proposals
from whyledger.db.database import Database
from whyledger.db.migrate import MIGRATIONS, migrate
from whyledger.memory.tuning import Tuning
from whyledger.projects.access import access_to
from whyledger.search.wording import identity, plain
from whyledger.sources import sources

PROJECT = uuid4()
MIDNIGHT = datetime(2025, 3, 4, tzinfo=UTC)
STANDUP = [
    ("Ana", "Decision: Refunds stay manual"),
    ("Ben", "We buy Zanzibar"),
    ("Ana", "Lunch is late"),
]


def keep(tx, conversation, position, speaker, text, *, at=None, private_to=None):
    """A file's turn, under the ids that release 0.2.0 gave it."""
    external_id = identity(None, plain(conversation), speaker and plain(speaker), plain(text), 1)
    names = locals() | {"id": identity(PROJECT, "turn", external_id), "project": PROJECT}
    tx.run(
        """WITH indexed AS (
               INSERT INTO search_items (item_id, private_to, project_id, kind, text, at, speaker,
                   conversation, position, valid)
               VALUES (%(id)s, %(private_to)s, %(project)s, 'turn', %(text)s,
                   coalesce(%(at)s, now()), %(speaker)s, %(conversation)s, %(position)s::int,
                   '{[2000-01-01,)}'))
           INSERT INTO memory_items (item_id, project_id, tier, type, external_id, conversation,
               position, day)
           VALUES (%(id)s, %(project)s, 'L1', 'message', %(external_id)s, %(conversation)s,
               %(position)s::int, %(day)s)""",
        names | {"day": at and at.date()},
    )
    return names["id"]


@pytest.fixture
def upgraded(new_database_url, tmp_path):
    for script in MIGRATIONS.glob("*.sql"):
        if script.name < "0015":
            shutil.copy(script, tmp_path)
    db = Database(new_database_url("template0"))
    migrate(db, tmp_path)
    with db.autocommit() as tx:
        tx.run(
            """INSERT INTO projects (project_id, created_by, name, name_key)
               VALUES (%s, 'pm', 'Shop', 'shop')""",
            (PROJECT,),
        )
        tx.run("INSERT INTO project_members VALUES (%s, 'pm', 'owner')", (PROJECT,))
        ids = [
            keep(tx, "standup 2025-03-04", n, *said, at=MIDNIGHT)
            for n, said in enumerate(STANDUP, 1)
        ]
        tx.run("DELETE FROM search_items WHERE item_id = %s", (ids[1],))
        tx.run("INSERT INTO memory_tombstones VALUES (%s, %s)", (ids[1], PROJECT))
        keep(tx, "ideas", 1, None, "A digest on Fridays")
        keep(tx, "ideas", 2, None, "My own thought", private_to="pm")
        keep(tx, "support", 1, "PM", "My own chat", private_to="pm")
    migrate(db)
    yield db
    db.close()


def test_shared_imports_become_sources_and_their_files_are_known_again(upgraded):
    with upgraded.transaction() as tx:
        access = access_to(tx, "pm", PROJECT)
        standup, ideas = sources.in_project(tx, access)
        assert (standup.kind, standup.held_on, standup.held_at.hour) == (
            "meeting",
            date(2025, 3, 4),
            12,
        )
        assert (ideas.kind, ideas.held_at, ideas.turn_count) == ("notes", None, 1)

        text = "".join(f"{speaker}: {words}\n" for speaker, words in STANDUP)
        reading = imports.read("standup.txt", text, date(2025, 3, 4))
        again = store(tx, Tuning(), access, "standup.txt", reading)
        assert (again.source_id, again.outcome, again.added) == (standup.source_id, "unchanged", 0)
        assert [each.summary for each in proposals.open_in(tx, access)] == ["Refunds stay manual"]
        assert "Zanzibar" not in sources.markdown(tx, access, standup.source_id)
