import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import settings as fuzzing
from hypothesis import strategies as st

from whyledger.errors import Invalid
from whyledger.search import passages
from whyledger.sources import readers
from whyledger.sources.reading import TURN_CHARS

SAID = [("PM", "We ship on Friday: no later."), ("Tech Lead", "Only if p95 < 200 ms.")]
CAPTIONS = """WEBVTT - Planning
Kind: captions

NOTE exported
by the meeting tool

STYLE
::cue { color: red }

a1/7-0
00:00:01.000 --> 00:00:02.000 align:start
<v.loud PM>We ship on</v>

00:02.000 --> 00:03.000
<v PM><b>Friday</b>: no
later.</v>

3
01:00:04.000 --> 01:00:05.000
<v Tech Lead>Only if p95 &lt; 200 ms.
"""
FORMS = [
    CAPTIONS,
    "WEBVTT\n\n1\n00:01.000 --> 00:02.000\n{0}: {1}\n\n2\n00:03.000 --> 00:04.000\n{2}: {3}\n",
    "1\n00:00:01,000 --> 00:00:02,000\n{0}: {1}\n2\n00:00:03,000 --> 00:00:04,000\n{2}: {3}\n",
    "{0}: {1}\n{2}: {3}",
    "{0}:{1}\n{2} :\t{3}",
    "{0}:\n{1}\n\n{2}:\n{3}",
    "[00:01:02] {0}: {1}\n[00:01:09] {2}: {3}",
    "10:02 AM - {0}: {1}\n{2} (10:03): {3}",
    "- **{0}:** {1}\n- **{2}**: {3}",
    "{0}：{1}\n{2}：{3}",
    "[{0}] {1}\n[{2}] {3}",
    "{0}  0:01\n{1}\n\n{2}  0:05\n{3}",
    "{0} (00:01):\n{1}\n\n{2} (00:05):\n{3}",
    "0:00 - {0}\n  {1}\n\n0:09 - {2}\n  {3}",
    "[{0}] 10:01:02\n{1}\n\n[{2}] 10:01:09\n{3}",
    "10:01:39 From {0} to Everyone:\n\t{1}\n10:01:45 From  {2}  to  Everyone : {3}",
    "00:01:39\t{0}:\t{1}\n00:02:39\t{2}:\t{3}",
    "0:00:01.000,0:00:02.000\n[{0}] {1}\n\n0:00:03.000,0:00:04.000\n[{2}] {3}",
    'WEBVTT\n\n1 "{0}" (12)\n00:01.000 --> 00:02.000\n{1}\n\n'
    '2 "{2}" (5)\n00:03.000 --> 00:04.000\n{3}',
    "1\n00:00:01,000 --> 00:00:02,000\n({0})\n{1}\n\n2\n00:00:03,000 --> 00:00:04,000\n({2})\n{3}",
    "| Speaker | Text |\n|---|---|\n| {0} | {1} |\n| {2} | {3} |",
    "Start,Speaker,Text\n00:00:01,{0},{1}\n00:00:05,{2},{3}",
]
SAVINGS = {
    "as it is": lambda text: text,
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CR": lambda text: text.replace("\n", "\r"),
    "copied from a page": lambda text: text.replace(" ", "\xa0"),
    "padded": lambda text: "\n\n" + text.replace("\n", "  \n") + "\n\n",
}


def said(text, name="meeting.txt"):
    return [(turn.speaker, turn.text) for turn in readers.read(name, text).turns]


@pytest.mark.parametrize("saved", SAVINGS.values(), ids=SAVINGS)
def test_every_form_of_one_meeting_gives_the_same_turns(saved):
    for form in FORMS:
        assert said(saved(form if form is CAPTIONS else form.format(*SAID[0], *SAID[1]))) == SAID, (
            form
        )


