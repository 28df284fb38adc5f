"""Random documents, in which each `word0w`, `word1w`… must be published or reported."""

import re
from itertools import count

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.support.adf import adf_text
from tests.support.markdown import check_adf, description, nodes, page, preview, xml
from whyledger.atlassian.page_text import storage_text
from whyledger.documents.backlog.cleanup import tidied
from whyledger.documents.backlog.reader import read_backlog
from whyledger.documents.markdown.flat import units
from whyledger.documents.markdown.parse import parse
from whyledger.documents.outline import outline
from whyledger.errors import Invalid
from whyledger.publishing.items import render

FUZZ = settings(
    max_examples=100,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
PREFIXES = ["", "", "", "\n", "- ", "  - ", "1. ", "   ", "> ", "- [ ] ", "# ", "## ", "### "]
MARKUP = [
    *("@", "**@**", "*@", "`@`", "~~@~~", "<@>", "<br>", "[@](http://a/b)", "![@](c.png)", "\\"),
    *(
        "]]>",
        "&",
        "&#12;",
        "\x01",
        "|",
        "| @ | @ |",
        "|-|-|",
        "\n```\n",
        "---",
        "\t",
        "-->",
        "[!NOTE]",
        "\n<aside>\n",
        "\n</aside>\n",
        "\n[TOC]\n",
        "[[#@]]",
        "[@](#top)",
        "<a id='a'></a>",
    ),
]
BACKLOG = [
    *("Epic: @", "**Epic #: @**", "US-#: @", "**US-#: @** (3 pts)", "Story #", "@", "**@**", "@:"),
    *("As a @, I want @ so that @.", "As a @", "I want @", "**Points:** 3", "Title: @", "ID: US-#"),
    *("Acceptance criteria:", "Given @", "Then @", "Scenario: @", "**Decisions:**", "Notes", "---"),
    *("| ID | Story | Points |\n|-|-|-|\n| US-# | @ | @ |", "| @ | As a @, I can @ | 2 |"),
    *("~~US-#: @~~", "US-#: ~~@~~ @", "~~As a @, I want @.~~", "~~Epic: @~~", "@ (2 pts)", "• @"),
    *("| | |\n|-|-|\n| ID | Story |\n| US-# | ~~@~~ @ |", "| ~~US-#~~ | @ | @ |", "@ `P1`"),
    *("User stories", "Out of scope", "Epics", "Format:", "```\n@\n```", "US-#: @<br>US-#: @"),
]


def filled(lines):
    numbers = count()
    text = re.sub("@", lambda _: f"word{next(numbers)}w", "\n".join(map("".join, lines)))
    return re.sub(r"(?<=[a-zS][ -])#", lambda _: str(next(numbers)), text)


def documents(text):
    prefix = st.lists(st.sampled_from(PREFIXES), max_size=2).map("".join)
    return st.lists(st.tuples(prefix, text), min_size=1, max_size=16).map(filled)


def marked_words(text):
    return re.findall(r"word\d+w", text)


@FUZZ
@given(documents(st.lists(st.sampled_from(MARKUP), max_size=4).map(" ".join)))
def test_both_renderers_give_valid_output_with_every_word_in_order(content):
    storage, adf = page(content), description(content)
    xml(storage)
    check_adf(adf)
    assert marked_words(storage) == marked_words(content)
    assert marked_words(adf_text(adf)) == marked_words(storage_text(storage))


@FUZZ
@given(
    documents(st.lists(st.sampled_from([*MARKUP, *["\0"] * 9]), max_size=4).map(" ".join)),
    st.sampled_from(["secret", "a | secret", "\n\nsecret\n", "\n```\nsecret\n", "`\n# secret"]),
)
def test_a_comment_is_sent_only_as_code(content, note):
    content = content.replace("\0", f"<!-- {note} -->", 8)
    if "\n" in note:  # Code that began above could end inside it.
        content = re.sub(r"\n```\n(?!secret)|\t|(?<= ) {3,}|(?m:^ {4,})", " ", content)
    for node in nodes(description(content)):
        if node["type"] != "codeBlock":
            for child in node.get("content", ()):
                assert "secret" not in child.get("text", "") or {"type": "code"} in child["marks"]


@FUZZ
@given(st.text(st.characters() | st.sampled_from("\n\r*_`[]()<>!#-|&;:\\ "), max_size=60))
def test_any_characters_give_valid_output(content):
    xml(page(content))
    check_adf(description(content))


@FUZZ
@given(st.lists(st.sampled_from([*"**a: .\n\t[]<&\xa0", "**", " **b** ", "**c:**"])).map("".join))
@example("**a**.  \n\t**[b]** **c **d** x**e:**f")
def test_text_reads_the_same_whether_or_not_it_needs_the_inline_parser(text):
    def lines(last_line):
        (paragraph,) = parse("x " + re.sub(r"\n\s*", "\n .", text) + f"\n{last_line}").blocks
        return paragraph.lines[:-1]

    assert lines("z") == lines("`z`")


@FUZZ
@given(documents(st.sampled_from(BACKLOG)))
@example("```\nword0w\n```\n### US-1: A")
@example("# T\nword0w\nword1w\n===\n### US-1: A")
@example("- [ ] \nword0w\n### US-1: A")
@example("### US-1: A\n# Decisions\nword0w")
@example("### US-1: A\n# Decisions\n## word0w")
@example("US-1: A\n1. ### Decisions\n   word0w")
@example("Format:\nUS-7: word0w<br>US-8: word1w")
def test_every_word_of_a_backlog_is_sent_or_reported(content):
    try:
        rendered = preview(content)
    except Invalid as refusal:
        line = refusal.extras["line"]
    else:
        line = 1
        sent = " ".join(item.model_dump_json() for item in rendered.items)
        spans = re.findall(r"Lines? (\d+)(?: to (\d+))? \(", " ".join(rendered.warnings))
        reported = {n for a, b in spans for n in range(int(a), int(b or a) + 1)}
        # A struck story's warning names its first line, and stands for all of them.
        if any("is struck through, so" in warning for warning in rendered.warnings):
            found = list(tidied(units(parse(content).blocks)))
            struck = read_backlog(found).struck_lines
            for unit in found:
                if unit.line in struck:
                    reported |= {unit.line, *range(unit.line, unit.end + 1)}
        for number, text in enumerate(content.split("\n"), 1):
            excused = number in reported or ("# " in text and not content.split(text)[0].strip())
            assert excused or set(marked_words(text)) <= set(marked_words(sent)), text
        for item in rendered.items:
            check_adf(item.body)
            assert item.title.strip()
    assert 1 <= line <= content.count("\n") + 1


@FUZZ
@given(documents(st.sampled_from(BACKLOG)), documents(st.sampled_from(BACKLOG)))
def test_ids_are_unique_and_return_with_a_restored_version(first, second):
    one = outline("user_stories", "jira", "T", first, None)
    two = outline("user_stories", "jira", "T", second, one)
    three = outline("user_stories", "jira", "T", first, two)
    ids = [item.item_id for item in two.items + two.removed]
    assert len(ids) == len(set(ids))
    if not one.problem:
        items = render("user_stories", "jira", "T", first, three).items
        assert [item.item_id for item in items] == [item.item_id for item in one.items]
