import pytest

from whyledger.documents.marks import Gap, changed, gaps, settle, unfinished
from whyledger.errors import Invalid, NotFound

PRICE = changed("D-1", "D-2", "We charge 12 dollars", None)
GONE = changed("D-1", None, None, None)
SAVED = [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")]


def quoting(sentence):
    return changed("D-1", "D-2", "We charge 12 dollars", sentence)


def settled(content, way, text=""):
    return settle(content, unfinished(content)[0].start, way, text)


@pytest.mark.parametrize("save", SAVED)
def test_a_mark_names_its_line_its_sentence_and_the_new_wording(save):
    content = save(f"# Plans\n\nIt is simple. We charge 10 dollars (D-1). Tax is extra.\n{PRICE}\n")
    (mark,) = unfinished(content)
    assert (mark.kind, mark.line, mark.ref, mark.replaced_by) == ("changed", 4, "D-1", "D-2")
    assert (content[mark.start : mark.end], mark.wording) == (PRICE, "We charge 12 dollars")
    assert (mark.sentence.line, mark.sentence.text) == (3, "We charge 10 dollars (D-1).")
    assert content[mark.sentence.start : mark.sentence.end] == mark.sentence.text


@pytest.mark.parametrize("save", SAVED)
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"It costs 10 (D-1).\n{PRICE}\n\nMore.", "We charge 12 dollars (D-2).\n\nMore."),
        (f"- It costs 10 (D-1)\n  {PRICE}\n- Tax", "- We charge 12 dollars (D-2)\n- Tax"),
        (f"- [ ] It costs 10 (D-1) {PRICE}\n", "- [ ] We charge 12 dollars (D-2)\n"),
        (f"> It costs 10\n> {PRICE}", "> We charge 12 dollars (D-2)"),
        (
            f"1. **FR1:** Ten\n\n   {PRICE}\n2. B\n",
            "1. **FR1:** We charge 12 dollars (D-2)\n2. B\n",
        ),
        (f"### US-1: Pay 10\n\n{PRICE}\n\nBody\n", "### US-1: We charge 12 dollars\n\nBody\n"),
        (f"Pay 10\n===\n\n{PRICE}\n", "We charge 12 dollars\n===\n"),
        (
            f"A. B is so. It costs\nten. C is.\n{quoting('It costs ten')}",
            "A. B is so. We charge 12 dollars (D-2). C is.",
        ),
        (
            f"| Plan | Price |\n|-|-|\n| Enterprise | 10 (D-1) |\n| Free | 0 |\n\n{PRICE}\n",
            "| Plan | Price |\n|-|-|\n| Enterprise | We charge 12 dollars (D-2) |\n| Free | 0 |\n",
        ),
    ],
)
def test_the_new_wording_replaces_the_sentence_and_no_other_byte(before, after, save):
    assert settled(save(before), "use_new") == save(after)


@pytest.mark.parametrize(
    ("mark", "way", "text", "after"),
    [
        (PRICE, "keep", "", "- Cards only. It is cheap (D-2, D-7).\n- Tax\n"),
        (GONE, "keep", "", "- Cards only. It is cheap (D-7).\n- Tax\n"),
        (PRICE, "rewrite", "It costs\n*12*", "- Cards only. It costs *12* (D-2).\n- Tax\n"),
        (PRICE, "rewrite", "It is dear (D-1).", "- Cards only. It is dear (D-2).\n- Tax\n"),
        (GONE, "rewrite", "It is free (D-1).", "- Cards only. It is free.\n- Tax\n"),
        (GONE, "rewrite", "", "- Cards only.\n- Tax\n"),
    ],
)
def test_a_settled_sentence_cites_what_is_in_force(mark, way, text, after):
    assert settled(f"- Cards only. It is cheap (D-1, D-7).\n  {mark}\n- Tax\n", way, text) == after


def test_a_deleted_sentence_takes_its_list_item_or_row_along():
    assert settled(f"- A\n- Ten (D-1)\n  {GONE}\n- B\n", "rewrite") == "- A\n- B\n"
    table = "| A |\n|-|\n| Ten (D-1) |\n| B |\n"
    assert settled(f"{table}\n{GONE}\n", "rewrite") == "| A |\n|-|\n| B |\n"


@pytest.mark.parametrize("first", [0, 1])
def test_two_marks_under_one_table_are_settled_in_either_order(first):
    table = "| Plan | Price |\n|-|-|\n| Pro | 10 (D-1) |\n| Team | 10 a seat (D-1) |\n"
    content = f"{table}\n{quoting('| Pro | 10 |')}\n{quoting('| Team | 10 a seat |')}\n"
    assert [mark.sentence.line for mark in unfinished(content)] == [3, 4]
    content = settle(content, unfinished(content)[first].start, "keep")
    assert [mark.sentence.line for mark in unfinished(content)] == [4 - first]
    assert settled(content, "keep") == table.replace("D-1", "D-2")


