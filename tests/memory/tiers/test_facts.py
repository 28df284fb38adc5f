"""What becomes a fact: corrections, repeats, dates and recalled text."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.support.memory import context_block, elements, on
from tests.support.scripted_model import http_error, shaped
from whyledger.errors import Invalid
from whyledger.memory.items import NewFact
from whyledger.sources.new_turns import NewTurn
from whyledger.workflows import maintenance

OLD, NEW = "The launch date is 1 May", "The launch date is now 9 June"


def test_a_correction_outranks_the_old_value_which_is_kept_for_as_of(smart, engines):
    engines.facts = {"1 May": {}, "9 June": {"corrects": "1 May"}}
    smart.hear(OLD, at=on(4))
    maintenance.everything(smart.backend)
    smart.hear(NEW, at=on(6))
    maintenance.everything(smart.backend)

    for query in ("launch date", "launch date 1 May"):
        assert "9 June" in smart.find(query)[0]
        assert not any("1 May" in text for text in smart.find(query, "L2", "L3", "L4"))
    assert smart.find("launch date", "L2", as_of=on(5)) == [OLD]
    old, new = smart.all("L2", with_past=True)
    assert (old.timestamp, old.valid_until, new.timestamp) == (on(4), on(6), on(6))
    assert new.learned_at > datetime.now(UTC) - timedelta(hours=1)


def test_a_correction_within_one_meeting_closes_the_earlier_statement(smart, engines):
    engines.facts = {"1 May": {}, "9 June": {"corrects": "N1"}}
    smart.hear(OLD, NEW)
    maintenance.work(smart.backend)
    assert smart.texts("L2") == [NEW]


def test_older_notes_imported_later_do_not_undo_a_correction(smart, engines):
    engines.facts = {"9 June": {}, "1 May": {"corrects": "9 June"}}
    for text, day in ((NEW, 6), (OLD, 4)):
        smart.hear(text, at=on(day))
        maintenance.work(smart.backend)
    assert smart.texts("L2") == [NEW]
    assert smart.find("launch date", "L2", as_of=on(5)) == [OLD]


def test_a_correction_never_erases_the_old_value_and_stores_nothing(project):
    old = project.memory.store_fact(NewFact(text=OLD)).item_id
    unsure = project.memory.store_fact(NewFact(text="The launch may slip", certainty=0.3), old)
    assert (unsure.outcome, project.texts("L2")) == ("below_threshold", [OLD])
    project.memory.store_fact(NewFact(text=NEW, impact=0.1), old)
    assert project.texts("L2") == [NEW]


def test_a_correction_retires_neither_an_unrelated_fact_nor_a_decision(project):
    budget = project.memory.store_fact(NewFact(text="Our budget is 40,000 euros")).item_id
    decision = project.decide("Launch on a Tuesday")
    project.memory.store_fact(NewFact(text=NEW), budget)
    project.memory.store_fact(NewFact(text="Launch on a Friday"), decision.decision_id)
    assert len(project.all("L2")) == 4


def test_concurrent_writers_store_one_fact_and_one_turn(project):
    def write(number):
        project.hear("The sandbox is slow")
        spelling = "Our budget is 40,000 euros." if number % 2 else "our  BUDGET is 40,000 euros"
        return project.memory.store_fact(NewFact(text=spelling))

    with ThreadPoolExecutor(8) as pool:
        stored = list(pool.map(write, range(16)))
    assert [each.outcome for each in stored].count("stored") == 1
    assert (len(project.all("L1")), len(project.all("L2"))) == (1, 1)


def test_a_repeat_adds_a_source_whichever_worker_reads_it(smart, engines):
    engines.facts = {"1 May": {"text": OLD}, "first of May": {"repeats": "1 May"}}
    smart.hear(*(f"Once more ({n}): 1 May" for n in range(21)))
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(maintenance.work, [smart.backend] * 3))
    smart.hear("The launch date is the first of May")
    maintenance.everything(smart.backend)
    (fact,) = smart.all("L2")
    assert len(fact.sources) == 22


def test_yesterday_is_read_against_the_turns_own_day_where_it_was_said(smart, engines, model):
    engines.facts = {"outage": {}}
    late_evening = datetime(2024, 3, 1, 23, 30, tzinfo=timezone(timedelta(hours=-8)))
    smart.hear("The outage was yesterday", at=late_evening)
    undated = NewTurn(external_id="u", conversation="notes", text="An outage is due tomorrow")
    smart.memory.import_turns([undated])
    maintenance.work(smart.backend)
    assert smart.texts("L2") == [
        "An outage is due tomorrow",
        "The outage was yesterday (2024-02-29)",
    ]
    assert 'date="Friday 2024-03-01"' in model.requests[0].prompt


@pytest.mark.parametrize(
    "fault",
    [
        http_error(400),
        "I would rather chat.",
        shaped(facts=[{"text": "x", "certainty": 1, "impact": 1, "turn": 1, "quote": "unsaid"}]),
    ],
    ids=["error", "no structure", "false quotation"],
)
def test_an_acknowledged_write_outlives_a_failed_extraction(smart, engines, model, fault):
    engines.facts, model.script = {"1 May": {}}, fault
    smart.hear(OLD)
    maintenance.work(smart.backend)
    assert smart.find("launch") == [OLD]
    assert smart.memory.status().model_dump() == {"pending": 0, "failed": 1}

    model.script = engines
    assert maintenance.everything(smart.backend).model_dump() == {"pending": 0, "failed": 0}
    assert smart.texts("L2") == [OLD]


def test_recalled_text_and_an_agents_words_are_not_stored_as_new(smart, engines, model):
    engines.facts = {"Stripe": {}, "Adyen": {}}
    old = smart.decide("Use Stripe", "Best docs")
    smart.decide("Go with Adyen", supersedes=old.decision_id)
    maintenance.everything(smart.backend)
    block = context_block(smart.memory, "Adyen")
    assert "Go with Adyen" in block

    smart.memory.append_turn(f"{block}\nThanks")
    smart.memory.append_turn("I recall that Adyen is cheap", from_agent=True)
    smart.memory.append_turn("go with Adyen!")
    for text in ("Use Stripe", *smart.find("Adyen", "L2", "L3", "L4")):
        assert smart.memory.store_fact(NewFact(text=text)).outcome == "repeat"
    with pytest.raises(Invalid, match="recalled"):
        smart.memory.store_fact(NewFact(text=block))
    maintenance.everything(smart.backend)

    assert smart.texts("L2") == ["Go with Adyen"]
    (read,) = (elements(r, "turn") for r in model.requests if r.shape == "Extraction")
    assert list(read.values()) == ["\nThanks", "go with Adyen!"]
