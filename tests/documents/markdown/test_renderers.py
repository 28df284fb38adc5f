import gc

import pytest

from tests.support.adf import adf_text
from tests.support.markdown import check_adf, description, nodes, page, preview, xml
from whyledger.atlassian.page_text import storage_text
from whyledger.documents.markdown.flat import units
from whyledger.documents.markdown.parse import parse
from whyledger.errors import Invalid


def shape(node):
    """ADF in brief: `type(children)`, and text as `text:marks`."""
    if node["type"] == "text":
        return ":".join([node["text"], *(mark["type"] for mark in node.get("marks", ()))])
    children = " ".join(map(shape, node.get("content", ())))
    return children if node["type"] == "doc" else f"{node['type']}({children})"


@pytest.mark.parametrize(
    ("markdown", "storage"),
    [
        ("a\nb<BR/>c", "<p>a<br />b<br />c</p>"),
        ("Map<K, V> & <ac:toc> <b>", "<p>Map&lt;K, V&gt; &amp; &lt;ac:toc&gt; &lt;b&gt;</p>"),
        ("`<br>` README.md", "<p><code>&lt;br&gt;</code> README.md</p>"),
        ("[a *b*](http://c?d&e)", '<p><a href="http://c?d&amp;e">a <em>b</em></a></p>'),
        ("See http://a.example.", '<p>See <a href="http://a.example">http://a.example</a>.</p>'),
        ("[](http://a)", '<p><a href="http://a">http://a</a></p>'),
        ("[a](javascript:go())", "<p>a</p>"),
        ("Next:\n3. a", '<p>Next:</p><ol start="3"><li><p>a</p></li></ol>'),
        ("We ship in\n2027. Or later", "<p>We ship in<br />2027. Or later</p>"),
        ("[[[[[[[[[a](http://b)", '<p>[[[[[[[[<a href="http://b">a</a></p>'),
        ("3. a", '<ol start="3"><li><p>a</p></li></ol>'),
        (
            '![a "b"](https://c/d.png)',
            '<p><ac:image ac:alt="a &quot;b&quot;"><ri:url ri:value="https://c/d.png" />'
            "</ac:image></p>",
        ),
        (
            "- [x] a\n- b",
            "<ac:task-list><ac:task><ac:task-id>1</ac:task-id><ac:task-status>complete"
            "</ac:task-status><ac:task-body>a</ac:task-body></ac:task></ac:task-list>"
            "<ul><li><p>b</p></li></ul>",
        ),
    ],
)
def test_what_markdown_becomes_on_a_page(markdown, storage):
    assert page(markdown) == storage


@pytest.mark.parametrize(
    ("markdown", "adf"),
    [
        ("**a `b`** ****c****", "paragraph(a :strong b:code   c:strong)"),
        ("![a](https://b/c.png)", "paragraph(a:link)"),
        ("> # a\n> > b", "blockquote(paragraph(a:strong) paragraph(b))"),
        ("> - [x] a", "blockquote(bulletList(listItem(paragraph(☑  a))))"),
        ("- [ ] a\n  - [x] b", "taskList(taskItem(a) taskList(taskItem(b)))"),
        (
            "- [ ] a\n  - b",
            "bulletList(listItem(paragraph(☐  a) bulletList(listItem(paragraph(b)))))",
        ),
        ("-\n\n```\n```", "bulletList(listItem(paragraph())) codeBlock()"),
        (
            "> a|b\n> -|-\n> c|d",
            "blockquote(paragraph(a:strong  |  b:strong) paragraph(c  |  d))",
        ),
        (
            "- a\n| b |\n|---|\nc",
            "bulletList(listItem(paragraph(a))) table(tableRow(tableHeader(paragraph(b)))) "
            "paragraph(c)",
        ),
    ],
)
def test_what_markdown_becomes_in_an_issue(markdown, adf):
    check_adf(description(markdown))
    assert shape(description(markdown)) == adf


def test_code_is_kept_to_the_letter():
    code = "a[b[0]]> c ]]]]> &amp;\n  <![CDATA[ x"
    assert xml(page(f"```x<y\n{code}\n```")).find(".//{ac}plain-text-body").text == code
    assert storage_text(page(f"```x<y\n{code}\n```")) == code


