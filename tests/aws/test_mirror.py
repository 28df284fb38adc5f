import json
from concurrent.futures import ThreadPoolExecutor

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError

from tests.support.aws.agentcore import MEMORY_ID, AgentCore, serving
from tests.support.memory import Project, tables_holding
from whyledger.actions import amendments
from whyledger.actions import sessions as session_actions
from whyledger.db import outbox
from whyledger.ledger import journal
from whyledger.ledger.entries import Found, NewEntry
from whyledger.memory import promotion
from whyledger.memory.agentcore import hooks
from whyledger.memory.agentcore.client import AgentCoreMemory
from whyledger.memory.agentcore.mirror import Mirror, MirrorIncomplete
from whyledger.memory.backend import Backend
from whyledger.memory.preferences import settings
from whyledger.memory.preferences import store as preferences
from whyledger.memory.preferences.choices import Choices
from whyledger.memory.preferences.owner import Owner
from whyledger.settings import Settings

HABIT = "Writes acceptance criteria as Given, When, Then"


@pytest.fixture
def service():
    service = AgentCore()
    with serving(service) as service.url:
        yield service
    assert service.invalid == []


@pytest.fixture
def api(service):
    config = Config(retries={"total_max_attempts": 1}, proxies={})
    return boto3.client("bedrock-agentcore", endpoint_url=service.url, config=config)


class Mirrored(Project):
    def __init__(self, db, mirror, user_id):
        self.mirror = mirror
        super().__init__(Backend.open(db, Settings(embedder="none")), user_id)
        self.learned = mirror.memory.namespace(user_id, None)
        self.records = mirror.memory.namespace(user_id, self.session.project_id)

    def sync(self):
        self.mirror.sync(self.user_id)

    def sync_through_the_lag(self):
        self.sync()
        self.wait_out_the_lag()

    def wait_out_the_lag(self):
        self.sql("DELETE FROM outbox; UPDATE agentcore_purges SET until = now()")
        for expected in (1, 0):
            self.mirror.request_repeats()
            self.mirror.request_repeats()
            assert outbox.deliver_due(self.db) == expected

    def sql(self, statement):
        with self.db.autocommit() as tx:
            tx.run(statement)

    def say(self, text):
        turn_id = super().say(text)
        self.do(hooks.turn_finished, turn_id)
        return turn_id

    def marks(self):
        with self.db.autocommit() as tx:
            rows = tx.rows(
                """SELECT coalesce(p.summary, s.summary) AS summary, ltm_record_id
                   FROM session_ledger s LEFT JOIN project_ledger p USING (entry_id)
                   WHERE promoted_to_ltm"""
            )
        return {row["summary"]: row["ltm_record_id"] for row in rows}

    def recall(self, session=None):
        session_id = (session or self.session).session_id
        self.mirror.recall(hooks.Recall(user_id=self.user_id, session_id=session_id))
        return [each.text for each in self.do(hooks.recalled, session_id)]

    def preferences(self):
        with self.db.transaction() as tx:
            return preferences.in_force(tx, Owner(self.user_id))

    def long_term(self, on):
        self.do(settings.change, Choices(long_term=on))


@pytest.fixture
def mirror(db, api):
    mirror = Mirror(db, AgentCoreMemory(api, MEMORY_ID))
    mirror.register()
    return mirror


@pytest.fixture
def pm(db, mirror):
    return Mirrored(db, mirror, "pm-a")


@pytest.mark.parametrize(
    "wrong",
    [
        {"requestIdentifier": "a b"},
        {"namespaces": ["/pm@example/"]},
        {"namespaces": ["/a/", "/b/"]},
        {"content": {"text": "x" * 16_001}},
    ],
)
def test_the_stand_in_refuses_what_botocore_lets_through(service, api, wrong):
    record = {"requestIdentifier": "a", "namespaces": ["/a/"], "content": {"text": "a"}}
    with pytest.raises(ClientError, match="ValidationException"):
        api.batch_create_memory_records(
            memoryId=MEMORY_ID, records=[record | wrong | {"timestamp": 1}]
        )
    assert service.invalid.pop()


def test_promotion_goes_in_batches_of_100_and_marks_each_entry_with_its_own_record(pm, service):
    for number in range(205):
        pm.decide(f"Rule {number}")
    pm.sync()
    pm.sync()
    batches = service.called("BatchCreateMemoryRecords")
    assert [len(batch["records"]) for batch in batches] == [100, 100, 5]
    assert pm.marks() == {each["content"]["text"]: key for key, each in service.records.items()}
    assert len(service.texts(pm.records)) == 205

    pm.erase()
    pm.sync_through_the_lag()
    assert service.records == {}


