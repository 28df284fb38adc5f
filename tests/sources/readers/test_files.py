from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from tests.support.office import docx, paragraph, pdf, run, zipped
from whyledger import limits
from whyledger.errors import Invalid, TooLarge
from whyledger.sources import readers

PAGE = [(11, 200, "Refunds take nine days, and shoppers write to us about it.")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("words", ["it’s fine", "€18 – mañana, Größe, naïve…"])
def test_text_is_read_however_it_was_saved(encoding, words):
    (turn,) = readers.read("a.txt", f"Zoë: {words}".encode(encoding)).turns
    assert (turn.speaker, turn.text) == ("Zoë", words)


def test_only_zooms_name_gives_an_hour_and_a_doubtful_date_is_named():
    zoom = readers.read("GMT20260304-231500_Recording.transcript.vtt", "Ana: Hi")
    assert (zoom.held_at, zoom.day_only) == (datetime(2026, 3, 4, 23, 15, tzinfo=UTC), False)
    assert readers.read("a 2026-03-04.txt", "Ana: Hi").day_only
    assert "4 March or 3 April" in readers.read("a.txt", "Date: 03/04/2026\nAna: Hi").warnings[0]


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("calls/Baker.en.vtt", "Hi", "Baker"),
        ("in/2026-03-04 Sync/meeting_saved_closed_caption.txt", "Hi", "2026-03-04 Sync"),
        ("Q3/Q4 plan", "Hi", "Q3/Q4 plan"),
        ("Photo review.md", "# 📝 Notes\n\nHi", "Photo review"),
        ("a.md", "# Refunds\n\nHi", "Refunds"),
    ],
)
def test_the_title_is_the_files_own_or_else_from_its_name(name, text, title):
    assert readers.read(name, text).title == title


def test_markdown_is_kept_as_it_is_and_its_turns_hold_nothing_private_or_struck():
    text = "---\nowner: secret\n---\r\n# Fees\r\n\r\nA seat is ~~nine~~ **ten**.<!-- secret -->\r\n"
    reading = readers.read("fees.md", text)
    assert reading.markdown == text
    assert [turn.text.split() for turn in reading.turns] == [["Fees", "A", "seat", "is", "ten."]]


def test_a_superseded_record_is_history_and_has_its_own_date():
    text = "# 4. Use cards\n\nDate: 2025-06-02\n\n## Status\n\n{}\n\n## Decision\n\nWe use cards.\n"
    old, new = (readers.read("0004-cards.md", text.format(s)) for s in ("Superseded", "Accepted"))
    assert (old.kind, old.in_force, new.in_force) == ("decision_record", False, True)
    assert f"{old.held_at:%F}" == "2025-06-02"


