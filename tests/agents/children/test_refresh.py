"""A refresh with no model, from the changed decision to a text with no mark left."""

import re
from pathlib import Path

import pytest

from tests.support.briefs import decision, issues, rests_on, revising, stories_from, written
from whyledger.delegation.briefs import Change, Replaced
from whyledger.documents.backlog.spans import spans
from whyledger.documents.marks import settle, unfinished
from whyledger.documents.outline import outline
from whyledger.documents.prose import lines_of
from whyledger.errors import Invalid

OLD, NEW = "We charge 10 dollars a month", "We charge 12 dollars a month"
CARDS = decision(1, "Take cards only", "Cash is slow")
TEN = decision(2, OLD, "Rivals do")
TWELVE = decision(5, NEW, "Costs rose", replaces=[Replaced(ref="D-2", summary=OLD)])
CHANGES = {
    "replaced": ([CARDS, TWELVE], Change(ref="D-2", summary=OLD, replaced_by="D-5")),
    "amended": (
        [CARDS, decision(2, NEW, "Costs rose")],
        Change(ref="D-2", summary=OLD, replaced_by="D-2"),
    ),
    "retracted": ([CARDS], Change(ref="D-2", summary=OLD)),
}
SHAPES = dict(
    case.split("\n=> ")[0].split("\n", 1)
    for case in (Path(__file__).parents[2] / "documents/backlog/shapes.txt")
    .read_text("utf-8")
    .split("\n@@ ")[1:]
    if "=> refused" not in case
)


def refreshed(content, how, kind="user_stories", **fields):
    decisions, change = CHANGES[how]
    return written(revising(content, kind, decisions, changes=[change], **fields))


def settled(content, way):
    while marks := unfinished(content):
        content = settle(content, marks[0].start, way)
    return content


def ids(*versions):
    found = None
    for content in versions:
        found = outline("user_stories", "jira", "Alerts", content, found)
    return [item.item_id for item in found.items]


@pytest.mark.parametrize("how", ["replaced", "amended"])
@pytest.mark.parametrize(
    "requirement",
    [
        f"- {OLD} (D-2)",
        "- FR1: A member can pay 10 dollars a month by card.",
        "- **Ten dollar plan**: there is one price (D-2).\n  - It renews by itself",
        "- As a member, I want to pay 10 dollars so that I keep my seat (D-2).",
    ],
)
def test_a_story_follows_its_decision_and_keeps_its_issue(requirement, how):
    prd = f"## Requirements\n\n- Members can cancel at any time\n{requirement}\n"
    draft = stories_from(prd, decisions=[CARDS, TEN])
    assert "Why: Rivals do." in draft
    marked = refreshed(draft, how)
    assert refreshed(marked, how) == marked
    final = settled(marked, "use_new")

    assert not re.search(r"\b(?:10|Ten)\b", final.replace(f"Replaces D-2 ({OLD})", ""))
    assert issues(final)[:2] == issues(draft)[:2]
    assert "Why: Costs rose." in final
    assert rests_on(final, "user_stories", replaced=how == "replaced") == {
        5 if how == "replaced" else 2
    }
    assert ids(draft, marked, final) == ids(draft)


def test_a_story_whose_id_has_no_colon_stays_when_both_its_marks_take_the_new_wording():
    story = "As an admin, I want one price (D-2), so that we earn."
    content = f"### US-1 {OLD}\n{story}\n\n### US-2 Push\nAs a user, I want push.\n"
    marked = refreshed(content, "replaced")
    final = settled(marked, "use_new")
    assert final.startswith(f"### US-1 {NEW}\n{NEW} (D-5).\n")
    assert ids(content, marked, final) == ids(content)


def test_a_story_tied_only_by_its_list_is_tied_to_the_successor():
    story = "### US-1: Pay\n\nAs a user, I pay.\n\n**Decisions:**\n\n- **D-2** Old. Why: So.\n"
    assert f"- **D-5** {NEW}. Why: Costs rose." in refreshed(story, "replaced")


@pytest.mark.parametrize("how", CHANGES)
def test_an_uncited_restatement_is_marked_among_citations_of_others(how):
    content = "# Plans\n\nCards only (D-1). Members are charged $10 a month (D-1). Tax is extra.\n"
    (mark,) = unfinished(refreshed(content, how, "prd"))
    assert mark.sentence.text == "Members are charged $10 a month (D-1)."


def test_a_retracted_decision_is_gone_once_its_mark_is_settled():
    content = f"# Plans\n\nIt is cheap (D-2).\n\n## Decisions\n\n- **D-2** {OLD}. Why: So.\n"
    assert settled(refreshed(content, "retracted", "prd"), "keep") == "# Plans\n\nIt is cheap.\n\n"


TABLE = "| Ref | Decision | Why | Decided |\n|---|---|---|---|\n| **D-2** | {}. | {} | 2026 |\n"


def test_a_table_of_decisions_goes_with_its_last_row():
    content = f"# Plans\n\nIt is cheap (D-2).\n\n## Decisions\n\n{TABLE.format(OLD, 'So.')}"
    assert settled(refreshed(content, "retracted", "prd"), "keep") == "# Plans\n\nIt is cheap.\n\n"


def test_a_list_of_decisions_stays_a_list():
    content = f"# Plans\n\n- {OLD} (D-2)\n\n## Decisions\n\n- **D-2** {OLD}. Why: So.\n"
    assert f"Decisions\n\n- **D-5** {NEW}. Why: Costs" in refreshed(content, "replaced", "prd")


