"""Links to headings, contents, alerts, footnotes and wrapped sentences, in both formats."""

import json
import re
import textwrap

import pytest

from tests.support.adf import adf_text
from tests.support.markdown import SAVED, check_adf, description, nodes, page, preview, xml
from whyledger.atlassian.page_text import storage_text
from whyledger.documents.markdown.parse import title_of
from whyledger.errors import Invalid

MACRO = "{ac}structured-macro"


def jumps(body):
    """Each inward link's label, with the text of the block that holds its anchor."""
    root = xml(body)
    places = [
        (macro.findtext("{ac}parameter"), "".join(list(block.itertext())[1:]))
        for block in root.iter()
        for macro in block.findall(MACRO)
        if macro.get("{ac}name") == "anchor"
    ]
    assert len(dict(places)) == len(places)
    assert all(re.fullmatch("[a-z0-9-]+", name) for name, _ in places)
    links = root.iter("{ac}link")
    return {"".join(link.itertext()): dict(places)[link.get("{ac}anchor")] for link in links}


def macros(body):
    return [macro.get("{ac}name") for macro in xml(body).iter(MACRO)]


@pytest.mark.parametrize("way", ["as written", "BOM and CRLF", "CR", "blank lines around"])
def test_documents_that_people_bring(test_data, way):
    folder = test_data / "brought"
    cases = json.loads((folder / "cases.json").read_text("utf-8"))
    cases = [case for case in cases if case["job"] == "document" and case["file"].endswith(".md")]
    assert cases
    for case in cases:
        content = SAVED[way]((folder / case["file"]).read_text("utf-8"))
        body = preview(content, "prd", "confluence", case["title"]).items[0].body
        expected = case["expected"]
        for text in (storage_text(body), adf_text(description(content))):
            lines = text.casefold().split("\n")
            whole = " ".join(lines)
            for phrase in expected.get("shows", ()):
                assert phrase.casefold() in whole, case["id"]
            for phrase in expected.get("hides", ()):
                assert phrase.casefold() not in whole, case["id"]
            for phrase in expected.get("unbroken", ()):
                assert any(phrase.casefold() in line for line in lines), case["id"]
            for phrase in expected.get("starts_line", ()):
                assert any(line.startswith(phrase.casefold()) for line in lines), case["id"]
        links = {name: name for name in expected.get("contents", ())} | expected.get("links", {})
        assert links.items() <= jumps(body).items(), case["id"]


@pytest.mark.parametrize(
    ("link", "heading", "shown"),
    [
        ("[go](#goals--non-goals-v2)", "## Goals & *non-goals* (v2)", "Goals & non-goals (v2)"),
        ("[go](#-launch)", "## 🚀 Launch", "🚀 Launch"),
        ("[go](#31-api_key)", "### 3.1 `api_key`", "3.1 api_key"),
        ("[go](#Late%20Returns)", "Late returns\n===", "Late returns"),
        ("[go](#größe)", "## Größe", "Größe"),
        ("[go](#目标)", "## 范围\n## 目标", "目标"),
        ("[go](#risks-1)", "## Risks\n## RISKS\n## Risks 1", "RISKS"),
        ("[go\t4](#1.-scope-\\(v1\\))", "# **1\\. Scope** {#1.-scope-(v1)}", "1. Scope"),
        ("[go](#s)", '## <a name="s"></a>Scope', "Scope"),
        ("[go](#s)", '<a id="s"></a>\n\n## Scope', "Scope"),
        ("[go](#fr-1)", '| <a id="FR-1"></a>Pay |\n|-|', "Pay"),
        ("[go][s]", "[s]: #scope\n\n> ## Scope", "Scope"),
        ("[[#Late returns|go]]", "## Late returns", "Late returns"),
        ("[[#^a1b2c3|go]]", "It holds. ^a1b2c3", "It holds."),
        ("[go](#footnote-1)", "## Footnote 1", "Footnote 1"),
    ],
)
def test_a_link_reaches_its_heading_however_its_editor_spells_it(link, heading, shown):
    for text in (f"{link}\n\n{heading}", f"{heading}\n\n{link}"):
        rendered = preview(text, "prd", "confluence")
        assert (jumps(rendered.items[0].body), rendered.warnings) == ({"go": shown}, [])
        assert "href" not in json.dumps(description(text))
        assert "go" in adf_text(description(text)).split("\n")


def test_a_link_to_the_title_or_the_top_goes_to_the_top():
    body = preview("# Pay\nText [a](#pay) [b](#)", "prd", "confluence", "Pay").items[0].body
    assert storage_text(body) == "Text a b"
    assert [p.text for p in xml(body)[0].iter("{ac}parameter")] == ["pay", "top"]
    assert jumps(body).keys() == {"a", "b"}


