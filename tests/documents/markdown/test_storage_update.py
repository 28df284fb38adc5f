"""Reading a page as Markdown, and changing only what the Markdown changed."""

import pytest

from tests.support import pages
from tests.support.pages import RICH
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.parts import filled
from whyledger.documents.markdown.storage import to_storage
from whyledger.documents.markdown.storage_losses import losses
from whyledger.documents.markdown.storage_reader import read_page
from whyledger.documents.markdown.storage_update import as_published, updated
from whyledger.local.sandbox import saving, storage

TEXT, PARTS = read_page(RICH, {"colleague": "A colleague"})


def published(text, page=RICH):
    body = updated(page, filled(to_storage(parse(text).blocks), PARTS)[0])
    storage.parse(body)
    return body


def test_what_markdown_cannot_hold_is_named_in_the_text():
    labels = ["@A colleague", "Status: On track", "Image: flow.png", "Jira macro: project = DEMO"]
    assert [part.label for part in PARTS.values()] == [*labels, "2026-05-04"]
    assert "Alerts reach the café within a minute, which is a hard limit." in TEXT
    assert "| Free | • Ten alerts<br>• One phone |" in TEXT
    assert "> [!NOTE] Background\n>\n> Pagers were dropped last year." in TEXT
    assert published(TEXT) == RICH


@pytest.mark.parametrize(
    ("old", "new", "there"),
    [
        ("30 days", "90 days", None),
        ("Owner:", "Lead:", None),
        ("Ten alerts", "Five alerts", None),
        ("to follow", "to come", None),
        ("last year", "in 2024", None),
        ("Background", "History", None),
        ("Ask legal", "Ask finance", None),
        ("[ ] Ask", "[x] Ask", (">incomplete<", ">complete<")),
        ("Alerts reach", "Pages reach", ("Alerts reach the caf&eacute;", "Pages reach the café")),
        ("30 days.", "30 days.\n\nMore.", ("30 days.</p>", "30 days.</p><p>More.</p>")),
        ("Logs are kept for 30 days.", "", ("<p>Logs are kept for 30 days.</p>", "")),
        (
            "| Free",
            "| Pro | All |\n| Free",
            ("<tr><td><p>F", "<tr><td><p>Pro</p></td><td><p>All</p></td></tr><tr><td><p>F"),
        ),
    ],
)
def test_an_edit_leaves_all_other_markup_byte_for_byte(old, new, there):
    body = published(TEXT.replace(old, new))
    assert body == RICH.replace(*there or (old, new))
    assert losses(RICH, body, PARTS) == []


@pytest.mark.parametrize(
    "page",
    [
        "<p>old H<sub>2</sub>O\xa0here</p>",
        "<table><tr><td><h3>Head</h3><ul><li>a<ul><li>old b</li></ul></li></ul></td></tr></table>",
    ],
)
def test_a_style_inside_a_word_and_the_blocks_of_a_cell_outlast_a_rewording(page):
    assert published(read_page(page)[0].replace("old", "new"), page) == page.replace("old", "new")


def test_a_macro_can_be_moved():
    (line,) = (each for each in TEXT.split("\n") if "Jira macro" in each)
    body = published(TEXT.replace(line, "").replace("## Goal", f"## Goal\n\n{line}"))
    assert body == RICH.replace(pages.ISSUES, "").replace("Goal</h2>", f"Goal</h2>{pages.ISSUES}")


def test_whatever_an_edit_removes_is_named():
    text = "\n".join(x for x in TEXT.split("\n") if "flow.png" not in x and "café" not in x)
    text = text.replace("| Limits |\n| --- | --- |", "| Limits | Price |\n| --- | --- | --- |")
    lost = " ".join(losses(RICH, published(text), PARTS))
    for name in ("Image: flow.png", "inline comment", "colour or size", "merged cells", "widths"):
        assert name in lost
    assert "On track" not in lost


def test_typed_markup_and_an_unknown_part_stay_words():
    body, warnings = filled(
        to_storage(parse(f"{pages.STATUS} [a <b>](kept:0123456789)").blocks), PARTS
    )
    assert ("<ac:" in body, "a &lt;b&gt;" in body, len(warnings)) == (False, True, 1)


@pytest.mark.parametrize(
    "words",
    ["# a", "1. b", "- c", "> d", "a | b *c* `d` [e](f)", "List<String> &amp;", "<!-- x --> %%y%%"],
)
def test_a_pages_words_stay_words(words):
    body = to_storage(parse("x").blocks).replace(
        "x", words.replace("&", "&amp;").replace("<", "&lt;")
    )
    assert to_storage(parse(read_page(body)[0]).blocks).replace("&gt;", ">") == body


def test_bold_that_touches_a_letter_and_a_bracket_stays_bold():
    body = "<p>a<strong>(b)</strong>c <strong>d </strong><em><strong>e</strong></em>f</p>"
    assert to_storage(parse(read_page(body)[0]).blocks) == body


def test_saving_and_the_editor_change_nothing_that_is_read():
    text = "# Café\n\n[TOC]\n\n~~a~~ [up](#café)[^1]\n\n- [x] b\n\n| c |\n|:-:|\n| d |\n\n[^1]: e\n"
    body = to_storage(parse(text).blocks)
    assert (edited := saving.as_edited(body)) != body
    assert read_page(edited)[0] == as_published(text) == as_published(as_published(text))
    assert updated(edited, body) == edited
    assert read_page(saving.as_edited(RICH), {"colleague": "A colleague"})[0] == TEXT
