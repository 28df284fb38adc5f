import pytest

from whyledger.sources import readers


def said(text, name="meeting.txt"):
    return [(turn.speaker, turn.text) for turn in readers.read(name, text).turns]


def cues(*texts):
    timed = (f"00:{n:02}.000 --> 00:{n:02}.900\n{text}\n" for n, text in enumerate(texts))
    return "WEBVTT\n\n" + "\n".join(timed)


@pytest.mark.parametrize(
    "line",
    [
        "Note: The room is small.",
        "Key Decision 2: We wait.",
        "Next steps: Call the bank.",
        "Snag: the form is long.",
        "Onboarding: Too long.",
        "Dashboard: https://example.com/d",
        "The team agreed to drop the form.",
        "Ana left at this point.",
        "[pause]",
    ],
)
def test_what_the_writer_of_minutes_adds_is_nobodys(line):
    assert said(f"Ana: Hello.\n\nRaj: Hi.\n\n{line}\n\nAna: Well.\n\nMore.\n\nTom: Yes.") == [
        ("Ana", "Hello."),
        ("Raj", "Hi."),
        (None, line),
        ("Ana", "Well."),
        ("Ana", "More."),
        ("Tom", "Yes."),
    ]


def test_those_present_speak_under_a_numbered_item():
    text = "PRESENT: Cllr Ng, Dev Shah - DSH\n\n1. BUDGET\nCllr Ng: We are over.\nDSH: Just."
    assert said(text)[2:] == [("Cllr Ng", "We are over."), ("Dev Shah", "Just.")]


def test_a_short_answer_after_a_name_in_brackets_is_no_link():
    assert said("[Ana]: Ready?\n\n[Raj]: Yes.", "a.md") == [("Ana", "Ready?"), ("Raj", "Yes.")]


def test_a_role_speaks_in_sentences_and_is_otherwise_a_field():
    text = "Facilitator: Ana\n\nFacilitator: Why?\nConference Room: Cost.\nFacilitator: I see."
    assert [speaker for speaker, _ in said(text)] == [
        None,
        "Facilitator",
        "Conference Room",
        "Facilitator",
    ]


def test_a_label_that_may_be_a_speaker_is_left_out_with_a_warning():
    text = "Ana Lopez: A.\nRaj Patel: B.\nAna Lopez: C.\nRaj Patel: D.\nSnag: E."
    reading = readers.read("sync 2026-03-04.txt", text)
    assert reading.speakers == ["Ana Lopez", "Raj Patel"]
    assert ["“Snag”" in warning for warning in reading.warnings] == [True]


def test_attendees_give_initials_their_names_and_a_task_is_not_speech():
    text = (
        "# Standup\n\nPresent: Ana Lopez, Raj Patel (Eng), Tom Hale (TJH), Rui Pires\n\n"
        "## Updates\n\n"
        "- AL: copy is done\n  - needs review\n- TJH: blocked\n- RP: away\n- a worry about time\n\n"
        "## Action items\n\n- AL: send the deck\n"
    )
    assert [turn for turn in said(text, "standup.md") if turn[0]] == [
        ("Ana Lopez", "copy is done"),
        ("Ana Lopez", "needs review"),
        ("Tom Hale", "blocked"),
        ("RP", "away"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Ideas\n\nSeats: ten a month\nSearch: fine\n\nTalk to legal.",
        "# Checkout\n\n## Pay\n\nShopper: Has a cart\nFR1: Pay\n\n## Refund\n\nShopper: The same\n",
        "# Glossary\n\nBerth: A place to moor.\n\nDraught: Depth of a hull.\n",
        "# API\n\n## Calls\n\nGET: lists all\nPOST: adds one\nGET: shows one\n",
        "Q: Why?\nA: Cost.\nQ: When?\nA: May.",
    ],
)
def test_a_documents_own_labels_are_no_speakers(text):
    assert readers.read("file.md", text).speakers == []


def test_under_a_name_and_a_time_every_line_is_speech_but_the_tools_own():
    text = (
        "Ana Lopez\n00:01\nRisk: money.\n\nTom: said so too.\n\nUnknown Speaker\n00:05\nHm.\n\n"
        "Ana Lopez\n00:09\n10:30 works\n\nAna Lopez stopped transcription"
    )
    assert said(text) == [
        ("Ana Lopez", "Risk: money."),
        ("Ana Lopez", "Tom: said so too."),
        (None, "Hm."),
        ("Ana Lopez", "10:30 works"),
        (None, "Ana Lopez stopped transcription"),
    ]