def test_a_docx_keeps_its_structure_and_its_words_stay_words():
    def cell(*texts, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{''.join(map(paragraph, texts))}</w:tc>"

    rows = [
        cell("Area") + cell("Need"),
        cell("Pay", properties='<w:vMerge w:val="restart"/>') + cell("a|b", "c"),
        cell(properties="<w:vMerge/>") + cell("d"),
    ]
    file = docx(
        paragraph("Refunds", style="Title"),
        paragraph("Goals 2", style="toc1"),
        paragraph("Goals", style="Heading1"),
        paragraph("# 2*3 &lt;!-- x", '<w:r><w:footnoteReference w:id="1"/></w:r>'),
        f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>",
        footnotes=f'<w:footnote w:id="1">{paragraph("Counted twice.")}</w:footnote>',
    )
    reading = readers.read("old.docx", file)
    assert (reading.title, reading.kind) == ("Refunds", "document")
    assert reading.markdown.startswith("# Refunds\n\n## Goals\n")
    assert [turn.text for turn in reading.turns] == [
        "Refunds\nGoals\n# 2*3 <!-- x",
        "Area: Pay | Need: a|b; c",
        "Area: Pay | Need: d",
        "Counted twice.",
    ]


def test_comments_deletions_and_hidden_text_of_a_docx_are_never_read():
    file = docx(
        paragraph(
            "We ship",
            run("secret", "<w:vanish/>"),
            run("secret", '<w:rStyle w:val="Aside"/>'),
            "<w:del><w:r><w:delText>secret</w:delText></w:r></w:del>",
            f"<w:moveFrom>{run('secret')}</w:moveFrom>",
            f"<w:ins>{run(' in May')}</w:ins>",
            '<w:r><w:commentReference w:id="0"/></w:r>',
        ),
        paragraph("secret", run("Shown.", '<w:vanish w:val="0"/>'), style="Hidden"),
        styles='<w:style w:type="paragraph" w:styleId="Hidden"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:type="character" w:styleId="Aside"><w:basedOn w:val="Hidden"/></w:style>',
        comments=f'<w:comment w:id="0">{paragraph("secret")}</w:comment>',
    )
    reading = readers.read("a.docx", file)
    assert reading.markdown == "We ship in May\n\nShown.\n"
    assert "comments, tracked deletions, hidden text" in reading.warnings[0]


def test_a_pdf_has_paragraphs_across_lines_and_pages_and_no_running_heads():
    first = [
        (20, 100, "Refunds PRD"),
        (14, 140, "Problem"),
        (11, 160, "Shoppers wait nine days for their money and write to"),
        (11, 174, "Support about it, which breaks a well-known require-"),
        (11, 188, "ment of the card schemes."),
        (11, 220, "• Pay out when the parcel is scanned at any of the"),
    ]
    second = [(11, 100, "drop-off points"), (11, 114, "• Show the status")]
    pages = [
        [(9, 30, "Shop, confidential"), *lines, (9, 770, f"Page {number} of 3")]
        for number, lines in enumerate([first, second], 1)
    ]
    reading = readers.read("a.pdf", pdf([*pages, None]))
    assert reading.markdown.strip().split("\n\n") == [
        "# Refunds PRD",
        "## Problem",
        "Shoppers wait nine days for their money and write to Support about it, which breaks a "
        "well-known requirement of the card schemes.",
        "- Pay out when the parcel is scanned at any of the drop-off points",
        "- Show the status",
    ]
    assert "Page(s) 3 are scanned" in reading.warnings[0]


def test_pdfs_can_be_read_from_many_threads():
    files = [pdf([[(11, 200, f"File {n} page {page}.")] for page in range(10)]) for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        readings = list(pool.map(lambda file: readers.read("a.pdf", file), files))
    assert [each.markdown.count(f"File {n} ") for n, each in enumerate(readings)] == [10] * 16


OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
REFUSED = [
    ("a.pdf", pdf([None, None]), "scanned"),
    ("a.pdf", pdf([PAGE], encrypted=True), "encrypted"),
    ("a.pdf", pdf([PAGE])[:60], "damaged"),
    ("a.pdf", b"<html>Please sign in</html>", "damaged"),
    ("a.docx", docx(paragraph("Hi"))[:-40], "damaged"),
    ("a.docx", docx("<w:p>"), "damaged"),
    ("a.xlsx", zipped({"[Content_Types].xml": "", "xl/workbook.xml": "<"}), "damaged"),
    ("a.docx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    ("a.doc", OLD_OFFICE, "old Office formats"),
    ("a.zip", zipped({"a.txt": "Hi"}), "archive"),
    ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a text"),
    ("a.csv", b'Title,Points\n"Pay,3\nRefund,2\n', "never closes"),
    ("a.docx", docx(), "no text"),
    ("a.txt", b"", "no text"),
]


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED, ids=[each[2] for each in REFUSED])
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(Invalid, match=cause):
        readers.read(name, content)


def test_a_file_past_a_limit_is_refused_and_one_at_it_is_read(monkeypatch):
    monkeypatch.setattr(limits, "SOURCE_TURNS", 4)
    assert len(readers.read("a.txt", "Ana: Yes\nRaj: No\n" * 2).turns) == 4
    for name, content in {
        "a.txt": "Ana: Yes\n" * 5,
        "a.csv": "Title,Points\n" + "".join(f"Pay {n},3\n" for n in range(5)),
        "a.docx": docx(paragraph("Hi") * 5),
    }.items():
        with pytest.raises(TooLarge, match="more than 4 turns"):
            readers.read(name, content)
    with pytest.raises(TooLarge, match="200,000 lines"):
        readers.read("a.txt", "Ana: Yes\n" * 200_001)
    with pytest.raises(TooLarge, match="25 MB"):
        readers.read("a.txt", bytes(limits.FILE_BYTES + 1))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**20)
    with pytest.raises(TooLarge, match="1 MB unpacked"):
        readers.read("a.docx", docx(" " * 2**20))


@pytest.mark.parametrize(
    "entry", ["## {}\n\nDecision: Wait.\n\n", "## Price\nDate: {}\nDecision: Wait.\n\n"]
)
def test_a_log_does_not_take_the_day_of_its_first_entry(entry):
    entries = entry.format("2026-03-11") + entry.format("2026-03-04")
    assert readers.read("log.md", f"# Log\n\n{entries}").held_at is None
    assert readers.read("log.md", f"# Log\n\nDate: 2026-04-02\n\n{entries}").held_at.day == 2