def test_a_name_and_a_time_above_each_turn_is_a_speaker_but_an_agenda_has_none():
    meeting = "PM   0:03\nShip it?\n\nSpeaker 2  0:07\nNot by 10:30\n\nPM\t1:02:10\nThen Monday."
    assert said(meeting) == [
        ("PM", "Ship it?"),
        ("Speaker 2", "Not by 10:30"),
        ("PM", "Then Monday."),
    ]
    assert said("Demo  11:00\nThe new flow\n\nLunch  12:30\nUpstairs") == [
        (None, "Demo  11:00\nThe new flow"),
        (None, "Lunch  12:30\nUpstairs"),
    ]


def test_captions_are_timed_from_the_start_of_the_meeting():
    read = readers.read("planning.vtt", CAPTIONS, datetime(2026, 3, 4, 9, tzinfo=UTC))
    assert [str(turn.after) for turn in read.turns] == ["0:00:01", "1:00:04"]
    assert (read.format, read.title, read.day_only) == ("captions", "planning", False)


def test_a_title_is_kept_and_a_wrapped_line_stays_with_its_speaker():
    text = "Weekly sync\n\nPM: See https://example.com\nThe catch is this: cost.\nEngineer: Fine."
    assert said(text) == [
        (None, "Weekly sync"),
        ("PM", "See https://example.com\nThe catch is this: cost."),
        ("Engineer", "Fine."),
    ]


def test_notes_become_paragraphs_and_items_and_their_labels_are_not_speakers():
    text = (
        "# Sync\n\n## Money\n\n- Pricing: 10 a seat\n- Trial of\n  14 days\n\nDecision: go\n\n---\n"
    )
    assert said(text) == [
        (None, "Sync\nMoney\nPricing: 10 a seat"),
        (None, "Trial of\n14 days"),
        (None, "Decision: go"),
    ]


@pytest.mark.parametrize(
    ("name", "top", "day"),
    [
        ("sync-2026-03-04.txt", "", "2026-03-04"),
        ("sync.md", "# Sync, 4th March 2026\n", "2026-03-04"),
        ("sync-2020-01-01.md", "# Sync\n**Date:** Mar 4, 2026\n", "2026-03-04"),
        ("sync.md", "Date: 03/04/2026\n", None),
        ("sync-2026-13-45.md", "", None),
        ("sync.md", "# Decision 4, 2026\n", None),
        ("3 markets 2026.md", "", None),
        ("sync.md", "Date: 25/03/2026\n", "2026-03-25"),
        ("sync.md", "Date: 3/25/26\n", "2026-03-25"),
        ("sync 3 April 2026.md", "Date: 03/04/2026\n", "2026-04-03"),
        ("sync 2020-01-01.md", "Date: 03/04/2026\n", None),
        ("Sync-20260304_093012-Meeting Recording.txt", "", "2026-03-04"),
        ("2026-03-04 10.01.02 Sync/meeting_saved_closed_caption.txt", "", "2026-03-04"),
        ("sync.txt", "Sync\nWednesday, March 4, 2026, 9:30AM\n6m 41s\n", "2026-03-04"),
        ("sync.txt", "Sync\nMeeting created at: 4th Mar, 2026 - 10:00 AM\n", "2026-03-04"),
        ("sync.md", "---\ndate: 2026-03-04\n---\n", "2026-03-04"),
        ("sync.md", "| Date | 4 March 2026 |\n|---|---|\n| Room | Loft |\n\n", "2026-03-04"),
        ("sync.txt", "Sync\nNext meeting: 2026-04-01\nDue date: 2026-04-02\n", None),
        ("sync.txt", "Sync\nDate of next meeting: 2026-04-01\n", None),
        ("sync.md", "# Launch by 1 May 2026\n\n- 2026-04-01 beta\n\n", None),
    ],
)
def test_the_date_comes_from_the_top_or_the_name_and_is_never_guessed(name, top, day):
    held_at = readers.read(name, f"{top}PM: We ship on 2026-09-09").held_at
    assert (held_at and f"{held_at:%Y-%m-%d}") == day