def test_a_record_that_failed_is_not_marked_and_goes_again_under_a_new_token(pm, service):
    for summary in ("Push only", "No email", "Five a day"):
        pm.decide(summary)
    service.refuse = lambda text: text == "No email"
    with pytest.raises(MirrorIncomplete):
        pm.sync()
    assert set(pm.marks()) == {"Push only", "Five a day"}
    service.refuse = lambda text: False
    pm.sync()
    assert service.texts() == sorted(pm.marks()) == ["Five a day", "No email", "Push only"]


def test_a_batch_whose_answer_was_lost_is_repeated_with_its_token(pm, service):
    pm.decide("Push only")
    service.faults["BatchCreateMemoryRecords"] = ["lost", "ThrottledException"]
    for later in ("No email", "Five a day"):
        with pytest.raises(ClientError):
            pm.sync()
        assert pm.marks() == {}
        pm.decide(later)
    pm.sync()
    tokens = [batch["clientToken"] for batch in service.called("BatchCreateMemoryRecords")]
    assert tokens[0] == tokens[1] == tokens[2] != tokens[3]
    assert service.texts() == ["Five a day", "No email", "Push only"]


def test_a_lost_batch_is_not_repeated_once_one_of_its_entries_is_erased(pm, service):
    other = pm.open_session()
    pm.decide("Secret plan", session=other)
    pm.decide("Push only")
    service.faults["BatchCreateMemoryRecords"] = ["lost"]
    with pytest.raises(ClientError):
        pm.sync()
    pm.erase(other)
    pm.sync_through_the_lag()
    assert service.texts() == ["Push only"]
    assert "Secret" not in str(service.called("BatchCreateMemoryRecords")[1:])
    assert tables_holding(pm.db, "Secret plan") == []


def test_a_superseded_record_is_removed_although_it_was_not_yet_visible(pm, service):
    service.lagging = True
    old = pm.decide("Email", "everyone has it")
    pm.sync()
    pm.decide("Push", supersedes=old.decision_id)
    pm.sync()
    assert service.texts() == ["Email\nReason: everyone has it", "Push"]
    service.settle()
    assert pm.recall() == ["Push"]
    pm.wait_out_the_lag()
    assert service.texts() == list(pm.marks()) == ["Push"]


def test_an_amended_decision_replaces_its_record(pm, service):
    decision = pm.decide("Push", "x" * 20_000)
    pm.sync()
    assert pm.recall() == ["Push\nReason: " + "x" * 20_000]
    pm.act(amendments.amend, decision.decision_id, amendments.Amendment(reasoning="it is read"))
    pm.sync_through_the_lag()
    assert service.texts() == ["Push\nReason: it is read"]


def test_only_the_findings_that_the_pm_kept_are_promoted(pm, service):
    with pm.db.transaction() as tx:
        found = [
            NewEntry(entry_type="research_finding", summary=text, payload=Found())
            for text in ("Kept", "Not kept")
        ]
        for entry in found:
            journal.append(tx, pm.session.session_id, entry)
        promotion.keep_findings(tx, pm.session, [found[0].entry_id])
    assert pm.marks() == {}
    outbox.deliver_due(pm.db)
    assert service.texts() == list(pm.marks()) == ["Kept"]


def test_each_turn_is_one_event_however_often_it_is_throttled_or_lost(pm, service):
    said = ["Keep stories short", "𝄞" * 32_000]
    for text in said:
        pm.say(text)
    assert service.calls == []
    service.faults["CreateEvent"] = ["ThrottledException", "lost"]
    for _ in range(2):
        with pytest.raises(ClientError):
            pm.sync()
    pm.sync()
    assert service.said("pm-a") == said


def test_syncs_at_the_same_time_send_everything_once(pm, service):
    pm.decide("Push only")
    pm.say("Keep stories short")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: pm.sync(), range(4)))
    assert [name for name, _ in service.calls] == ["BatchCreateMemoryRecords", "CreateEvent"]


