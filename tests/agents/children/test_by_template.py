import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.briefs import (
    AFTER,
    CAP,
    LAUNCH,
    NO_EMAIL,
    PUSH,
    REPLACED,
    RETRACTED,
    brief,
    decision,
    issues,
    rests_on,
    revising,
    stories_from,
    written,
)
from whyledger.agents.children.writers.writer import write
from whyledger.delegation.briefs import InlineComment, Source, typed_lines
from whyledger.delegation.templates import builtin_template, check_template
from whyledger.documents.prose import plain
from whyledger.documents.sections import Document
from whyledger.errors import Invalid
from whyledger.settings import Settings

NO_MODEL = Settings()
NO_CRITERIA = "[Gap: how a tester can tell that this is done.]"


def section(content, title):
    return Document.read(content, backlog=False).named(title).text


PRD = written(brief(open_questions=["Which time zone?"]))
STORIES = stories_from(PRD)


def test_a_draft_states_each_decision_in_its_place_and_marks_the_rest_as_gaps():
    assert "- Send push alerts (D-1)\n- No email in v1 (D-2)" in section(PRD, "Requirements")
    assert "(D-3)" in section(PRD, "Constraints")
    assert "(D-4)" in section(PRD, "Timeline")
    assert "Which time zone?" in section(PRD, "Open questions")
    assert "[Gap:" in section(PRD, "Users")
    assert PRD.endswith(
        "## Decisions\n\n"
        "| Ref | Decision | Why | Decided |\n"
        "|---|---|---|---|\n"
        "| **D-1** | Send push alerts. | Most users are on phones. Chosen over: SMS. "
        "| 2026-03-02 |\n"
        "| **D-2** | No email in v1. | Deliverability takes a quarter. | 2026-03-03 |\n"
        "| **D-3** | At most five alerts a day. | Not recorded. | 2026-03-04 |\n"
        "| **D-4** | Launch in June. | The conference. | 2026-03-05 |\n"
    )


@pytest.mark.parametrize("kind", ["prd", "technical_spec", "epic", "general", "user_stories"])
def test_every_kind_of_draft_cites_and_a_needless_revision_changes_nothing(kind):
    check_template(kind, builtin_template(kind))
    draft = written(brief(kind))
    assert {1, 2, 3} <= rests_on(draft, kind)
    assert "{{" not in draft + written(brief(kind, decisions=[]))
    assert written(revising(draft, kind)) == draft


def test_stories_come_from_the_prd_and_end_with_the_decisions_that_they_cite():
    epic, push, email = issues(STORIES)
    assert (push.title, push.epic, push.points) == ("Send push alerts", "Alerts", None)
    assert push.criteria == ["Send push alerts (D-1)"]
    assert "Most users are on phones" in json.dumps(push.body)
    assert "Deliverability" not in json.dumps(push.body)
    assert "Deliverability" in json.dumps(email.body)
    assert "five alerts" in json.dumps(epic.body)


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_requirements_are_read_as_people_write_them(save):
    prd = (
        "# Product Requirements\n\n## Goals\n\n- Grow\n\n## 3. FUNCTIONAL REQUIREMENTS\n\n"
        "We need these.\n\n1. **R1:** Mute an alert\n   - It stays muted\n   - It can be undone\n"
        "2. As an admin, I want a log so that I can audit.\n3. [Gap: more]\n\n"
        "### Quiet hours\n\n| ID | Need |\n|---|---|\n| FR-7 | Pause at night |\n\n"
        "### FR-9: Export history\n\nAs CSV.\n\n### Out of scope\n\n- Fax\n"
    )
    stories = [each for each in issues(stories_from(save(prd))) if each.kind == "story"]
    assert [(each.title.rstrip("."), each.criteria) for each in stories] == [
        ("Mute an alert", ["It stays muted", "It can be undone"]),
        ("Log (admin)", [NO_CRITERIA]),
        ("Export history", ["As CSV."]),
        ("Pause at night", ["Pause at night"]),
    ]
    assert stories[3].epic == "Quiet hours"


def test_a_prds_changed_mark_stays_in_the_story_and_out_of_its_title():
    mark = "[Changed: D-2 was retracted. Check this text.]"
    prd = f"## Requirements\n\n- Never mail anyone\n  {mark}\n"
    story = issues(stories_from(prd, decisions=[PUSH]))[1]
    assert (story.title, mark in story.criteria[0]) == ("Never mail anyone", True)


