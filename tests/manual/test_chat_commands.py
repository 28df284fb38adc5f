"""The chat's commands are those that the manual lists, and work as it writes them."""

import re

from tests.support.chat import Chat, services_for
from tests.support.manual import ROOT
from whyledger.agents.orchestrator.commands.table import COMMANDS
from whyledger.cli.chat.conversation import ENDINGS
from whyledger.cli.chat.reviews import Reviewer
from whyledger.settings import Settings

EVERYWHERE, IN_A_TERMINAL = (
    re.findall(r"`(/[^`]+)`", " ".join(re.findall(r"^\| `/.*?` \|", part, re.MULTILINE)))
    for part in (ROOT / "docs/chat.md").read_text().split("## In a terminal")
)
FILLED = {
    r"prd\|spec\|stories\|epic\|log": "prd",
    r"\|": "|",
    "[SINCE]": "SINCE",
    "SINCE": "2 weeks",
    "DAY": "2 weeks",
    "SCOPE": "timeline",
    " -TAG": " -old",
}


def test_the_manual_lists_every_command():
    assert {each.split()[0][1:] for each in EVERYWHERE} == set(COMMANDS)
    in_a_terminal = {*Reviewer(None, "Alerts").commands, *ENDINGS} - {"/exit"}
    assert {each.split()[0] for each in IN_A_TERMINAL} == in_a_terminal


def test_each_command_is_carried_out_as_it_is_written(db):
    """Research needs its agent, so tests/cli runs it."""
    chat = Chat(services_for(db, Settings()))

    def ref(text):
        return re.search(r"[DQ]-\d+", chat.say(text).reply)[0]

    refs = {"D-3": ref("/decide Bill yearly"), "D-4": ref("/decide Open in Lyon")}
    refs["Q-2"] = ref("/question Which cities?")
    for number, usage in enumerate(each for each in EVERYWHERE if each != "/research X"):
        if "D-7" in usage and not usage.startswith("/restore"):  # it follows /undo
            refs["D-7"] = ref(f"/decide Ship batch {number}")
        typed = re.sub(r"[DQ]-\d", lambda found: refs[found[0]], usage)
        for placeholder, value in (FILLED | {" X": f" Pack crate {number}"}).items():
            typed = typed.replace(placeholder, value)
        turn = chat.say(typed)
        assert turn.status == "done", typed
        assert not chat.events("reply")[-1].refused, (typed, turn.reply)