@pytest.mark.parametrize("wording", ["Use [x] *or* a|b (twice). Check “it”", "1. See `a`", "<b>"])
def test_an_amended_wording_comes_back_as_it_was_typed(wording):
    (mark,) = unfinished(f"Old (D-1)\n{changed('D-1', 'D-1', wording, None)}")
    assert (mark.replaced_by, mark.wording) == ("D-1", wording)


@pytest.mark.parametrize(
    "hidden", ["```\n{}\n```", "    {}", "`{}`", "<!-- {} -->", "<!--\n\n{}\n\n-->", "A \\{}"]
)
def test_code_and_comments_hold_no_marks_or_gaps(hidden):
    assert unfinished(f"Text\n\n{hidden.format(PRICE)}\n") == []
    assert gaps(f"Text\n\n{hidden.format('[Gap: a]')}\n\nB [gap: the\n`date`]") == [
        Gap(5 + hidden.count("\n"), "the `date`")
    ]


@pytest.mark.parametrize("save", SAVED)
def test_an_old_section_of_feedback_is_found_and_removed(save):
    notes = "## To work in by hand\n\n- Feedback: “Too vague”\n\n"
    content = save(f"# A\n\n{notes}## Decisions\n")
    assert [(mark.kind, mark.line, mark.ways) for mark in unfinished(content)] == [
        ("feedback", 3, ("remove",))
    ]
    assert settled(content, "remove") == save("# A\n\n## Decisions\n")
    assert unfinished(f"```\n{notes}```\n\n<!--\n\n{notes}-->") == []


def test_a_mark_whose_sentence_is_gone_can_only_be_dropped():
    content = f"Cards only. Tax is extra.\n{quoting('It costs ten')}\n"
    with pytest.raises(Invalid, match="settled with keep, not use_new"):
        settled(content, "use_new")
    assert settled(content, "keep") == "Cards only. Tax is extra.\n"
    with pytest.raises(NotFound):
        settle(content, 0, "keep")


@pytest.mark.parametrize("hidden", ["%% {} %%", "{{>> {} <<}}", "<!-- a\n\n{}", "---\na: {}\n---"])
def test_nothing_private_is_a_mark_or_a_gap(hidden):
    words = "[Changed: D-2 was retracted. Check this text.] [Gap: who]"
    content = "\ufeff" + hidden.format(words).replace("\n", "\r\n")
    assert unfinished(content) == gaps(content) == []


@pytest.mark.parametrize("save", SAVED)
@pytest.mark.parametrize(
    "heading",
    [
        "### US-1 {}",
        "### [US-1] {}",
        "### PAY-12. {}",
        "### Story 1 {}",
        "### 1.2 {}",
        "### {} (US-1)",
        "### US-1: {} (3 points)",
        "### **US-1 {}**",
        "### `US-1` {}",
        "### [PAY-12](https://example.com/PAY-12) {}",
        "### [US-1 {}](https://example.com/1)",
        "## Epic 1 {}",
        "**US-1 {}**",
    ],
)
def test_the_new_wording_leaves_a_titles_id_and_tags(heading, save):
    story = "\n\nAs a member, I want to pay.\n"
    content = save(f"{heading.format('Pay 10')}\n\n{PRICE}{story}")
    title = "We charge 12 dollars" + " (D-2)" * heading.startswith("**")
    after = settle(content, unfinished(content)[0].start, "use_new", backlog=True)
    assert after == save(heading.format(title) + story)


@pytest.mark.parametrize(
    "story",
    [
        "### Pay\n\nAs a member, I want to pay (D-1), so that I stay.\n{}\n",
        "- As a member, I want to pay (D-1).\n  {}\n- As a guest, I want to look.\n",
        "- **Pay:** As a member, I want to pay (D-1).\n  {}\n",
        "### Pay\n\n- **As a** member\n- **I want** to pay (D-1)\n  {}\n- **So that** I stay\n",
    ],
)
def test_the_sentence_that_makes_a_story_is_not_given_the_new_wording(story):
    content = story.format(PRICE)
    assert unfinished(content)[0].ways == ("rewrite", "keep")
    with pytest.raises(Invalid, match="not use_new"):
        settled(content, "use_new")


def test_a_rewrite_keeps_a_story_a_story_unless_it_deletes_it():
    other = "- As a guest, I want to look.\n"
    content = f"- As a member, I want to pay (D-1).\n  {PRICE}\n{other}"
    start = unfinished(content)[0].start
    with pytest.raises(Invalid, match="which stories"):
        settle(content, start, "rewrite", "It costs 12", backlog=True)
    after = settle(content, start, "rewrite", "As a member, I want to pay 12", backlog=True)
    assert after == f"- As a member, I want to pay 12 (D-2).\n{other}"
    assert settle(content, start, "rewrite", backlog=True) == other
