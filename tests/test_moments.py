import time
from datetime import date, datetime

import pytest

from whyledger import moments
from whyledger.search.periods import period_in

A_TUESDAY = date(2026, 3, 10)


@pytest.mark.parametrize(
    ("typed", "start"),
    [
        ("2026-01-31", "2026-01-31T00:00"),
        ("since 2026-01-31T09:30:00+01:00", "2026-01-31T08:30"),
        ("Yesterday", "2026-03-09T00:00"),
        ("tuesday", "2026-03-03T00:00"),
        ("since last  Friday", "2026-03-06T00:00"),
        ("this month", "2026-03-01T00:00"),
        ("the last week", "2026-03-03T00:00"),
        ("2 weeks ago", "2026-02-24T00:00"),
        ("7d", "2026-03-03T00:00"),
    ],
)
def test_a_report_starts_at_the_beginning_of_the_day_that_is_named(typed, start):
    assert moments.since(typed, A_TUESDAY).isoformat(timespec="minutes") == f"{start}+00:00"


@pytest.mark.parametrize("typed", ["launch", "3/4/2026", "2026-02-30", "-3 days"])
def test_a_start_that_is_no_day_says_what_to_give(typed):
    with pytest.raises(ValueError, match="such as 2026-01-31"):
        moments.since(typed, A_TUESDAY)


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("until March", "2027-03-01"),
        ("dec", "2027-12-01"),
        ("Q3 2028", "2028-07-01"),
        ("in 2 weeks", "2027-01-14"),
        ("2 months", "2027-02-28"),
        ("next Friday", "2027-01-01"),
        ("2026-01-05", "2026-01-05"),
    ],
)
def test_a_day_to_come_is_read_as_people_say_it(words, day):
    assert moments.ahead(words, date(2026, 12, 31)).isoformat() == day


@pytest.fixture
def set_zone(monkeypatch):
    def move_to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield move_to
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("zone", "moment", "day"),
    [
        ("PST8", "2026-01-13T03:00Z", "2026-01-12"),
        ("JST-9", "2026-01-12T23:00Z", "2026-01-13"),
        ("LINT-14", "2026-01-12T12:00Z", "2026-01-12"),
        ("NZST-12", "2026-07-09T13:00Z", "2026-07-10"),
        ("PST8", "0001-01-01T00:00Z", "0001-01-01"),
        ("JST-9", "9999-12-31T23:00Z", "9999-12-31"),
    ],
)
def test_a_day_is_the_installations_unless_it_has_no_hour(set_zone, zone, moment, day):
    set_zone(zone)
    assert str(moments.day_of(datetime.fromisoformat(moment))) == day
    assert str(moments.day_of(moments.since(day))) == day


@pytest.mark.parametrize("query", ["said today", "said on 12 January"])
def test_a_search_means_the_installations_day(set_zone, query):
    set_zone("PST8")
    evening = datetime.fromisoformat("2026-01-13T03:00Z")
    ((start, _),) = period_in(query, evening, range(2026, 2027)).spans
    assert start == moments.since("2026-01-12")


def test_an_evenings_decision_has_that_day_in_all_that_a_pm_reads(set_zone, pm):
    set_zone("PST8")
    session = pm.session()
    old = pm.decide(session, "Bill yearly", decided_at="2026-01-12T18:00-08:00")
    at = "2026-01-12T19:00-08:00"
    pm.decide(session, "Bill monthly", decided_at=at, supersedes=old["decision_id"])
    log = pm.artifact(session, artifact_type="decision_log")["content"]
    for text in (log, *(pm.say(session, x)["reply"] for x in ("/why D-2", "/reversals"))):
        assert ("2026-01-12" in text, "2026-01-13" in text) == (True, False)
    assert "No decision" in pm.say(session, "/reversals 2026-01-13")["reply"]


def test_a_day_to_revisit_comes_at_the_installations_midnight(set_zone, pm):
    set_zone("LINT-14")
    decision = pm.decide(pm.session(), "Bill yearly", revisit_on=str(moments.current_day()))
    assert decision["revisit_due"]
    set_zone("AOE12")
    assert not pm.get(f"/api/decisions/{decision['decision_id']}")["revisit_due"]
