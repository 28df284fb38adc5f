"""Comments, front matter and control characters are never sent, and cite nothing."""

import json

import pytest
from pydantic import TypeAdapter, ValidationError

from tests.support.adf import adf_text
from tests.support.markdown import SAVED, description, page, preview
from whyledger import limits
from whyledger.atlassian.page_text import storage_text
from whyledger.documents.markdown.flat import units
from whyledger.documents.markdown.parse import parse
from whyledger.documents.outline import outline
from whyledger.documents.prose import plain
from whyledger.errors import Invalid

TABLE = "| a | b |\n|---|---|\n"


def warnings(content):
    return preview(content, "prd", "confluence").warnings


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("We ship <!-- secret --> in May<!--secret-->.", "We ship in May."),
        ("**We ship <!-- secret -->** soon", "**We ship** soon"),
        ("a\n\n<!-- secret -->\n\nb", "a\n\nb"),
        ("<!-- secret --> # Goals", "# Goals"),
        ("a\n\n<!--\n## secret\n\n- secret\n\n```\nsecret\n```\n-->\nb", "a\n\nb"),
        ("<!--\n```\nsecret\n-->\na <!-- secret -->", "a"),
        (
            "We ship it to <!-- secret\nsecret --> all of our\nmembers.",
            "We ship it to all of our members.",
        ),
        ("## Goals <!-- secret -->\n## <!-- secret -->", "## Goals"),
        ("- a <!-- secret -->\n- <!-- secret -->\n- [ ] <!-- secret -->\n- b", "- a\n- b"),
        ("1. a\n<!-- secret -->\n2. b\n   <!-- secret -->\n   - c", "1. a\n2. b\n   - c"),
        ("- a\n<!-- secret -->\nText", "- a\n\nText"),
        ("- a\n\n    <!-- secret -->\n\n    b", "- a\n\n  b"),
        ("Text\n<!-- secret -->\n---", "Text\n\n---"),
        ("> A\n> <!-- secret\n> secret -->\n> B", "> A\n> B"),
        (f"{TABLE}| c <!-- secret | secret --> | d |", f"{TABLE}| c | d |"),
        (f"{TABLE}<!-- | secret | x | -->\n| c | d |", f"{TABLE}| c | d |"),
        (f"{TABLE}| c | it`s | <!-- secret --> ` |", f"{TABLE}| c | it`s | ` |"),
        (
            "[a <!-- secret -->](http://b) ![c<!-- secret -->](http://d)",
            "[a](http://b) ![c](http://d)",
        ),
        ("http://a.example<!--secret-->", "http://a.example"),
        ("```sh <!-- secret -->\na\n```", "```sh\na\n```"),
        ("a ` b\n\nc <!-- secret --> `", "a ` b\n\nc `"),
        ("a <!-- `secret --> b ` <!-- secret -->", "a b `"),
        ("a <!— secret —> b <!-- secret --!> c <!--> d", "a b c d"),
        ("a\n[//]: # (secret (and secret))\n[comment]: <> (secret\nsecret)\n\nb", "a\n\nb"),
        ('- a\n- [//]: # "secret"\n\n[a secret]: #\n[//]: secret', "- a"),
        ("a[^1]\n\n[^1]: b <!-- secret -->", "a[^1]\n\n[^1]: b"),
    ],
)
@pytest.mark.parametrize("way", ["as written", "BOM and CRLF"])
def test_a_text_is_published_as_if_its_comments_were_never_typed(typed, meant, way):
    content = SAVED[way](typed)
    assert page(content) == page(meant)
    assert description(content) == description(meant)
    assert warnings(content) == warnings(meant)


