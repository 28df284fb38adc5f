from datetime import UTC, datetime

import pytest

from whyledger.search.periods import period_in

NOW = datetime(2026, 1, 14, 9, tzinfo=UTC)  # a Wednesday


def spans(query, years=range(2025, 2026)):
    period = period_in(query, NOW, years)
    return period and [f"{start:%F} {end:%F}" for start, end in period.spans]


@pytest.mark.parametrize(
    ("query", "span"),
    [
        ("what happened on 2024-05-03?", "2024-05-03 2024-05-04"),
        ("the 3rd of May, 2024", "2024-05-03 2024-05-04"),
        ("on MAY 3, 2024", "2024-05-03 2024-05-04"),
        ("on Sept. 3", "2025-09-03 2025-09-04"),
        ("December 2024 review", "2024-12-01 2025-01-01"),
        ("pricing in May", "2025-05-01 2025-06-01"),
        ("risks in Q4 2024", "2024-10-01 2025-01-01"),
        ("hires during 2024", "2024-01-01 2025-01-01"),
        ("said yesterday", "2026-01-13 2026-01-14"),
        ("said today", "2026-01-14 2026-01-15"),
        ("said last week", "2026-01-05 2026-01-12"),
        ("said last month", "2025-12-01 2026-01-01"),
        ("said this year", "2026-01-01 2027-01-01"),
    ],
)
def test_a_query_names_a_period(query, span):
    assert spans(query) == [span]


@pytest.mark.parametrize(
    "query",
    ["we may ship", "PAY-2024", "2000 seats", "on 31 June", "moved to 3 May", "in marketing"],
)
def test_what_only_looks_like_a_date_names_none(query):
    assert spans(query) is None


def test_a_date_without_a_year_means_every_year_that_has_it():
    assert spans("on 29 Feb", range(2020, 2026)) == [
        "2020-02-29 2020-03-01",
        "2024-02-29 2024-03-01",
    ]


def test_a_period_past_the_end_of_the_calendar_is_none():
    assert period_in("said this year", datetime(9999, 12, 31, tzinfo=UTC), range(0)) is None
