from datetime import date

import pytest

from whyledger import moments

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