@pytest.mark.parametrize(
    ("typed", "visible", "warning"),
    [
        ("a\n\n<!-- secret\n\n# secret", "a", "Line 3: a comment is never closed"),
        ("a <!-- secret\nsecret\n\nb", "a\nb", "Line 1: a comment is never closed"),
        (f"{TABLE}| c <!-- secret | d |", "a\nb\nc\nd", "Line 3: a comment is never closed"),
        ("a <!-- secret\n\nsecret --> b", "a b", "Line 1: a comment runs on"),
        ("<!--\nsecret <!-- secret -->\nsecret\n-->\na", "a", "Line 1: a comment has another"),
        ("a%%secret%% b\n\n%%\nsecret\n\nsecret\n%%", "a b", "Line 1: text after %%"),
        ("a {/* secret */} b {>> secret <<}", "a b", "Line 1: text after {/*"),
        ("a\n\n[^1]: secret[^2]\n[^2]: secret", "a", "Line 3 defines a footnote"),
    ],
)
def test_what_may_not_be_meant_as_private_is_left_out_and_reported(typed, visible, warning):
    assert storage_text(page(typed)) == adf_text(description(typed)) == visible
    assert warnings(typed)[0].startswith(warning)


@pytest.mark.parametrize(
    ("typed", "visible"),
    [
        ("`<!-- a -->` and ``b ` <!-- c -->``", "<!-- a --> and b ` <!-- c -->"),
        ("From `<!--` to `-->`", "From <!-- to -->"),
        ("```html\n<!-- a -->\n[//]: # (b)\n%% c %%\n```", "<!-- a -->\n[//]: # (b)\n%% c %%"),
        ("- a\n\n  ~~~\n  <!-- b\n  ~~~\n\nc", "a\n<!-- b\nc"),
        ("    <!-- a -->", "<!-- a -->"),
        (f"{TABLE}| `<!-- c -->` | d |", "a\nb\n<!-- c -->\nd"),
        ("\\<!-- a --> &lt;!-- b -->", "<!-- a --> <!-- b -->"),
        ("%%FirstName%%, %%my_plan%% is 5%% off", "%%FirstName%%, %%my_plan%% is 5%% off"),
    ],
)
def test_code_and_escaped_text_keep_what_looks_like_a_comment(typed, visible):
    assert storage_text(page(typed)) == adf_text(description(typed)) == visible


@pytest.mark.parametrize("words", ["a <!-- b --> %% c %% {>> d <<} {/* e */} [^f] [[G]]", "{toc}"])
def test_a_decisions_words_are_never_taken_for_a_comment(words):
    assert storage_text(page(plain(words))) == words


def test_lines_keep_their_numbers_past_comments_and_front_matter():
    text = "---\na: b\n---\nc <!--\n-->\nd\n<!--\n\n--> e\n\n|f|\n|-|\n<!-- -->\n|g|h|"
    document = parse(text)
    assert [unit.line for unit in units(document.blocks)] == [4, 6, 9, 11, 14]
    assert document.warnings[-1].startswith("Line 14: the row has more cells")


def test_comments_cannot_make_a_text_be_parsed_without_end():
    with pytest.raises(Invalid, match="too many comments end inside a code block"):
        parse("<!--\n```\n-->\n" * 30)


def test_no_part_of_a_story_holds_a_comment():
    (epic, story) = preview(
        "## Epic: Pay <!-- secret -->\n### US-1: Refund <!-- secret --> (3 pts)\n"
        "As a buyer, <!-- secret --> I want my money.\n\n**Acceptance criteria:**\n"
        "- It is paid <!-- secret\n  secret -->\n- <!-- secret -->\n<!--\n- secret\n-->\n"
        "- I am told"
    ).items
    assert (epic.title, story.title, story.points) == ("Pay", "Refund", 3)
    assert story.criteria == ["It is paid", "I am told"]
    assert "secret" not in story.model_dump_json()


def test_only_what_is_published_cites_a_decision():
    text = (
        "---\nid: D-1\ntitle: After D-2\n---\n# Scope\nD-3 <!-- D-4 --> holds.[^a]\n\n"
        "[//]: # (D-5)\n\n# End\n[^a]: See D-6.\n[^b]: See D-7."
    )
    cited = outline("prd", "confluence", "T", text, None).places
    assert [(n, each.section) for each in cited for n in each.cited] == [(3, "Scope"), (6, "Scope")]