@pytest.mark.parametrize("form", ["**{}**\n{}\n\n", "{}\t{}\n", "{}\n00:01\n{}\n"])
def test_a_name_with_no_colon_is_a_speaker_where_names_take_turns(form):
    talk = [("Ana Lopez", "It is lost."), ("Raj", "Make it blue."), ("Ana Lopez", "Fine.")]
    assert said("".join(form.format(*turn) for turn in talk)) == talk


def test_turns_that_were_pasted_as_one_line_are_parted():
    assert said("Me: How? Them: Badly. Note: twice. Me: Thanks.") == [
        ("Me", "How?"),
        ("Them", "Badly. Note: twice."),
        ("Me", "Thanks."),
    ]


def test_a_zoom_chat_keeps_no_direct_message_reaction_or_quoted_words():
    reading = readers.read(
        "meeting_saved_chat.txt",
        "10:01:39 From Ana to Everyone:\n\tShip Friday?\n"
        "10:01:45 From Raj to Ana(Direct Message):\n\tsecret\n"
        '10:01:47 From Raj to Everyone:\n\tReplying to "Ship Fri..."\n\t\n\tNote: with a flag\n'
        '10:02:00 From Ana to Everyone:\n\tReacted to "Note: with" with 👍\n',
    )
    assert [(turn.speaker, turn.text, turn.after.seconds) for turn in reading.turns] == [
        ("Ana", "Ship Friday?", 0),
        ("Raj", "Note: with a flag", 8),
    ]
    assert "secret" not in reading.markdown
    assert "1 direct message" in reading.warnings[0]


def test_a_cue_with_no_name_is_nobodys_where_the_tool_names_each():
    named = ["Ana: One.", "raj patel: Two.", "Who is this?", "Ana: 3.", "Ana: 4.", "Ana: 5."]
    assert said(cues(*named))[1:3] == [("raj patel", "Two."), (None, "Who is this?")]
    assert said(cues("Ana: Hi.", "+44 7700 900123: Hello?"))[1] == ("+44 7700 900123", "Hello?")
    assert said(cues("Ana: We wait", "for May.", ">> Why?", "Ana: Cost.")) == [
        ("Ana", "We wait for May."),
        (None, "Why?"),
        ("Ana", "Cost."),
    ]


def test_older_teams_files_give_the_name_a_line_of_its_own():
    text = "0:0:5.1 --> 0:0:8.2\nLopez, Ana\nHi.\n0:0:8.5 --> 0:0:9.3\nRaj Patel\nBudget: high."
    assert said(text) == [("Lopez, Ana", "Hi."), ("Raj Patel", "Budget: high.")]


def test_rolling_captions_say_each_word_once_and_a_real_repeat_stays():
    assert said(cues("we ship", "we ship\non Friday", "on Friday", "on Friday\nat noon")) == [
        (None, "we ship on Friday at noon")
    ]
    assert said(cues("we", "we ship", "we ship it", "today")) == [(None, "we ship it today")]
    assert said(cues("No.", "No.", "Never.")) == [(None, "No. No. Never.")]


@pytest.mark.parametrize(
    "form", ["{1} - {2}", "{1} — {2}", "00:0{0} {1} - {2}", "{1} (0:0{0}) - {2}"]
)
def test_a_dash_parts_a_speaker_from_the_words(form):
    talk = [("Ana", "We open at six."), ("Bo Li", "Good - and close?"), ("Ana", "At nine.")]
    text = "\n".join(form.format(n, *each) for n, each in enumerate(talk))
    assert said(f"Hours\n\n{text}") == [(None, "Hours"), *talk]


@pytest.mark.parametrize(
    "text",
    [
        "Depot - Where vans load.\nSlot - Two hours.\nRound - One trip.",
        "Ana - call the bank\nBo - book the room\nAna - send the form",
        "Present: Ana, Bo\n\nDECISION - Freeze travel (Owner: Bo)",
        "Present: Ana, Bo\n\nDECISION - Travel: none until May.",
    ],
)
def test_terms_tasks_and_decisions_with_a_dash_are_nobodys(text):
    assert {speaker for speaker, _ in said(text)} == {None}
