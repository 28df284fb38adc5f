from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from tests.support.memory import tables_holding
from whyledger.actions import erasure, sessions
from whyledger.db.database import Tx
from whyledger.errors import Conflict, Invalid, NotFound
from whyledger.ledger import events
from whyledger.memory.preferences import feedback, retention, sharing, store
from whyledger.memory.preferences.allowance import allowance
from whyledger.memory.preferences.places import usual_target

GHERKIN, CHECKLIST = "write criteria as Given/When/Then", "write criteria as a checklist"
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def keep_one_of_each(user, word):
    user.prefer(f"Say {word}")
    user.do(feedback.log_feedback, "prd", "p-1", "negative", f"Too {word}")
    user.do(sharing.store_context, "name", word)


def test_preferences_cross_sessions_and_projects_but_not_users(user, new_user):
    user.do(store.remember_preference, "Stories", "length", "short")
    user.do(store.remember_preference, "documents", "tone", "formal")
    elsewhere = user.in_new_session("Billing")
    elsewhere.do(store.remember_preference, "stories", "length", "one screen")

    def recalled(*args):
        return [each.value for each in elsewhere.do(store.recall_preferences, *args)]

    assert recalled() == ["one screen", "formal"]
    assert recalled("What length should a story be?") == recalled("", "STORIES") == ["one screen"]
    assert recalled("colour") == []
    assert new_user().do(store.recall_preferences) == []


def test_a_replacement_can_be_undone_or_both_kept(user):
    user.prefer(GHERKIN)
    done = user.prefer(CHECKLIST)
    assert [each.text for each in done.replaced] == [GHERKIN]
    user.do(store.undo, done.preference.preference_id)
    assert user.preferences == [GHERKIN]
    user.do(store.keep_both, user.prefer(CHECKLIST).preference.preference_id)
    assert user.preferences == [CHECKLIST, GHERKIN]


def test_the_user_settles_a_resemblance_and_cannot_close_a_loop(user):
    old = user.prefer("Use British English").preference
    done = user.prefer("Use American English")
    assert done.resembling == [old]
    user.do(store.supersede, old.preference_id, done.preference.preference_id)
    with pytest.raises(NotFound):
        user.do(store.supersede, done.preference.preference_id, old.preference_id)
    assert user.preferences == ["Use American English"]


def test_of_rival_statements_made_at_once_one_is_left(user):
    rivals = [user.in_new_session() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: rivals[n].prefer(f"tone: number {n}"), range(4)))
    assert len(user.preferences) == 1


@pytest.mark.parametrize(
    ("text", "cause"), [(" ", "blank"), ("x" * 2001, "2000"), ("a\x00b", "NUL")], ids=range(3)
)
def test_a_bad_preference_is_refused_with_the_cause(user, text, cause):
    with pytest.raises(Invalid, match=cause):
        user.prefer(text)


def test_a_full_list_takes_a_replacement_but_no_addition(user, monkeypatch):
    monkeypatch.setattr(store, "MOST", 1)
    user.prefer("tone: formal")
    user.prefer("tone: warm")
    with pytest.raises(Conflict, match="delete one"):
        user.prefer("Keep stories short")


def test_each_operation_is_an_event_and_deleting_leaves_no_text(user):
    user.prefer("mascot: quokka")
    newer = user.prefer("mascot: numbat").preference
    user.do(store.recall_preferences, "numbat")
    user.do(feedback.log_feedback, "prd", "p-1", 4)
    user.do(sharing.store_context, "name", "Beacon")
    user.do(sharing.search_memory, "beacon")
    user.do(store.delete, newer.preference_id)
    shown = user.do(lambda tx, owner: events.after(tx, owner.session_id, 0, 50))
    assert [each.operation for each in shown] == [
        *["remember_preference"] * 2,
        *("recall_preferences", "log_feedback", "store_context", "search_memory", "forget"),
    ]
    assert tables_holding(user.db, "quokka") == tables_holding(user.db, "numbat") == []


def test_erasing_a_session_leaves_none_of_its_text_but_a_stated_preference(user):
    keep_one_of_each(user, "wombat")
    assert len(tables_holding(user.db, "wombat")) == 3
    user.by_id(erasure.erase_session, user.owner.session_id, confirm=True)
    assert tables_holding(user.db, "wombat") == ["preferences"]
    later = user.in_new_session()
    (kept,) = later.do(store.in_force)
    later.do(store.delete, kept.preference_id)
    assert tables_holding(user.db, "wombat") == []


def test_forgetting_a_turn_removes_what_was_kept_from_it(user):
    turn_id = user.by_id(sessions.send_text, user.owner.session_id, "A message")
    user.owner = replace(user.owner, turn_id=turn_id)
    keep_one_of_each(user, "bilby")
    with user.db.autocommit() as tx:
        tx.run("UPDATE turns SET text = '[forgotten]' WHERE turn_id = %s", (turn_id,))
    assert tables_holding(user.db, "bilby") == []


