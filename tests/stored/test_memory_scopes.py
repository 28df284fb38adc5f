"""Memory that was stored before it had owners, and the planner's samples of text."""

import shutil
from uuid import uuid4

import pytest

from tests.support.memory import Project
from whyledger.db.database import Database
from whyledger.db.migrate import MIGRATIONS, migrate
from whyledger.errors import Conflict
from whyledger.memory.backend import Backend
from whyledger.search import wording
from whyledger.search.index import SearchIndex
from whyledger.settings import Settings
from whyledger.sources.new_turns import NewTurn
from whyledger.workflows import maintenance

PROJECT, SESSION, ARTIFACT = uuid4(), uuid4(), uuid4()
KINDS = {"L1": "turn", "L2": "fact", "L3": "episode", "L4": "knowledge"}
SAMPLED = """SELECT tablename || '.' || attname FROM pg_stats s
             WHERE schemaname = 'public' AND s::text ILIKE '%walrus%'"""
WORK = f"""
    INSERT INTO projects (project_id, created_by, name, name_key, change_num)
    VALUES ('{PROJECT}', 'pm', 'Checkout', 'checkout', 1);
    INSERT INTO project_members VALUES ('{PROJECT}', 'pm', 'owner');
    INSERT INTO sessions (session_id, user_id, project_id, title)
    VALUES ('{SESSION}', 'pm', '{PROJECT}', 'Walrus');
    INSERT INTO turns (session_id, turn_number, text, reply, status)
    SELECT '{SESSION}', n, 'Walrus', 'Walrus', 'done' FROM generate_series(1, 2) n;
    INSERT INTO artifacts (artifact_id, requested_by, project_id, artifact_type, publish_target,
                           title, version, status, created_by, change_num)
    VALUES ('{ARTIFACT}', 'pm', '{PROJECT}', 'prd', 'none', 'PRD', 2, 'review', 'pm_edit', 1);
    INSERT INTO artifact_versions (artifact_id, version, title, content, outline, change_summary,
                                   created_by, acted_by)
    SELECT '{ARTIFACT}', n, 'PRD', content, '{{}}', '', 'pm_edit', 'pm'
    FROM (VALUES (1, 'Walrus'), (2, E'Walrus\\nNo SMS')) texts (n, content);
    INSERT INTO artifact_reviews (artifact_id, action, version_reviewed, inline_comments, acted_by)
    VALUES ('{ARTIFACT}', 'request_revision', 1, '[{{"line": 1, "comment": "Drop SMS"}}]', 'pm')"""


def id_of(text):
    return wording.identity(PROJECT, "turn", text)


def store(tx, text, tier, *sources, session=None, conversation=None, type="message"):
    tx.run(
        """INSERT INTO search_items (
               item_id, user_id, project_id, session_id, kind, text, at, conversation, valid)
           VALUES (%s, 'pm', %s, %s, %s, %s, now(), %s, '{[2000-01-01,)}')""",
        (id_of(text), PROJECT, session, KINDS[tier], text, conversation),
    )
    tx.run(
        """INSERT INTO memory_items (
               item_id, project_id, tier, type, conversation, certainty, impact, digested)
           VALUES (%s, %s, %s, %s, %s, 1, 1, true)""",
        (id_of(text), PROJECT, tier, type, conversation),
    )
    for source in sources:
        tx.run("INSERT INTO memory_sources VALUES (%s, %s, true)", (id_of(text), id_of(source)))


