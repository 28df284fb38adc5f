"""Each epic and story is found with exactly its own lines."""

import pytest

from whyledger.documents.backlog.spans import LineSpan, spans

SUMMARISED = """# Backlog

| ID | Title | Points |
|---|---|---|
| US-01 | Pay | 3 |
| US-02 | Refund | 5 |

## Epic E-1: Billing
Money comes in.

### US-01: Pay
As a buyer, I want to pay.

#### Acceptance criteria
```gherkin
Given a card

Then it is charged
```

---

## Notes
Not a story.
"""


def places(content: str) -> list[tuple[str, list[tuple[int, int]]]]:
    return [(each.title, [(s.first, s.last) for s in each.spans]) for each in spans(content)]


@pytest.mark.parametrize("content", [SUMMARISED, "\ufeff" + SUMMARISED.replace("\n", "\r\n")])
def test_a_story_has_its_section_and_its_summary_row(content: str) -> None:
    epic, refund, pay = spans(content)
    assert (epic.kind, epic.written_id, epic.title) == ("epic", "E-1", "Billing")
    assert epic.spans == (LineSpan(8, 9, "heading", 2),)
    assert (pay.kind, pay.written_id, pay.title, pay.epic) == ("story", "US-01", "Pay", 0)
    assert pay.spans == (LineSpan(11, 19, "heading", 3), LineSpan(5, 5, "row"))
    assert refund.spans == (LineSpan(6, 6, "row"),)


def test_a_list_item_has_what_is_nested_in_it() -> None:
    content = "- As a buyer, I want\n  to pay.\n  - By card\n\n- As a buyer, I want a refund.\n"
    assert [each.spans for each in spans(content)] == [
        (LineSpan(1, 3, "item"),),
        (LineSpan(5, 5, "item"),),
    ]


def test_an_underline_belongs_to_its_heading() -> None:
    content = "Epic: Billing\n=====\n\nUS-1: Pay\n-----\n"
    assert places(content) == [("Billing", [(1, 2)]), ("Pay", [(4, 5)])]


def test_a_backlog_that_cannot_be_published_is_read_all_the_same() -> None:
    content = "## US-1: Pay\nText.\n## US-1: Refund\n## US-2: [Story title]\n## US-3\n"
    assert places(content) == [
        ("Pay", [(1, 2)]),
        ("Refund", [(3, 3)]),
        ("[Story title]", [(4, 4)]),
        ("", [(5, 5)]),
    ]
    assert spans("Only prose.") == []


def test_an_epic_that_only_a_field_names_has_no_lines() -> None:
    assert places("## US-1: Pay\nEpic: Billing\n") == [("Billing", []), ("Pay", [(1, 2)])]


def test_a_comment_is_wholly_inside_a_span_or_wholly_outside():
    content = "## US-1: Pay\nText <!-- a\n\nb -->\n\n## US-2: Refund\nText\n<!-- c\n\nd -->\n"
    assert places(content) == [("Pay", [(1, 4)]), ("Refund", [(6, 7)])]