def test_a_link_to_no_heading_keeps_its_label_and_is_reported():
    rendered = preview("## Scope\n[a](#gone)", "prd", "confluence")
    assert rendered.items[0].body == "<h2>Scope</h2><p>a</p>"
    assert rendered.warnings[0].startswith('Line 2: the link "#gone" names no heading')


@pytest.mark.parametrize("marker", ["[TOC]", "[[_TOC_]]", "[[toc]]", "{:toc}"])
def test_a_marker_asks_for_a_table_of_contents(marker):
    text = f"Contents\n{marker}\n## Scope\n`{marker}`"
    assert macros(page(text)) == ["toc"]
    assert storage_text(page(text)) == adf_text(description(text)) == f"Contents\nScope\n{marker}"


@pytest.mark.parametrize(
    ("markdown", "macro", "panel", "text"),
    [
        ("> [!NOTE]\n> a", "info", "info", "Note\na"),
        ("> [!tip]  \n>\n> - a", "tip", "success", "Tip\na"),
        ("> [!IMPORTANT]\\\n> a", "note", "note", "Important\na"),
        ("> [!WARNING]", "warning", "warning", "Warning"),
        ("> [!CAUTION]\n> # a\n> > [!NOTE]\n> > b", "warning", "error", "Caution\na\nNote\nb"),
        ("> [!faq]- Why not pay by the\n> hour", "note", "note", "Why not pay by the\nhour"),
        ("<aside>\n💡 a\n\nb\n</aside>\nc", "info", "info", "💡 a\nb\nc"),
    ],
)
def test_an_alert_is_a_panel(markdown, macro, panel, text):
    adf = description(markdown)
    check_adf(adf)
    assert (macros(page(markdown))[0], adf["content"][0]["attrs"]) == (macro, {"panelType": panel})
    assert storage_text(page(markdown)) == adf_text(adf) == text


@pytest.mark.parametrize("text", ["[!NOTE] a", "> a\n> [!NOTE]", "<aside>\na", "a[^1] [[1, 2]]"])
def test_what_only_looks_like_new_markup_is_text(text):
    assert not macros(page(text))
    assert storage_text(page(text)) == text.replace("> ", "")


def test_footnotes_are_numbered_as_they_are_met_and_listed_at_the_end():
    text = "[^b]: Second[^c]\n\nA[^Z] b[^b][^z]\n[^z]: First\n\n    More\n[^c]: Third[^b]\n\nEnd"
    shown = "A[1] b[2][1]\nEnd\nFirst\nMore\nSecond[3]\nThird[2]"
    assert storage_text(page(text)) == adf_text(description(text)) == shown
    assert jumps(page(text)) == {"[1]": "First", "[2]": "Second[3]", "[3]": "Third[2]"}
    raised = [node["text"] for node in nodes(description(text)) if "marks" in node]
    assert raised == ["[1]", "[2]", "[1]", "[3]", "[2]"]


def test_each_story_takes_its_own_footnotes():
    rendered = preview(
        "### US-1: Pay[^a]\nAs a buyer, I want to pay.\n\n"
        "### US-2: Refund\nAs a buyer, I want it back.[^b]\n\n[^a]: By card.\n[^b]: In a week."
    )
    assert [(item.title, adf_text(item.body)) for item in rendered.items] == [
        ("Pay", "US-1: Pay[1]\nAs a buyer, I want to pay.\nBy card."),
        ("Refund", "As a buyer, I want it back.[1]\nIn a week."),
    ]
    assert rendered.warnings == []


def test_one_long_footnote_cannot_be_multiplied_without_end():
    with pytest.raises(Invalid, match="The footnotes come to more than"):
        page(f"{'a[^1] ' * 300}\n\n[^1]: {'b' * 20_000}")


PROSE = (
    "Members of the Riverside Rowing Club book boats on paper today. In March 2026 we counted 41 "
    "double bookings, and Saturday was worst. The captain wants one rule: whoever books first "
    "rows. When two crews want the same boat, the app offers the next free hour (never more "
    "than 90 minutes later) and tells both coaches by SMS, as agreed in D-4. "
    "Given the club's size, "
    "I expect 300 bookings a month. And if British Rowing changes its rules, we follow them."
)


