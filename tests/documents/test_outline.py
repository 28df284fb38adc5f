import pytest

from whyledger import limits
from whyledger.documents.outline import Outline, as_rendered, outline
from whyledger.errors import Invalid
from whyledger.publishing.items import render

BACKLOG = """# Alerts
Rests on D-9.

## Epic E-1: Delivery
All channels (D-1).

### US-1: Get an email
As a member, I want an email (D-8).

**Acceptance criteria:**
- Sent once (D-2)
**Decisions:**
- **D-8** Ship email. Replaces D-7 (No email).

## Decisions
- **D-1** Alerts matter.
"""


def cites(content, artifact_type="prd", target="confluence"):
    places = outline(artifact_type, target, "Title", content, None).places
    return list(
        dict.fromkeys(
            (n, at.section, at.item_id, at.in_appendix) for at in places for n in at.cited
        )
    )


def test_a_backlogs_citations_name_their_issue():
    epic, story = (i.item_id for i in outline("user_stories", "jira", "T", BACKLOG, None).items)
    assert cites(BACKLOG, "user_stories", "jira") == [
        (9, "Alerts", None, False),
        (1, "Delivery", epic, False),
        (8, "Get an email", story, False),
        (2, "Get an email", story, False),
        (8, "Get an email", story, True),
        (7, "Get an email", story, True),
        (1, "Decisions", None, True),
    ]


def test_a_backlog_on_a_page_cites_by_story_but_has_one_item():
    assert (7, "Get an email", "page", True) in cites(BACKLOG, "user_stories", "confluence")


def test_an_ambiguous_backlog_still_has_citations():
    assert cites("### US-1: A\nD-3\n### US-1: B", "user_stories", "jira") == [
        (3, "US-1: A", None, False)
    ]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("(D-7), D-8/D-9; **D-10**. `D-11` d-12 D\u201113", [7, 8, 9, 10, 11, 12, 13]),
        ("AD-7 US-D-7 D-7x 3D-7 D7 D-", []),
        ("https://a.example/D-7 www.a.example/?d=D-7 a.example/x/D-7 <ftp://a/D-7>", []),
        ("[why](https://a.example/D-7) [D-8](https://a.example)", [8]),
        ("```\nD-7\n```\n\n    D-8", []),
        ("| a |\n|---|\n| D-7 |\n\n> - D-8", [7, 8]),
        ("D-" + "9" * 5000, []),
    ],
    ids=range(7),
)
def test_only_references_are_citations(text, numbers):
    assert cites(text) == [(number, "Title", "page", False) for number in numbers]


def test_only_a_closing_decisions_section_is_an_appendix():
    content = "## Decisions\nWe chose D-1.\n## Scope\nD-2\n## DECISIONS\n### Old\nD-3"
    assert [c[3] for c in cites(content)] == [False, False, True]


def test_a_list_of_decisions_stays_an_appendix_when_a_section_is_added_below():
    content = "## Decisions\n- **D-8** Email. Replaces D-7.\n## Notes\nD-2"
    assert [c[3] for c in cites(content)] == [True, True, False]


@pytest.mark.parametrize(
    ("artifact_type", "target", "item_id"),
    [
        ("prd", "confluence", "page"),
        ("user_stories", "none", "page"),
        ("epic", "jira", "epic"),
        ("prd", "jira", "task"),
    ],
)
def test_a_single_item_has_a_fixed_id_and_is_never_ambiguous(artifact_type, target, item_id):
    first = outline(artifact_type, target, "A", "### US-1: A\n### US-1: B", None)
    second = outline(artifact_type, target, "B", "Other words", first)
    assert [item.item_id for item in first.items + second.items] == [item_id, item_id]
    assert first.problem is None


def test_a_backlog_past_the_limit_is_refused():
    stories = [f"### US-{n}: Story {n}\n" for n in range(limits.BACKLOG_STORIES + 1)]
    full = outline("user_stories", "jira", "T", "".join(stories[1:]), None)
    assert len(full.items) == limits.BACKLOG_STORIES
    with pytest.raises(Invalid, match=r"at most 500 stories.*line 501"):
        outline("user_stories", "jira", "T", "".join(stories), None)


def test_an_outline_stored_by_the_first_release_still_gives_its_ids():
    stored = Outline.model_validate_json(
        '{"items": [{"item_id": "story-4", "kind": "story", "title": "Pay", "ref": "1",'
        ' "digest": "0", "epic": "", "gist": "pay", "detail": ""}], "removed": [], "issued": 4,'
        ' "citations": [], "problem": null}'
    )
    items = outline("user_stories", "jira", "T", "### US-1: Pay\n### US-2: Leave", stored).items
    assert [item.item_id for item in items] == ["story-4", "story-5"]


def test_a_story_that_an_older_parser_missed_keeps_the_id_that_it_was_rendered_with():
    backlog, text = ("user_stories", "jira", "T"), "### US-1: Pay\n### US-2: Leave"
    stored = outline(*backlog, "### US-1: Pay", None)
    sent = {item.title: item.item_id for item in render(*backlog, text, stored).items}
    edited = outline(*backlog, f"### US-3: Park\n{text}", as_rendered(*backlog, text, stored))
    assert sent.items() < {item.title: item.item_id for item in edited.items}.items()


def test_a_published_version_that_is_ambiguous_today_passes_on_the_ids_it_was_rendered_with():
    backlog, text = ("user_stories", "jira", "T"), "- US-1: Pay\n- US-2: Leave"
    stored = outline(*backlog, "- US-1: Pay", None)
    previous = as_rendered(*backlog, f"{text}\n- Dark mode", stored)
    mended = outline(*backlog, f"- US-3: Park\n{text}", previous)
    assert [item.item_id for item in mended.items] == ["story-3", "story-1", "story-2"]