def test_a_quotation_is_never_marked_and_makes_no_story():
    said = f"> “{OLD}, and members must be able to pay.” — Pim (S-1)"
    content = f"# Plans\n\n## Requirements\n\n{said}\n\n- Members can cancel (D-1, S-1)\n"
    assert refreshed(content, "replaced", "prd", written="").startswith(content)
    assert [each.title for each in issues(stories_from(content))[1:]] == ["Members can cancel"]
    assert "pay" not in stories_from(content.partition("\n- ")[0], decisions=[])


@pytest.mark.parametrize("entry", ["- **D-2** {}. Why: {}\n", TABLE])
def test_an_amendment_reaches_an_entry_that_the_pm_added_to(entry):
    content = f"# Plans\n\n## Decisions\n\n{entry.format(OLD, 'I said so.')}"
    assert refreshed(content, "amended", "prd", written="") == content.replace(OLD, NEW)


def test_a_mark_follows_a_second_change_and_goes_with_an_undo():
    content = written(revising("# Plans\n\nIt is cheap (D-2).\n", decisions=[TEN]))
    marked = refreshed(content, "replaced", "prd")
    free = decision(6, "It is free", replaces=[Replaced(ref="D-5", summary=NEW)])
    again = Change(ref="D-5", summary=NEW, replaced_by="D-6")
    (mark,) = unfinished(written(revising(marked, decisions=[free], changes=[again])))
    assert (mark.ref, mark.replaced_by, mark.wording) == ("D-2", "D-6", "It is free")

    undone = written(revising(marked, decisions=[TEN], changes=[Change(ref="D-5", summary=NEW)]))
    assert undone.startswith(f"{content}\n## Decisions\n")
    assert f"| **D-2** | {OLD}. | Rivals do." in undone
    assert "D-5" not in undone


def test_code_and_old_feedback_are_neither_restated_nor_marked():
    content = f"# Plans\n\n```\n- {OLD} (D-2)\n```\n\n## To work in by hand\n\n- Feedback: {OLD}\n"
    assert refreshed(content, "replaced", "prd") == content


def test_a_cell_that_states_the_decision_is_restated_in_place():
    table = (
        f"| ID | Title | Criteria |\n|-|-|-|\n| US-1 | Pay | {OLD} (D-2) |\n| US-2 | Go | Out |\n"
    )
    assert refreshed(table, "replaced").startswith(table.replace(f"{OLD} (D-2)", f"{NEW} (D-5)"))


def citing_in_its_first_story(content):
    """The backlog with a citation at the end of one of its first story's longer lines."""
    lines = lines_of(re.sub(r"\bD-\d+", "D-9", content) + "\n")
    span = min(
        (each for each in spans("".join(lines)) if each.spans), key=lambda e: e.kind == "epic"
    ).spans[0]
    at = max(
        range(span.first - 1, span.last), key=lambda at: len(lines[at]) * ("**D-" not in lines[at])
    )
    cell = max(re.split(r"\|| \(\d", lines[at]), key=len).rstrip(" .*\n")
    lines[at] = lines[at].replace(cell, f"{cell} (D-2)", 1)
    return "".join(lines)


def read(content):
    found = issues(content)
    return [(i.kind, i.title.replace("D-5", "D-2"), i.points, len(i.criteria)) for i in found]


@pytest.mark.parametrize("name", SHAPES)
def test_a_refresh_only_adds_lines_to_a_backlog_of_any_shape_and_changes_no_story(name):
    content = citing_in_its_first_story(SHAPES[name])
    marked = refreshed(content, "replaced")
    rest = iter(lines_of(marked))
    assert all(line in rest for line in lines_of(content))
    assert bool(unfinished(marked)) == (2 in rests_on(content, "user_stories"))
    kept = settled(marked, "keep")
    assert read(kept) == read(content)
    assert ids(content, marked, kept) == ids(content)
    assert 2 not in rests_on(kept, "user_stories")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "Plans are simple, and since rivals do much the same we charge a flat\n"
            "10 dollars (D-2). Tax is extra, and it is shown on the invoice that goes\nout.\n",
            f"{NEW} (D-5). Tax is extra, and it is shown on the invoice that goes\nout.\n",
        ),
        ("> [!NOTE]\n> It is cheap (D-2).\n", f"> [!NOTE]\n> {NEW} (D-5).\n"),
        ("Pay.[^1]\n\n[^1]: It is cheap (D-2).\n", f"Pay.[^1]\n\n[^1]: {NEW} (D-5).\n"),
        ("It is cheap (D-2). <!-- Ask (D-2) -->\n", f"{NEW} (D-5). <!-- Ask (D-2) -->\n"),
        ("It is cheap (D-2). <!-- Ask\nLegal -->\n", f"{NEW} (D-5). <!-- Ask\nLegal -->\n"),
        ("It is cheap (D-2).\n---\n\nMore\n", f"{NEW} (D-5).\n---\n\nMore\n"),
    ],
    ids=["wrapped", "alert", "footnote", "comment", "long comment", "rule"],
)
def test_only_the_marked_sentence_changes_whatever_stands_around_it(before, after):
    marked = refreshed(f"# Plans\n\n{before}", "replaced", "prd")
    assert settled(marked, "use_new").startswith(f"# Plans\n\n{after}\n## Decisions\n")


@pytest.mark.parametrize("name", SHAPES)
def test_the_new_wording_never_takes_a_story_from_its_issue(name):
    content = citing_in_its_first_story(SHAPES[name])
    versions = [content, refreshed(content, "replaced")]
    while marks := unfinished(versions[-1]):
        try:
            versions.append(settle(versions[-1], marks[0].start, "use_new", backlog=True))
        except Invalid:
            versions.append(settle(versions[-1], marks[0].start, "keep", backlog=True))
    assert ids(*versions) == ids(content)