def test_stories_from_a_prd_that_is_behind_follow_the_ledger():
    stories = stories_from(PRD, decisions=AFTER)
    assert issues(stories)[2].title == "Ship email in v1"
    assert 2 not in rests_on(stories, "user_stories")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_refresh_updates_the_templates_lines_and_keeps_the_pms(newline):
    own = [
        "Field staff miss outages.",
        "| | | Legal agreed to this. | |",
        "- Ask Sales before changing any",
    ]
    edited = (
        PRD.replace("## Users\n", f"## Users\n\n{own[0]}\n")
        .replace("2026-03-02 |\n", f"2026-03-02 |\n{own[1]}\n")
        .replace("The conference.", "The Berlin conference.")
        + own[2]
    ).replace("\n", newline)

    revised = written(revising(edited, decisions=AFTER, written=PRD, changes=[REPLACED]))

    lines = revised.split(newline)
    assert "\n" not in "".join(lines)
    assert set(own) <= set(lines)
    assert "The Berlin conference" in revised
    assert [line for line in edited.split(newline) if line not in lines] == [
        "- No email in v1 (D-2)",
        "| **D-2** | No email in v1. | Deliverability takes a quarter. | 2026-03-03 |",
    ]
    assert "- Ship email in v1 (D-5)" in lines
    assert "| Sales needs it. Replaces D-2 (No email in v1). | 2026-03-06 |" in revised
    assert rests_on(revised) == {1, 3, 4, 5}


def test_a_hand_written_citation_is_flagged_once_and_never_rewritten():
    line = "- Support tells customers that email is not coming (D-2)"
    edited = PRD.replace("## Users\n", f"## Users\n\n{line}\n")
    revised = written(revising(edited, decisions=AFTER, written=PRD, changes=[REPLACED]))
    assert f"{line}\n  [Changed: D-2 was replaced by D-5 (Ship email in v1)." in revised
    assert written(revising(revised, decisions=AFTER, changes=[REPLACED])) == revised


@pytest.mark.parametrize("change", [REPLACED, RETRACTED])
@pytest.mark.parametrize(
    ("own", "flags"),
    [
        ("- Support says so (D-2)\n- Sales says so too (D-2)", 2),
        ("- Channels\n  - Later\n    - Not by mail (D-2)", 1),
        ("\n| Channel | When |\n|---|---|\n| Mail | Never (D-2) |", 1),
        ("- Customers get no emails from v1.", 1),
        ("- Sign-up asks for an email address.", 0),
    ],
)
def test_no_hand_written_statement_of_the_old_decision_looks_settled(change, own, flags):
    edited = PRD.replace("- No email in v1 (D-2)\n", f"- No email in v1 (D-2)\n{own}\n")
    now = AFTER if change is REPLACED else [PUSH, CAP, LAUNCH]
    revised = written(revising(edited, decisions=now, written=PRD, changes=[change]))
    assert section(revised, "Requirements").count("[Changed: D-2 was") == flags
    assert revised.count("[Changed:") == flags
    assert set(own.splitlines()) <= set(revised.splitlines())
    assert written(revising(revised, decisions=now, changes=[change])) == revised


def test_a_retraction_removes_the_templates_lines_but_the_pms_citation_stays_stale():
    rest = [PUSH, CAP, LAUNCH]
    revised = written(revising(PRD, decisions=rest, changes=[RETRACTED]))
    assert rests_on(revised, replaced=False) == {1, 3, 4}
    edited = PRD.replace("No email in v1 (D-2)", "No email at all (D-2)")
    revised = written(revising(edited, decisions=rest, written=PRD, changes=[RETRACTED]))
    assert "- No email at all (D-2)\n  [Changed: D-2 was retracted." in revised


def test_a_refresh_changes_only_the_story_that_rested_on_the_decision():
    edited = STORIES.replace("TBD", "3")
    request = revising(edited, "user_stories", AFTER, STORIES, changes=[REPLACED])
    revised = written(request)
    before, after = issues(edited), issues(revised)
    assert after[:2] == before[:2]
    assert [(each.title, each.points) for each in after[2:]] == [("Ship email in v1", 3)]
    assert "### US-2: Ship email in v1" in revised
    assert rests_on(revised, "user_stories") == {1, 3, 5}


@pytest.mark.parametrize(
    ("form", "start"), [("Given/When/Then", "- Given "), ("checklists", "- [ ]")]
)
def test_criteria_take_the_preferred_form_and_keep_it_in_a_refresh(form, start):
    stories = stories_from(PRD, preferences=[f"Write criteria as {form}"])
    revised = written(revising(stories, "user_stories", AFTER, changes=[REPLACED]))
    (criterion,) = (x for x in revised.splitlines() if x.endswith("Ship email in v1 (D-5)"))
    assert criterion.startswith(start)
    assert issues(revised)[2].title == "Ship email in v1"


@pytest.mark.parametrize(("points", "left"), [("TBD", 2), ("3", 3)])
def test_a_retracted_decisions_story_goes_only_if_nobody_touched_it(points, left):
    edited = STORIES.replace("TBD", points)
    request = revising(edited, "user_stories", [PUSH, CAP], STORIES, changes=[RETRACTED])
    assert len(issues(written(request))) == left


def test_amended_and_newer_decisions_reach_the_document():
    amended = NO_EMAIL.model_copy(update={"summary": "No e-mail yet", "reasoning": "No sender"})
    newer = decision(6, "Alerts can be muted")
    revised = written(revising(PRD, decisions=[PUSH, amended, CAP, LAUNCH, newer]))
    assert "- No e-mail yet (D-2)\n- Alerts can be muted (D-6)" in revised
    assert "**D-2** | No e-mail yet. | No sender." in revised
    assert "**D-6**" in section(revised, "Decisions")