@pytest.mark.parametrize(
    "matter",
    [
        "---\ntitle: PRD: version 2\n---",
        "---\nid: prd\ntitle: Pay\n...",
        "---\n# generated\ntags:\n- a\n\ndate created: 2026-01-02\nabout: |\n  A.\n\n  B.\n---",
        '---\ndescription: "It runs on\nat the margin"\n---',
        "---\nOwner: Finance\nLast Updated: May\n---",
        "---\nnote: <!-- never closed\n---",
        "<!-- made by a tool -->\n\n---\ndraft: true\n---",
        "---\n---",
        '+++\n# hugo\ntitle = "Pay"\n\n[menu.main]\nweight = 3\n+++',
    ],
)
@pytest.mark.parametrize(
    "way", ["as written", "BOM and CRLF", "trailing spaces", "blank lines around"]
)
def test_front_matter_is_left_out_and_the_title_under_it_is_not_repeated(matter, way):
    rendered = preview(SAVED[way](f"{matter}\n# Pay\nText"), "prd", "confluence", "Pay")
    assert (rendered.items[0].body, rendered.warnings) == ("<p>Text</p>", [])


@pytest.mark.parametrize(
    "text",
    [
        "---\nRead this word first\n---",
        "---\nNote: this word replaces the draft.\n---",
        "---\n\nOwner: word\n\n---",
        "---\n**Owner:** word\n---",
        "---\n# A word\n---",
        "---\n# Plan\nOwner: word\n---",
        "---\n- a word\n---",
        "---\ntitle: never closed\n\n# Plan\n\nA word\n\n---",
        "---\nkey: word",
        "Text\n\n---\nkey: word\n---",
        "+++\nA word\n+++",
    ],
)
def test_text_that_only_looks_like_front_matter_is_kept(text):
    assert "word" in storage_text(page(f"{text}\n\nEnd"))


def test_a_story_takes_its_fields_from_front_matter_and_sends_nothing_else_of_it():
    (story,) = preview(
        "---\nid: US-4\ntitle: 'Count pills' # secret\nstory_points: 2\nowner: secret\n---\n"
        "As a nurse, I want a count."
    ).items
    assert (story.title, story.points) == ("Count pills", 2)
    assert adf_text(story.body) == "As a nurse, I want a count."


CONTROLS = "\x01\x1b\x7f\x85\x9b\u202d\u202e\u2066\u2069"


@pytest.mark.parametrize(("kind", "target"), [("prd", "confluence"), ("user_stories", "jira")])
def test_no_control_character_is_sent(kind, target):
    text = (
        f"### US-1: A{CONTROLS}&#x202e;&#13;\n`{CONTROLS}` ![{CONTROLS}](http://a)\n```\n{CONTROLS}"
    )
    (item,) = preview(text, kind, target, f"Stored{CONTROLS} earlier").items
    assert not set(json.dumps(item.model_dump(), ensure_ascii=False)) & set(CONTROLS)


def test_a_title_loses_its_controls_and_comments_and_keeps_its_script():
    title = TypeAdapter(limits.Title)
    assert title.validate_python("\x1b[31mPay\x1b[0m\x07 \u202enow\tor") == "Pay now or"
    assert (
        title.validate_python("می\u200cخواهم \u200f👩\u200d💻") == "می\u200cخواهم \u200f👩\u200d💻"
    )
    with pytest.raises(ValidationError, match="blank"):
        title.validate_python("\x07\u202e")
    (item,) = preview(
        "# Pay <!-- secret -->\nText", "prd", "confluence", "Pay <!-- secret -->"
    ).items
    assert (item.title, item.body) == ("Pay", "<p>Text</p>")
