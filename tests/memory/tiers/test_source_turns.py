"""Files as sources and versions, and what memory then recalls."""

from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from tests.support.memory import tables_holding
from whyledger.actions import evidence, imports
from whyledger.actions.sources import Correction, correct, forget, restore, store
from whyledger.errors import Conflict
from whyledger.projects import projects
from whyledger.sources import sources
from whyledger.workflows import maintenance

NOTES = """Ana: We keep refunds manual for now
Ben: The gateway charges two percent
Ana: Support wants a weekly digest
Ben: The pilot starts with ten shops
"""
EDITED = NOTES.replace("The gateway charges two percent", "Invoices go out on Fridays")
OTHER = "Ana: Hiring is frozen until summer\nBen: Good\nAna: The office moves\nBen: So it does\n"
MARCH, APRIL = date(2025, 3, 4), date(2025, 4, 1)


def within(project, action, *args, **options):
    with project.db.transaction() as tx:
        return action(tx, projects.find(tx, project.user_id, project.name), *args, **options)


def bring(project, text, name="notes.txt", held_at=None, **changes):
    reading = replace(imports.read(name, text, held_at), **changes)
    return within(project, lambda tx, who: store(tx, project.backend.tuning, who, name, reading))


def said(project, taken, version=None):
    return [turn.text for turn in within(project, sources.turns, taken.source_id, version)]


def test_the_same_file_again_changes_nothing_however_it_was_saved(project):
    first = bring(project, NOTES)
    again = bring(project, "\ufeff" + NOTES.replace("\n", "\r\n"), "Meetings/NOTES.TXT")
    assert again == replace(first, outcome="unchanged", added=0, is_fresh=False)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((NOTES, "notes.txt"), (OTHER, "notes.txt")),
        ((NOTES, "notes.txt"), (NOTES, "minutes.txt")),
        ((NOTES, "notes.txt", MARCH), (NOTES, "notes.txt", APRIL)),
        ((NOTES, "sales/notes.txt"), (EDITED, "support/notes.txt")),
    ],
)
def test_other_words_another_name_day_or_folder_make_another_source(project, first, second):
    one, other = bring(project, *first), bring(project, *second)
    assert (other.outcome, other.added) == ("new", 4)
    assert len(said(project, one)) == len(project.all("L1")) - 4 == 4
    assert len({each.conversation for each in within(project, sources.in_project)}) == 2


def test_of_two_namesakes_an_edit_follows_the_one_that_it_resembles(project):
    first, _ = bring(project, NOTES), bring(project, OTHER)
    assert bring(project, EDITED).source_id == first.source_id


def test_a_date_given_later_dates_the_meeting_and_brings_nothing_forgotten_back(project):
    first = bring(project, NOTES)
    project.memory.forget(first.turn_ids[1])
    dated = bring(project, NOTES, held_at=MARCH)
    assert (dated.source_id, dated.outcome, dated.turn_ids[1]) == (first.source_id, "dated", None)
    assert [turn.day for turn in project.all("L1")] == [MARCH] * 3
    respelt = NOTES.replace("Ben: The gateway", "Ana: the GATEWAY,") + "Ana: That is all\n"
    assert bring(project, respelt).added == 1
    assert tables_holding(project.db, "gateway") == []
    assert "Ana: That is all" in within(project, sources.markdown, first.source_id)


def test_a_forgotten_turn_takes_its_heading_along(project):
    first = bring(project, "Intro\n\n## Buying Zanzibar\n\nIt is cheap.\n\nSo we wait.", "a.md")
    project.memory.forget(first.turn_ids[1])
    assert tables_holding(project.db, "zanzibar") == []


def test_a_file_of_which_all_was_forgotten_is_refused_and_makes_no_empty_source(project):
    first = bring(project, "Only this")
    project.memory.forget(first.turn_ids[0])
    within(project, forget, first.source_id, confirm=False)
    with pytest.raises(Conflict, match="forgotten"):
        bring(project, "Only this")
    assert within(project, sources.in_project) == []