@pytest.mark.parametrize(
    ("markdown", "visible", "warning"),
    [
        ("a\n[b](./c.md)", "a\nb", 'Line 2: the link "./c.md"'),
        ("![](c.png)", "c.png", 'Line 1: the image "c.png"'),
        ("a\x0bb\x1b\n```\n\x01\n```", "a b\ufffd\n\ufffd", "Line 1: a control character"),
        ("|a|\n|-|\n|b|c|", "a\nb|c", "Line 3: the row has more cells"),
        ("a\n\n[Owner]: PM", "a", "Line 3 defines a link"),
    ],
)
def test_what_cannot_be_published_as_typed_is_reported(markdown, visible, warning):
    xml(page(markdown))
    assert storage_text(page(markdown)) == adf_text(description(markdown)) == visible
    assert preview(markdown, "prd", "confluence").warnings[0].startswith(warning)


def test_control_characters_written_as_entities_do_not_break_a_page():
    xml(page("&#12; &#1; &#xFFFF; ![&#12;](http://a) <http://a/%01>\n```&#12;a\n```"))


def test_tables_apart_stay_apart_and_a_spaced_table_is_one():
    apart = "|a|\n|-|\n|b|\n\n|c|\n|-|\n|d|\n"
    for text in (apart, apart.replace("\n", "\n\n")):
        assert [len(n["content"]) for n in nodes(description(text)) if n["type"] == "table"] == [
            2,
            2,
        ]


def test_a_cell_may_be_exported_over_several_lines():
    exported = "| a | b |\n|-|-|\n| c\nd | e\n\nf |\n| g | h\n\ni | j |"
    assert page(exported) == page("| a | b |\n|-|-|\n| c<br>d | e<br><br>f |\n| g | h |\n\ni | j |")
    assert [unit.line for unit in units(parse(exported).blocks)] == [1, 3, 7, 9]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_are_numbered_as_stored(ending):
    text = ending.join(["\ufeff# a", "", "b `c", "d` e\\", "f\u2028f", "g"])
    assert [unit.line for unit in units(parse(text).blocks)] == [1, 3, 5, 6]


@pytest.mark.parametrize(("marker", "most"), [("> ", 40), ("- ", 20), ("1. ", 20)])
def test_nesting_is_kept_to_the_limit_and_refused_past_it(marker, most):
    deepest = f"a\n\n{marker * most}b\n\nc"
    assert storage_text(page(deepest)) == adf_text(description(deepest)) == "a\nb\nc"
    with pytest.raises(Invalid, match="Line 3 is nested too deeply"):
        parse(f"a\n\n{marker * (most + 1)}b")


def test_deep_nesting_is_refused_before_the_text_above_it_is_read():
    refused_if_read = "|a" * 200 + "\n" + "|-" * 200 + "\n" + "|b\n" * 110
    with pytest.raises(Invalid, match="Line 114 is nested too deeply"):
        parse(f"{refused_if_read}\n{'>' * 41}a")


@pytest.mark.parametrize(
    "text",
    ["```\n\n# a\n\n{}", "- a\n\n ~~~\n\n- b\n{}", "    {}", "> ```\n{}", "a\n2. {}", "{}|b\n-|-"],
)
def test_what_only_looks_deeply_nested_is_kept(text):
    assert "word" in storage_text(page(text.format("> " * 41 + "word")))


@pytest.mark.parametrize(("opening", "closing"), [("*", "*"), ("[", "]"), ("![", "](http://a)")])
def test_deep_inline_nesting_keeps_its_words(opening, closing):
    assert "word" in storage_text(page(f"{opening * 100}word{closing * 100}"))


def test_a_parse_leaves_the_garbage_collector_running(request):
    raised = gc.get_threshold()
    request.addfinalizer(lambda: gc.set_threshold(*raised))
    gc.set_threshold(700)  # Python's default, which the suite raises
    before = sum(generation["collections"] for generation in gc.get_stats())
    parse("- a *b*\n" * 2_000)
    assert sum(generation["collections"] for generation in gc.get_stats()) > before + 5


def test_a_small_table_cannot_ask_for_a_huge_one():
    with pytest.raises(Invalid, match="as many cells as its header"):
        parse("|a" * 200 + "\n" + "|-" * 200 + "\n" + "|b\n" * 110)


def test_text_is_read_from_what_people_edited_in_atlassian():
    assert storage_text('<p local-id="1">a&nbsp;&rsquo;<ac:emoticon /></p><p>b</p>') == "a\xa0’\nb"
    mention = {"type": "mention", "attrs": {"text": "@PM"}}
    assert adf_text({"type": "doc", "content": [{"type": "panel", "content": [mention]}]}) == "@PM"


def test_one_long_address_cannot_be_multiplied_without_end():
    with pytest.raises(Invalid, match="By line 3, the links' addresses"):
        parse(f"[a]: http://{'b' * 20_000}\n\n{'[a] ' * 200}")


def test_words_on_a_fences_opening_line_are_kept():
    assert adf_text(description("```Given a cart\nThen pay\n```")) == "Given a cart\nThen pay"