def test_nothing_is_mirrored_or_read_while_long_term_memory_is_off(pm, service):
    pm.say("Said just before")
    pm.long_term(False)
    pm.decide("Push only")
    pm.say("Said while off")
    pm.sync()
    assert (pm.recall(), service.calls) == ([], [])
    pm.long_term(True)
    pm.say("Said afterwards")
    pm.sync()
    assert (service.said("pm-a"), service.texts()) == (["Said afterwards"], ["Push only"])


def test_erasure_takes_events_and_all_learned_records_and_again_after_the_lag(pm, service, mirror):
    neighbour = Mirrored(pm.db, mirror, "pm-ab")
    neighbour.say("Mine")
    neighbour.sync()
    service.put(neighbour.learned, "Their habit")
    for number in range(101):
        pm.say(f"Turn {number}")
    pm.sync()
    service.put(pm.learned, HABIT)
    pm.recall()
    assert len(pm.preferences()) == 1
    later = pm.open_session()

    pm.erase()
    pm.sync()
    assert (service.said("pm-a"), service.texts(pm.learned), pm.preferences()) == ([], [], [])
    service.put(pm.learned, "Learned late, from an erased turn")
    pm.recall(later)
    assert pm.preferences() == []
    pm.wait_out_the_lag()
    assert (service.texts(), service.said("pm-ab")) == (["Their habit"], ["Mine"])


def test_erasure_goes_on_while_promotion_is_refused(pm, service):
    forgotten = pm.say("The codename is Heron")
    pm.say("Keep stories short")
    pm.sync()
    pm.decide("Push only")
    pm.find("codename")
    pm.memory.forget(forgotten)
    service.faults["BatchCreateMemoryRecords"] = ["ServiceQuotaExceededException"]
    with pytest.raises(ClientError):
        pm.sync()
    assert service.said("pm-a") == ["Keep stories short"]


def test_recall_takes_the_nearest_whatever_they_score_and_only_what_postgres_vouches_for(
    pm, service
):
    pm.decide("Push only")
    pm.sync()
    service.put(pm.records, "Planted")
    service.put(pm.learned, json.dumps({"context": "-", "preference": HABIT, "categories": ["a"]}))
    assert pm.recall() == pm.recall() == ["Push only"]
    assert [(each.value, each.source) for each in pm.preferences()] == [(HABIT, "learned")]
    asked = service.called("RetrieveMemoryRecords")[:2]
    assert [each["searchCriteria"]["topK"] for each in asked] == [15, 10]


def test_a_session_recalls_at_its_start_and_on_resuming_once_agentcore_answers(pm, service):
    pm.decide("Push only")
    pm.sync()
    service.faults["RetrieveMemoryRecords"] = ["ServiceException"]
    outbox.deliver_due(pm.db)
    assert pm.do(hooks.recalled, pm.session.session_id) == []
    pm.sql("UPDATE outbox SET due_at = now()")
    outbox.deliver_due(pm.db)
    assert len(pm.do(hooks.recalled, pm.session.session_id)) == 1

    pm.decide("No email")
    pm.sync()
    for move in ("pause", "resume"):
        pm.do(session_actions.move, pm.session.session_id, move)
    outbox.deliver_due(pm.db)
    assert len(pm.do(hooks.recalled, pm.session.session_id)) == 2


def test_deleting_a_learned_preference_deletes_its_record(pm, service):
    service.put(pm.learned, HABIT)
    pm.recall()
    (learned,) = pm.preferences()
    with pm.db.transaction() as tx:
        preferences.delete(tx, Owner("pm-a"), learned.preference_id)
    pm.recall()
    pm.sync()
    assert (pm.preferences(), service.records) == ([], {})


def test_retention_deletes_old_learned_records_that_are_not_in_use(pm, service, mirror):
    service.put(pm.learned, HABIT, age_days=40)
    outbox.deliver_due(pm.db)  # the session's start, which takes up what there is
    service.put(pm.learned, "Old", age_days=31)
    service.put(pm.learned, "Recent", age_days=29)
    mirror.request_reviews()
    outbox.deliver_due(pm.db)
    assert service.texts() == ["Recent", HABIT]


def test_no_user_id_can_name_anothers_namespace(db, service, mirror):
    users = [Mirrored(db, mirror, each) for each in ("al", "al/x", "al@example.invalid", "al*")]
    for number, user in enumerate(users):
        user.decide(f"Rule {number}")
        user.say("Hello")
        user.sync()
    assert service.texts("/projects/al/") == ["Rule 0"]
    assert [user.recall() for user in users] == [[f"Rule {number}"] for number in range(4)]
