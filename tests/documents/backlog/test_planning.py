import pytest

from whyledger.documents.backlog.cleanup import tidied
from whyledger.documents.backlog.planning import read_plans
from whyledger.documents.backlog.reader import read_backlog
from whyledger.documents.markdown.flat import units
from whyledger.documents.markdown.parse import parse
from whyledger.sources import readers

NEED = "As a rower, I want a boat so that I can row."


def read(text):
    """Each entry's plan by its title, with the entries that it names as titles, and warnings."""
    lines, warnings = list(tidied(list(units(parse(text).blocks)))), []
    backlog = read_backlog(lines)
    assert backlog.problem is None
    titles = [each.title for each in (*backlog.epics, *backlog.stories)]
    plans = read_plans(backlog, lines, warnings)
    for plan in plans:
        plan.blocked_by = [titles[x] if isinstance(x, int) else x for x in plan.blocked_by]
    return dict(zip(titles, plans, strict=True)), warnings


def club(said="", heading="Pay", after=""):
    return (
        f"## Epic E-1: Club\n\n### US-1: Join\n{NEED}\n\n### US-2: Book and board\n{NEED}\n\n"
        f"### US-3: {heading}\n{NEED}\n\n{said}\n\n### US-4: Leave\n{NEED}\n\n{after}"
    )


def links(text):
    return {title: plan.blocked_by for title, plan in read(text)[0].items() if plan.blocked_by}


BOTH = {"Pay": ["Join", "Book and board"]}
JOIN = {"Pay": ["Join"]}


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("**Depends on:** US-1, US-2", BOTH),
        ("Blocked by: us-001 and US2.", BOTH),
        ("- **Dependencies**: US-1 (joining, first); US-2 must be live", BOTH),
        ("**Dependencies:**\n- US-1: Join\n- US-2", BOTH),
        ("#### Dependencies\n\nUS-1 & US-2", BOTH),
        ("Prerequisites: Stories 1 and 2", BOTH),
        ("Depends on: US-1 to US-2", BOTH),
        ("Depends on: Book and board", {"Pay": ["Book and board"]}),
        ("Depends on: [US-1](#us-1-join)", JOIN),
        ("Depends on US-1.", JOIN),
        ("Cards only. This story is blocked by US-1, which stores the name.", JOIN),
        ("**Priority:** High | **Depends on:** US-1 | **Points:** 2", JOIN),
        ("| Field | Value |\n|---|---|\n| Blocked by | US-1 |", JOIN),
        ("Depends on: US-1, ~~US-2~~", JOIN),
        ("Depends on: E-1", {"Pay": ["Club"]}),
        ("Depends on: BANK-41", {"Pay": ["BANK-41"]}),
        ("**Blocks:** US-4", {"Leave": ["Pay"]}),
        ("Dependencies: blocked by US-1; blocks US-4", JOIN | {"Leave": ["Pay"]}),
        ("Dependencies: None (US-1 is related)", {}),
        ("Dependencies: 2 bank accounts, FR-2, D-1, the tax service", {}),
        ("It does not depend on US-1.", {}),
        ("Requires 2 signatures.", {}),
        ("Related: US-1", {}),
        ("Depends on: US-3", {}),
        ("<!-- Depends on: US-1 -->", {}),
        ("```\nDepends on: US-1\n```", {}),
    ],
)
def test_a_story_states_its_dependencies(said, expected):
    assert links(club(said)) == expected


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("- US-3 depends on US-1 and US-2", BOTH),
        ("- US-1 and US-2 block nothing\n- US-1 blocks US-3.", JOIN),
        ("- **User Story 3 (P2)**: Depends on US1", JOIN),
        ("| Story | Depends on |\n|---|---|\n| US-3 | US-1, US-2 |\n| US-4 | - |", BOTH),
    ],
)
def test_a_section_states_the_dependencies_of_several(section, expected):
    assert links(club(after=f"## Dependencies\n\n{section}")) == expected


def test_a_dependency_on_a_story_that_is_not_there_is_pointed_out():
    [warning] = read(club("Depends on: US-9"))[1]
    assert warning.startswith("Line 12: US-9 names no story")


@pytest.mark.parametrize(
    ("heading", "said", "priority", "labels"),
    [
        (
            "Pay",
            "**Priority:** High\n**Labels:** web, needs design",
            "High",
            ["web", "needs-design"],
        ),
        ("Pay", "**Priority:** Must have **Story Points:** 5", "Must have", []),
        ("Pay", "Status: Todo · Priority: 🔴 Urgent · Tags: #web #ios", "Urgent", ["web", "ios"]),
        ("Pay", "Priority: P1 (launch), Labels: `web` `ios`", "P1", ["web", "ios"]),
        ("Pay", "**Priority**\n\nLow\n\n**Labels**\n- web\n- ios", "Low", ["web", "ios"]),
        ("Pay", "| Priority | Points |\n|---|---|\n| P2 | 3 |", "P2", []),
        ("Pay (Priority: P1) 🎯 MVP", "**Why this priority**: Money.", "P1", []),
        ("[Must] Pay", "Labels: none", "Must", []),
        ("Pay", "Priority: TBD", None, []),
        ("Pay", "Acceptance criteria:\n- Priority: shown first\n- Labels: in red", None, []),
    ],
)
def test_priority_and_labels(heading, said, priority, labels):
    plan = read(club(said, heading))[0]["Pay"]
    assert (plan.priority, plan.labels) == (priority, labels)


def test_an_imported_spreadsheet_keeps_them_under_its_own_ids():
    csv = b"ID,Summary,Points,Priority,Labels,Labels,Depends on\n2,Join,1,High,a,b,\n1,Pay,2,,,,2\n"
    plans, _ = read(readers.read("backlog.csv", csv).markdown)
    assert (plans["Join"].priority, plans["Join"].labels) == ("High", ["a", "b"])
    assert plans["Pay"].blocked_by == ["Join"]


def test_a_table_has_them_as_columns():
    plans, _ = read(
        "| ID | Title | Points | MoSCoW | Labels | Labels | Depends on |\n|-|-|-|-|-|-|-|\n"
        "| CLB-1 | Join | 1 | M | web | ios | — |\n| CLB-2 | Pay | 2 | Could | | | CLB-1, CLB-7 |"
    )
    assert (plans["Join"].priority, plans["Join"].labels) == ("Must", ["web", "ios"])
    assert (plans["Pay"].priority, plans["Pay"].blocked_by) == ("Could", ["Join"])