@pytest.mark.parametrize("width", range(56, 125, 3))
@pytest.mark.parametrize(("first", "others"), [("", ""), ("- ", "  "), ("> ", "> ")])
def test_prose_wrapped_at_any_width_is_one_line(width, first, others):
    text = textwrap.fill(PROSE, width, initial_indent=first, subsequent_indent=others)
    assert storage_text(page(text)) == adf_text(description(text)) == PROSE


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            "If it rains,\nthe race is off,\nand all are told.",
            "If it rains, the race is off, and all are told.",
        ),
        ("It is sent to\nSlack", "It is sent to Slack"),
        ("They live within a ten-\nminute walk.", "They live within a ten-minute walk."),
        ("会员在周六预订船只，\n教练随后确认。", "会员在周六预订船只，教练随后确认。"),
        (
            "**Why:** half of the members have\nno app.\n**Owner:** Finance",
            "Why: half of the members have no app.\nOwner: Finance",
        ),
        (
            "Given a member with a boat\nand no crew\nWhen they book\nThen it is held",
            "Given a member with a boat and no crew\nWhen they book\nThen it is held",
        ),
    ],
)
def test_a_wrapped_sentence_is_joined(text, shown):
    assert storage_text(page(text)) == adf_text(description(text)) == shown


LONG = "members can export all of their bookings as a file from the page"


@pytest.mark.parametrize(
    "text",
    [
        f"Goal: {LONG}\nOwner: Finance\nTarget date: May.",
        "status: signed in\nowner: the payments team",
        "Boathouse,\n4 Weir Road,\nLower Sandford\nOX4 4YD\noffice@club.example\n+44 1865 000000",
        "The Riverside Rowing Club, Unit 4, The Old Customs House\nLower Sandford.",
        f"Given that {LONG},\nWhen one does,\nThen it is a CSV\nAnd it opens.",
        "given a member has a boat\nwhen they book it\nthen the boat is held\nand all know",
        "Given a member has a boat,\nwhen the member books it,\nthen the boat is held.",
        "As a member of the club,\nI want to book a boat,\nso that I can row.",
        f"All {LONG}\nCoaches say {LONG}",
        f"All {LONG}.\nCoaches say {LONG}.",
        f"• {LONG}\n• {LONG}.",
        f"(a) {LONG};\n(b) {LONG}.",
        f"FR-1 All {LONG}\nFR-2 All {LONG}.",
        f"All {LONG}\n[Gap: say which file].",
        "oars\nlife jackets\nradios",
    ],
)
def test_lines_that_are_meant_as_lines_keep_their_breaks(text):
    assert storage_text(page(text)) == adf_text(description(text)) == text


@pytest.mark.parametrize("typed", ["  \n", "\\\n", "<br>", "<br>\n"])
def test_a_typed_break_is_always_one_break(typed):
    assert page(f"It is sent to the{typed}member.") == "<p>It is sent to the<br />member.</p>"


def test_a_link_or_bold_text_goes_on_over_a_wrap():
    assert page("See [the rules of\nthe club](http://a).").count("<a ") == 1
    assert (
        page("**The rule of\nthe club** holds")
        == "<p><strong>The rule of the club</strong> holds</p>"
    )


def test_what_exports_leave_behind_is_not_published_as_text():
    picture = f"![][image1]\n\n# \n\n[image1]: <data:image/png;base64,{'A' * 5_000}>"
    rendered = preview(f"[[Pricing#Tiers]] [[Old plan|the plan]] {picture}", "prd", "confluence")
    assert rendered.items[0].body == "<p>Pricing &gt; Tiers the plan (image)</p>"
    assert len(rendered.warnings) == 3
    assert all(len(warning) < 250 for warning in rendered.warnings)
    assert page("**Why: **now") == "<p><strong>Why:</strong> now</p>"
    icon = '<img src="/icons/a.svg" alt="/icons/a.svg" width="40px" />'
    assert storage_text(page(f"<aside>\n{icon} a\n</aside>")) == "a"
    assert macros(page("```table-of-contents\n```")) == ["toc"]


@pytest.mark.parametrize(
    ("content", "title"),
    [
        ('---\ntitle: "PRD: Fares" # draft\n---\n# Summary', "PRD: Fares"),
        ('+++\ntitle = "Fares"\n+++\nText', "Fares"),
        ("---\nstatus: draft\n# a remark\ntitle: >-\n  Long\n---\n# Fares", "Fares"),
        (
            "\ufeff<!-- a\n# note -->\r\n# ![a](https://a.io) **Fares** in `C#` {#top}\r\n",
            "Fares in C#",
        ),
        ("Draft\n\n[Fares](https://example.com)\n===", "Fares"),
        ("```\n# code\n```\n## Goals\n# Annex", None),
        ("> " * 300 + "deep", None),
    ],
)
def test_a_title_is_the_front_matters_or_the_first_headings_words(content, title):
    assert title_of(content) == title