def test_shared_context_stays_in_its_session_and_the_last_write_wins(user):
    user.do(sharing.store_context, "feature name", "Beacon")
    user.do(sharing.store_context, "audience", "Night staff")
    user.do(sharing.store_context, "feature name", "Lantern")
    assert [each.value for each in user.do(sharing.search_memory, "names")] == ["Lantern"]
    assert user.in_new_session().do(sharing.search_memory) == []


def test_feedback_reaches_agents_only_within_its_project(user):
    user.do(feedback.log_feedback, "prd", "p-1", "negative", "Too long")
    same, other = user.in_new_session(), user.in_new_session("Billing")
    assert [each.notes for each in same.do(allowance, "confluence").feedback] == ["Too long"]
    assert same.do(allowance, "jira", entity_type="user_stories").feedback == []
    assert other.do(allowance, "confluence").feedback == []
    assert [each.rating for each in other.do(feedback.recall_feedback, "PRD")] == ["negative"]


def test_a_turn_reads_settings_and_preferences_in_two_queries(user):
    keep_one_of_each(user, "less")
    asked = []

    class Counting:
        def execute(self, sql, params, **options):
            asked.append(sql)
            return tx.connection.execute(sql, params, **options)

    with user.db.autocommit() as tx:
        allowed = allowance(Tx(user.db, Counting()), user.owner, "confluence")
    assert len(allowed.preferences) == len(allowed.feedback) == len(allowed.notes) == 1
    assert len(asked) == 2


def test_with_memory_off_nothing_is_kept_or_recalled_and_nothing_is_lost(user):
    keep_one_of_each(user, "less")
    user.choose(long_term=False, short_term=False)
    for operation, *args in (
        (store.remember_preference, None, None, "Be brief"),
        (feedback.log_feedback, "prd", "p-1", 1),
        (sharing.store_context, "name", "Beacon"),
    ):
        with pytest.raises(Conflict, match="memory is off"):
            user.do(operation, *args)
    readers = store.recall_preferences, feedback.recall_feedback, sharing.search_memory
    assert [len(user.do(each)) for each in readers] == [0, 0, 0]
    assert user.by_id(store.learn, "general", "Likes tables") is None
    user.choose(long_term=True)
    assert [len(user.do(each)) for each in readers] == [1, 1, 1]


@pytest.mark.parametrize("days", [7, 30, 90, None])
def test_retention_counts_from_the_last_use(user, new_user, days):
    word, unused = uuid4().hex, uuid4().hex
    user.choose(retention_days=days)
    period = timedelta(days or 30)
    keep_one_of_each(user.at(LONG_AGO), word)
    idle = new_user()
    idle.choose(retention_days=days)
    keep_one_of_each(idle.at(LONG_AGO), unused)
    with user.db.autocommit() as tx:
        learned = "UPDATE preferences SET source = 'learned' WHERE user_id IN (%s, %s)"
        tx.run(learned, (user.owner.user_id, idle.owner.user_id))

    def left_at(now):
        with user.db.autocommit() as tx:
            retention.expire(tx, now)
        return [len(tables_holding(user.db, each)) for each in (word, unused)]

    used, minute = LONG_AGO + period - timedelta(hours=1), timedelta(minutes=1)
    assert left_at(used) == [3, 3]
    user.at(used).do(allowance, "confluence")
    assert left_at(LONG_AGO + period + minute) == left_at(used + period - minute) == [3, 0]
    assert left_at(used + period + minute) == [0, 0]


def test_a_learned_preference_yields_to_a_stated_one(user):
    user.prefer(GHERKIN)
    assert user.by_id(store.learn, "writing", "The user prefers criteria as bullets") is None
    learned = user.by_id(store.learn, "general", "tone: formal")
    given = user.do(allowance, "jira").preferences
    assert [each.source for each in given] == ["stated", "learned"]
    user.by_id(store.unlearn, [learned, given[0].preference_id])
    assert user.preferences == [GHERKIN]


def test_a_deleted_preference_is_not_learned_again(user):
    user.do(store.delete, user.by_id(store.learn, "general", "Likes tables"))
    before, later = (user.owner.now + timedelta(days) for days in (-1, 1))
    assert user.by_id(store.learn, "other", "likes tables.", later) is None
    assert user.by_id(store.learn, "general", "Is fond of tabular layouts", before) is None
    assert user.by_id(store.learn, "general", "Reads on a phone", later)
    user.prefer("Likes tables")
    assert user.preferences == ["Likes tables", "Reads on a phone"]


def test_only_a_stated_preference_says_where_to_publish(user):
    user.by_id(store.learn, "general", "Jira project: PAY")
    user.do(store.remember_preference, "confluence", "default_space", "ENG")
    assert user.by_id(usual_target, "confluence") == {"space": "ENG"}
    assert user.by_id(usual_target, "jira") == {}
    user.choose(long_term=False)
    assert user.by_id(usual_target, "confluence") == {}
