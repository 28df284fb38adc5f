"""The three-way merge, working a site's edit into a text, and contradictions."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyledger.documents.contradictions import contradictions
from whyledger.documents.markdown.storage_update import as_published
from whyledger.documents.merge import merge
from whyledger.documents.remote_edits import applied

BASE = "# Plan\n\n| A | B |\n|---|---|\n| one | 1 |\n| two | 2 |\n\nWe ship in May. It is free.\n"
SOURCE = """---
owner: pm
---
Plan
====

Alerts reach the engineer on site within a minute, and are kept
for 30 days (D-1, S-3). <!-- ask legal --> See [the spec][spec].[^why]

* __Push__ first
    * then  email <!-- maybe -->
* Never SMS

[^why]: Pagers were slow.

1. Build
1. Ship

[spec]: https://example.com/spec
"""
SEEN = as_published(SOURCE).replace(", S-3", "; Kickoff, 4 March 2026")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (("| one | 1", "| one | 10"), ("| two | 2", "| two | 20")),
        (("| one |", "| uno |"), (" 1 |", " 10 |")),
        (("in May", "in June"), ("is free", "is cheap")),
        (("free.\n", "free.\n\nLegal agrees.\n"), ("# Plan", "# The plan")),
    ],
)
def test_edits_that_only_touch_both_stand(ours, theirs):
    merged = merge(BASE, BASE.replace(*ours), BASE.replace(*theirs))
    assert (merged.text, merged.conflicts) == (BASE.replace(*ours).replace(*theirs), [])


def test_two_additions_at_one_place_both_stand_unless_they_are_rivals():
    merged = merge(BASE, f"{BASE}\nLegal agrees.\n", f"{BASE}\nSupport needs a week.\n")
    assert merged.text == f"{BASE}\nLegal agrees.\n\nSupport needs a week.\n"
    assert merge(
        BASE, f"{BASE}\nThe beta opens in May.\n", f"{BASE}\nThe beta opens in July.\n"
    ).conflicts


def test_an_edit_follows_a_line_that_was_moved():
    base, moved = "- one a b\n- two c d\n- three e f\n", "- two c d\n- three e f\n- one a b\n"
    assert merge(base, moved, base.replace("a b", "a b z")).text == moved.replace("a b", "a b z")


def test_a_conflict_is_answered_only_as_it_was_shown():
    ours, theirs = BASE.replace("May.", "June. <!-- mine -->"), BASE.replace("May", "July")
    (clash,) = merge(BASE, ours, theirs).conflicts
    assert ("June" in clash.ours, "July" in clash.theirs, clash.line) == (True, True, 8)
    assert merge(BASE, ours, theirs, {clash.conflict_id: "ours"}).text == ours
    taken = merge(BASE, ours, theirs, {clash.conflict_id: "theirs"}).text
    assert taken == theirs.replace("free.", "free. <!-- mine -->")
    later = theirs.replace("July", "August")
    assert merge(BASE, ours, later, {clash.conflict_id: "theirs"}).conflicts


def test_line_endings_and_a_missing_last_one_stay():
    ours = "\ufeff" + BASE.replace("\n", "\r\n").rstrip()
    assert merge(BASE, ours, BASE.replace("one", "uno")).text == ours.replace("one", "uno")


TEXTS = st.lists(st.sampled_from(["a b", "a c", "d", "", "- e"]), max_size=7).map(
    lambda lines: "".join(f"{line}\n" for line in lines)
)


@given(TEXTS, TEXTS)
@settings(max_examples=150, derandomize=True, deadline=None)
def test_a_change_on_one_side_or_the_same_on_both_is_the_result(base, changed):
    for ours, theirs in ((base, changed), (changed, base), (changed, changed)):
        merged = merge(base, ours, theirs)
        assert (merged.text, merged.conflicts) == (changed, [])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("there", "here"),
    [
        (("30 days", "90 days"), ("30 days", "90 days")),
        (("a minute", "**an hour**"), ("a minute", "**an hour**")),
        (("the spec", "our spec"), ("the spec", "our spec")),
        (("were slow", "were lost"), ("were slow", "were lost")),
        (("then email", "then email\n  - then call"), ("maybe -->", "maybe -->\n    * then call")),
        (("\n- Never SMS", ""), ("\n* Never SMS", "")),
        (("2. Ship", "2. Test\n3. Ship"), ("1. Ship", "2. Test\n1. Ship")),
        (("# Plan\n", "# Plan\n\nRead this.\n"), ("====\n", "====\n\nRead this.\n")),
        (("# Plan\n", "Draft.\n\n# Plan\n"), ("Plan\n", "Draft.\n\nPlan\n")),
    ],
)
def test_a_sites_edit_changes_only_its_own_words(there, here, newline):
    source, wanted = (text.replace("\n", newline) for text in (SOURCE, SOURCE.replace(*here)))
    assert applied(source, SEEN, SEEN.replace(*there)) == wanted


@pytest.mark.parametrize("there", ["`Run it now`\n", "```\nRun it now\n```\n"])
@pytest.mark.parametrize("was_published", [True, False])
def test_a_comment_stays_private_when_its_words_become_code(there, was_published):
    plain, ours = "Run it now\n", "Run it <!-- secret --> now\n"
    base = ours if was_published else plain
    theirs = applied(base, plain, there)
    take = {each.conflict_id: "theirs" for each in merge(base, ours, theirs).conflicts}
    text = merge(base, ours, theirs, take).text
    assert ("secret" in text, as_published(text)) == (True, there)


def test_a_comment_outlives_the_text_around_it():
    assert "<!-- ask legal -->" in (text := applied(SOURCE, SEEN, "All new.\n"))
    assert ("owner: pm" in text, as_published(text)) == (True, "All new.\n")


@pytest.mark.parametrize(
    ("old", "new", "refs"),
    [
        ("30 days", "90 days", ["D-1"]),
        ("by push", "by email", ["D-2"]),
        ("are kept", "are not kept", ["D-1"]),
        ("Hello.", "Hello. Audit logs are kept for 7 days.", ["D-1"]),
        ("30 days", "30 days, in Europe", []),
        ("Hello.", "Hello there. Are audit logs kept for 7 days?", []),
    ],
)
def test_a_contradiction_is_found_where_the_words_show_it(old, new, refs):
    text = "Hello.\n\nAudit logs are kept for 30 days.\n\nAlerts go out by push (D-2).\n"
    decided = {"D-1": "Audit logs are kept for 30 days", "D-2": "Alerts go out by push"}
    assert [x.ref for x in contradictions(text, text.replace(old, new), decided)] == refs


@pytest.mark.parametrize(
    ("source", "there", "expected"),
    [
        (
            "One[^a].\n\n[^a]: Noted.\n\nTwo.\n",
            ("Two.", "Two.\n\nNew."),
            "One[^a].\n\n[^a]: Noted.\n\nTwo.\n\nNew.\n",
        ),
        (
            "One[^a] two[^b].\n\n[^b]: Second note.\n\nEnd.\n\n[^a]: First remark.\n",
            ("Second note", "Second thought"),
            "One[^a] two[^b].\n\n[^b]: Second thought.\n\nEnd.\n\n[^a]: First remark.\n",
        ),
        (
            "One.\n[^unused]: Private.\n",
            ("One.", "One.\n\n> New."),
            "One.\n\n> New.\n\n[^unused]: Private.\n",
        ),
        (
            "## One\n[old]: https://private.example\n",
            ("One", "One\n\nNew."),
            "## One\n\nNew.\n\n[old]: https://private.example\n",
        ),
    ],
)
def test_a_definition_is_neither_published_nor_doubles_its_neighbour(source, there, expected):
    seen = as_published(source)
    assert merge(source, source, applied(source, seen, seen.replace(*there))).text == expected


def test_an_item_that_both_sides_added_to_a_list_stands_once():
    base, ours = "- one\n- two\n\n- three\n", "- new\n- one\n- two\n\n- three\n"
    theirs = "- one\n- two\n- new\n- more\n\n- three\n- new\n"
    assert merge(base, ours, theirs).text == "- new\n- one\n- two\n- more\n\n- three\n- new\n"