def test_corrections_outlast_the_same_file_and_its_next_version(project):
    first = bring(project, NOTES, held_at=MARCH)
    fixed = Correction(title="Kick-off", held_at=APRIL, speakers={"Ben": "Benedikt"})
    within(project, correct, first.source_id, fixed)
    assert bring(project, NOTES, held_at=MARCH).outcome == "unchanged"
    assert bring(project, EDITED, held_at=MARCH).outcome == "new_version"
    hit = project.memory.search("invoices on Fridays").items[0]
    assert (hit.title, hit.day, hit.speaker) == ("Kick-off", APRIL, "Benedikt")


def test_a_dropped_turn_is_history_until_its_version_is_restored(project):
    first = bring(project, NOTES, held_at=MARCH)
    second = bring(project, "Ana: Welcome\n" + EDITED)
    assert [turn.position for turn in project.all("L1") if "pilot" in turn.text] == [5]
    assert second.added == 2
    assert "The gateway charges two percent" not in project.find("gateway")
    assert said(project, first, 1)[1] == "The gateway charges two percent"
    then = project.memory.search("gateway", as_of=datetime(2025, 5, 1, tzinfo=UTC)).items[0]
    assert (then.id, bool(then.valid_until)) == (first.turn_ids[1], True)
    for _ in range(2):
        assert within(project, restore, first.source_id, 1).version == 3
    assert project.texts("L1") == sorted(said(project, first, 1))


def test_a_record_that_is_not_in_force_is_found_only_as_history(project):
    bring(project, NOTES, held_at=MARCH, in_force=False)
    assert project.find("gateway") == []
    then = project.memory.search("gateway", as_of=datetime(2025, 5, 1, tzinfo=UTC)).items[0]
    assert ("gateway" in then.text, bool(then.valid_until)) == (True, True)


def test_knowledge_has_a_day_only_if_its_source_has_one(smart, engines):
    engines.facts = {"gateway charges": {}}
    source_id = bring(smart, NOTES).source_id
    maintenance.everything(smart.backend)
    assert [each.dated for each in smart.all("L4")] == [False]
    within(smart, correct, source_id, Correction(held_at=MARCH))
    learned = smart.all("L3") + smart.all("L4")
    assert [(each.dated, each.timestamp.date()) for each in learned] == [(True, MARCH)] * 2


def test_a_writer_gets_no_rejected_entry_of_a_log(project):
    bring(
        project, "Decision,Why,Status\nTake cash,Asked for,Rejected\nTake cards,Safe,Done", "a.csv"
    )
    access = within(project, lambda _, access: access)
    given = evidence.gather(project.backend, access, evidence.Wanted(["Problem"]))
    assert ["Take cards" in each.text for each in given] == [True]


def test_a_fact_holds_while_some_current_turn_says_it_and_has_that_turns_date(smart, engines):
    fee = {"text": "The gateway charges two percent"}
    engines.facts = {"gateway charges": fee, "pilot starts": {}}
    first = bring(smart, NOTES)
    smart.memory.digest()
    assert [each.dated for each in smart.all("L2") + smart.all("L3")] == [False] * 3
    within(smart, correct, first.source_id, Correction(held_at=MARCH))
    assert {(f.dated, f.timestamp.date()) for f in smart.all("L2")} == {(True, MARCH)}
    both = smart.texts("L2")

    bring(smart, EDITED)
    assert smart.texts("L2") == ["The pilot starts with ten shops"]
    bring(smart, NOTES)
    assert smart.texts("L2") == both
    bring(smart, NOTES.replace("two percent", "two percent, they said"))
    smart.memory.digest(consolidate=False)
    assert smart.texts("L2") == both

    within(smart, forget, first.source_id, confirm=False)
    assert tables_holding(smart.db, "gateway") == []