def test_a_month_is_read_whole_or_cut_short():
    for number in range(1, 13):
        day = datetime(2026, number, 4, 12, tzinfo=UTC)
        for name in (f"{day:%d %B %Y}", f"{day:%b. %d, %Y}".upper()):
            assert readers.read(name, "Notes").held_at == day


def test_captions_that_would_outlast_the_calendar_are_refused():
    with pytest.raises(Invalid, match="2200"):
        readers.read("late.vtt", CAPTIONS, datetime(2200, 12, 31, 23, tzinfo=UTC))


def test_notes_about_webvtt_are_not_captions():
    notes = ["WebVTT export is broken", "Fix it by Friday"]
    assert said("\n\n".join(notes)) == [(None, each) for each in notes]


@pytest.mark.parametrize("text", ["https://example.com/?a=1&copy=2", "&#" + "9" * 5000], ids=len)
def test_what_only_starts_like_an_entity_stays_as_it_is(text):
    assert "".join(each for _, each in said(f"00:01.000 --> 00:02.000\n{text}")) == text


def test_a_label_with_nothing_under_it_is_kept_as_text():
    assert said("Checkout Sync:\n\nPM:\n\nHello\nRisks:") == [
        (None, "Checkout Sync:"),
        ("PM", "Hello"),
        (None, "Risks:"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n\n", "no text"),
        ("WEBVTT\n", "no text"),
        ("P\x00M\x00", "not a text file"),
        ("WEBVTT\n\n00:01 --> soon\nPM: Hello", "Line 3"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        said(text)


@pytest.mark.parametrize("unit", ["a", "a ", "<", "<v ", "PM: ", "1:", "#", "- ", "* ", " ", "字"])
def test_a_very_long_line_is_split_into_turns_of_bounded_size(unit):
    for top in ("", "WEBVTT\n\n00:01.000 --> 00:02.000\n"):
        turns = said(f"{top}x {unit * 50_000} y")
        assert max(len(text) for _, text in turns) <= TURN_CHARS


SIGNS = ["\n", "\n\n", "\r\n", " ", ":", ": ", "# ", "- ", "**", "```", "-->", "<v ", ">", "&amp;"]
WORDS = ["WEBVTT", "NOTE", "00:01.000 --> 00:02.000\n", "PM: ", "Date: ", "2026-03-04", "&#0;"]
PIECES = st.sampled_from(SIGNS + WORDS)


@fuzzing(max_examples=150)
@given(st.text(max_size=300), st.lists(PIECES | st.text(max_size=8), max_size=30).map("".join))
def test_any_text_is_read_or_refused(name, text):
    try:
        turns = readers.read(name, text).turns
    except Invalid:
        return
    assert turns
    assert all(0 < len(turn.text) <= TURN_CHARS for turn in turns)


LEADS = st.sampled_from(["", "", "\n", "PM: ", "# ", "- ", "1. ", "**Tech Lead:** ", "Note: "])


@given(st.lists(st.tuples(LEADS, st.integers(1, 600)), min_size=1, max_size=8), st.booleans())
def test_no_word_is_lost_repeated_or_moved(lines, as_captions):
    numbers = iter(range(10**6))
    cue = "\n00:01.000 --> 00:02.000\n" if as_captions else ""
    text = "".join(
        f"{cue}{lead}{' '.join(f'w{next(numbers)}' for _ in range(count))}\n"
        for lead, count in lines
    )
    words = re.findall(r"w\d+", text)
    assert re.findall(r"w\d+", " ".join(turn for _, turn in said(text))) == words
    pieces = passages.split(text + "end")
    assert set(re.findall(r"w\d+", " ".join(piece.titled for piece in pieces))) == set(words)


def test_the_fields_on_top_of_a_document_are_not_speakers():
    text = "# Alerts\n\nStatus: Draft\nAuthor: PM\nVersion: 1\n\n## Goals\n\n- Faster\n"
    found = readers.read("alerts.md", text)
    assert (found.format, found.speakers) == ("notes", [])