@pytest.fixture(scope="module")
def upgraded(new_database_url, tmp_path_factory):
    earlier = tmp_path_factory.mktemp("migrations")
    for script in MIGRATIONS.glob("*.sql"):
        if script.name < "0012":
            shutil.copy(script, earlier)
    db = Database(new_database_url("template0"))
    migrate(db, earlier)
    with db.autocommit() as tx:
        tx.run(WORK)
        store(tx, "meeting", "L1", conversation="kickoff")
        store(tx, "chat", "L1", session=SESSION, conversation=f"session:{SESSION}")
        store(tx, "agent chat", "L1", conversation="support")
        store(tx, "agent reply", "L1", conversation="support", type="reply")
        store(tx, "meeting fact", "L2", "meeting")
        store(tx, "mixed fact", "L2", "meeting", "chat")
        store(tx, "mixed episode", "L3", "meeting fact", "mixed fact")
        store(tx, "mixed lesson", "L4", "mixed episode")
        tx.run("INSERT INTO memory_tombstones VALUES (%s, %s)", (id_of("forgotten"), PROJECT))
        tx.run(
            """INSERT INTO memory_jobs (user_id, project_id, engine, subject, item_ids, due_at)
               VALUES ('pm', %s, 'extract', 'turns', %s, now())""",
            (PROJECT, [id_of("meeting"), id_of("chat")]),
        )
        tx.run("ANALYZE")
        assert {"turns.text", "artifact_versions.content"} <= set(tx.values(SAMPLED))
    migrate(db)
    yield Project(Backend(db, SearchIndex(db, None), Settings()), "pm")
    db.close()


def test_what_had_a_chat_among_its_sources_is_private_and_the_rest_is_summed_up_anew(upgraded):
    maintenance.everything(upgraded.backend)
    items = [item for tier in KINDS for item in upgraded.all(tier)]
    assert {item.text for item in items if item.private_to} == {
        *("chat", "agent chat", "agent reply", "mixed fact", "mixed episode", "mixed lesson")
    }
    shared = {item.text for item in items if not item.private_to}
    assert {"meeting", "meeting fact", "Message: “meeting fact”"} <= shared


def test_work_that_was_waiting_still_is(upgraded):
    assert upgraded.find("SMS", "document") == ["Walrus\nNo SMS"]
    with upgraded.db.autocommit() as tx:
        remarks = "SELECT text FROM memory_remarks JOIN memory_jobs ON subject = remark_id::text"
        assert sorted(tx.values(remarks)) == ["Drop SMS", "No SMS"]
        jobs = tx.rows("SELECT private_to, item_ids FROM memory_jobs WHERE engine = 'extract'")
    assert {job["private_to"]: job["item_ids"] for job in jobs} == {
        None: [id_of("meeting")],
        "pm": [id_of("chat")],
    }


def test_a_turn_that_was_known_or_forgotten_stays_so(upgraded):
    def imported(external_id, conversation, text):
        turn = NewTurn(external_id=external_id, conversation=conversation, text=text)
        return upgraded.memory.import_turns([turn]).imported

    assert imported("meeting", "kickoff", "meeting") == 0
    assert imported("forgotten", "kickoff", "forgotten") == 0
    with pytest.raises(Conflict):
        imported("meeting", "kickoff", "other words")
    assert [imported("meeting", "retro", "other words") for _ in range(2)] == [1, 0]


def test_earlier_samples_of_text_are_gone_and_no_new_ones_are_taken(upgraded):
    with upgraded.db.autocommit() as tx:
        assert tx.values(SAMPLED) == []
        tx.run("ANALYZE")
        assert tx.values(SAMPLED) == []


def test_no_column_that_can_hold_words_is_sampled(upgraded):
    with upgraded.db.autocommit() as tx:
        sampled = tx.values(
            """SELECT relname || '.' || attname
               FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
                   JOIN pg_type own ON own.oid = atttypid
                   JOIN pg_type t ON t.oid = coalesce(nullif(own.typelem, 0), own.oid)
               WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'
                 AND attstattarget IS DISTINCT FROM 0
                 AND (t.typcategory = 'S' OR t.typname IN ('json', 'jsonb', 'bytea', 'tsvector'))"""
        )
        from_a_list = tx.values(
            """SELECT conrelid::regclass || '.' || attname
               FROM pg_constraint c JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
               WHERE pg_get_constraintdef(c.oid) LIKE 'CHECK ((' || attname || ' = ANY (ARRAY[%'"""
        )
    unsafe = set(sampled) - set(from_a_list)
    assert not unsafe, "End the migration that adds these with CALL stop_sampling_text();"
    assert "decisions.status" in sampled