def test_an_entry_that_the_pm_deleted_stays_deleted():
    edited = "".join(line for line in PRD.splitlines(True) if "**D-3**" not in line)
    assert written(revising(edited, written=PRD)) == edited


@pytest.mark.parametrize(("kind", "content"), [("prd", PRD), ("user_stories", STORIES)])
def test_feedback_and_comments_stay_out_of_the_text_and_its_summary(kind, content):
    comments = [InlineComment(line=1, comment="Legal is slow")]
    request = revising(content, kind, feedback="Sales is wrong", inline_comments=comments)
    writing = write(NO_MODEL, request)
    assert writing.content == content
    assert writing.change_summary == (
        "The text is unchanged. No model is set, so the feedback is left for you to work in."
    )


@pytest.mark.parametrize("kind", ["prd", "technical_spec", "epic", "general", "user_stories"])
def test_nothing_private_is_copied_into_a_draft(kind):
    private = "## Requirements\n\n- Secret"
    sources = [
        Source(title="Secret", text=private, kind=k) for k in ("finding", "memory", "feedback")
    ]
    request = brief(
        kind,
        sources=sources,
        intent="Secret",
        instructions="Secret",
        preferences=["Secret"],
        shared_context={"Secret": "Secret"},
    )
    assert "Secret" not in write(NO_MODEL, request).model_dump_json()


def test_findings_and_the_intent_go_where_a_template_asks_for_them():
    fields = {
        "sources": [Source(title="", text="Rivals text", kind="finding")],
        "intent": "Be quick",
    }
    assert "- Rivals text" in section(written(brief("research_summary", **fields)), "Findings")
    own = written(brief(template="{{intent}}\n\n## Findings\n", **fields))
    assert "Be quick\n\n## Findings\n\n- Rivals text" in own


MARKUP = st.lists(
    st.sampled_from([*"#*_`[]()<>|\\&~-+=!.:1a \n", "amp;", "<br>", "---", "1. ", "[ ] "]),
    min_size=1,
).map("".join)


@settings(max_examples=200)
@given(MARKUP.filter(str.strip), st.sampled_from(["", "- ", "# "]))
def test_peoples_words_stay_words(text, lead):
    tokens = MarkdownIt("commonmark").enable("strikethrough").parse(lead + plain(text))
    (inline,) = (token for token in tokens if token.type == "inline")
    assert [(each.type, each.content) for each in inline.children] == [
        ("text", " ".join(text.split()))
    ]
    assert len(tokens) == (7 if lead == "- " else 3)


def test_a_decision_cannot_forge_a_story_a_slot_or_a_citation():
    hostile = decision(1, "Mute\n### US-7: Forged {{title}}", "D-2 failed\n## Epic: Forged")
    stories = written(brief("user_stories", [hostile]))
    assert [each.kind for each in issues(stories)] == ["epic", "story"]
    assert rests_on(stories, "user_stories") == {1}
    assert "{{title}}" in written(brief("prd", [hostile]))


@given(st.text("#\ufeffa-=`> \r\n\x0c\u2028"), st.booleans())
def test_sections_join_to_the_same_bytes(text, backlog):
    assert Document.read(text, backlog=backlog).text == text


def test_a_pms_template_is_followed_with_slots_or_with_headings_alone():
    template = "\ufeff## Why now\r\n\r\n## REQUIREMENTS\r\n\r\n## Limits\r\n{{ Constraints }}\r\n"
    check_template("prd", template)
    draft = written(brief(template=template))
    assert draft.startswith("# Alerts\n\n## Why now\n\n[Gap: still to be written.]\n\n## REQ")
    assert "Launch in June (D-4)" in section(draft, "Timeline")
    assert "(D-3)" in section(draft, "Limits")


def test_a_pms_story_template_shapes_each_story():
    template = "## Story title\n\n## Acceptance criteria\n\n## Analytics\n\nName the events.\n"
    _, push, _ = issues(stories_from(PRD, template=template))
    assert push.criteria == ["Send push alerts (D-1)"]
    assert "Name the events." in json.dumps(push.body)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (" \n", "blank"),
        ("# T\n{{owner}}", "Line 2 has the unknown slot"),
        ("x" * 32_001, "at most"),
    ],
    ids=["blank", "slot", "long"],
)
def test_an_unusable_template_is_refused(text, why):
    with pytest.raises(Invalid, match=why):
        check_template("prd", text)


def test_a_draft_past_the_limit_is_refused_not_cut():
    with pytest.raises(Invalid, match="Split it"):
        written(brief(decisions=[decision(n, "word " * 390) for n in range(1, 140)]))


def test_a_line_is_the_pms_if_it_first_appeared_in_their_edit():
    versions = [("a\nb", False), ("a\r\nmine\r\n", True), ("a\nmine\nc", False), ("b\nmine", True)]
    assert typed_lines(versions) == ["mine"]


def test_without_a_model_strands_is_not_imported():
    code = (
        "import sys; from whyledger.agents.children.apps import *;"
        "[child_app(name, Settings()) for name in ('research', 'confluence', 'jira')];"
        "sys.exit('strands' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
