"""A reply stands alone, and its form for the page says nothing twice and changes no word."""

import pytest
from markdown_it import MarkdownIt

from tests.support.memory import tables_holding
from whyledger.agents.orchestrator.replies import quoting, saying
from whyledger.memory.system import MemorySystem


def on_page(chat):
    return chat.events("reply")[-1].on_page


def test_the_page_is_spared_what_a_new_decisions_card_says_and_offers(chat):
    chat.say("/decide No email in v1")
    turn = chat.say("/change D-1 Email ships in v1")
    assert "Email ships in v1" in turn.reply
    assert [each.label for each in turn.options] == ["Undo D-2"]
    assert (on_page(chat).text, on_page(chat).options) == ("", [])

    chat.say("/decide Email ships in v1 for members")
    assert on_page(chat).text == "Does D-3 replace this one?\n\n- **D-2**: Email ships in v1"
    assert on_page(chat).options == [0, 1]
    chat.say("/retract D-3 because it is late")
    assert on_page(chat) is None


def test_what_the_pages_buttons_lead_to_names_no_command(chat):
    for text in ("Perhaps SMS", "word " * 1000, "/why SMS"):
        assert "`/" in chat.say(text).reply
        assert "`" not in on_page(chat).text
    assert "because" in chat.pick(chat.say("/choose SMS | Push"), "SMS").reply
    assert "`" not in on_page(chat).text


@pytest.mark.parametrize(
    "words",
    ["5*3*2 __init__", "`a` [b](c) <d@e.example> &amp; \\. ~~f~~", "{} one\n\n# two\n- three"],
)
def test_words_are_quoted_as_typed_and_are_no_markup_to_the_page(words):
    reply = quoting("Why: {}", words)
    assert reply.text == f"Why: {words}"
    _, inline, _ = MarkdownIt("js-default").parse(reply.said.on_page())
    assert [(each.type, each.content) for each in inline.children] == [("text", reply.text)]


def test_forgetting_leaves_no_word_in_either_form_of_a_reply(chat):
    chat.say("The *pilot* buyer is in Lisbon")
    chat.say("/recall pilot buyer")
    assert "Lisbon" in on_page(chat).text
    memory = MemorySystem(chat.services.memory, chat.user_id, chat.project_id)
    (said,) = [x for x in memory.search("pilot buyer", ["L1"]).items if x.text.startswith("The")]
    memory.forget(said.id)
    assert tables_holding(chat.db, "Lisbon") == []


def test_without_bold_a_reply_keeps_the_asterisks_that_the_pm_typed():
    reply = quoting("Retracted **{}**: {}", "D-2", "2**8, as **D-1** says") + saying("Done.")
    assert str(reply.said.without_bold()) == "Retracted D-2: 2**8, as **D-1** says\n\nDone."
