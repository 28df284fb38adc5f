"""Score a draft and its revision. The list of decisions that code adds does not count."""

from collections import Counter

from whyledger.agents.children.writers.claims import UNSUPPORTED_FIGURE, states_figure
from whyledger.documents.prose import cited
from whyledger.documents.sections import Document
from whyledger.evaluation.scores import Scores
from whyledger.evaluation.scripts import Revision, Script, holds
from whyledger.ledger.decisions import Decision


def score_draft(content: str, script: Script, in_force: list[Decision], scores: Scores) -> None:
    _score_decisions(content, script, in_force, scores)
    for line in _lines(content):
        if (unsupported := UNSUPPORTED_FIGURE.search(line)) or states_figure(line):
            scores.check("Figures with a source", not unsupported, line)


def score_revision(before: str, after: str, asked: Revision, scores: Scores) -> None:
    """Every line that the request is not about must stay, and no other may be added."""
    scores.check("Revisions made", any(holds(asked.adds, x) for x in _lines(after)), asked.ask)

    def others(content: str) -> Counter[str]:
        return Counter(x for x in _lines(content) if not holds(f"{asked.about}|{asked.adds}", x))

    old, new = others(before), others(after)
    for line in (old & new).elements():
        scores.check("Other lines left alone", True, line)
    lost, added = list((old - new).elements()), list((new - old).elements())
    for line in lost:
        scores.check("Other lines left alone", False, f"Changed or removed: {line}")
    for line in added[len(lost) :]:  # a reworded line is one change
        scores.check("Other lines left alone", False, f"Added: {line}")


def _score_decisions(
    content: str, script: Script, in_force: list[Decision], scores: Scores
) -> None:
    bodies, lines = _bodies(content), _lines(content)
    outdated, scripted = {line.replaces for line in script.turns}, set()
    for line in script.turns:
        if not line.decides or line.decides in outdated:
            continue
        refs = {each.ref for each in in_force if holds(line.decides, each.summary)}
        scripted |= refs
        present = any(holds(line.decides, body) and refs & cited(body) for body in bodies)
        scores.check("Decisions in the draft", present, line.say)
        if line.replaces:
            old = any(holds(line.replaces, x) and not holds(line.decides, x) for x in lines)
            about = f"In the draft: {line.say}"
            scores.check("Changed decision honoured", present and not old, about)
    for each in in_force:
        if each.ref not in scripted:
            present = any(each.ref in cited(body) for body in bodies)
            scores.check("Decisions in the draft", present, f"{each.ref} {each.summary}")


def _bodies(content: str) -> list[str]:
    return [section.body for section in Document.read(content, backlog=False).sections]


def _lines(content: str) -> list[str]:
    return [line for line in "".join(_bodies(content)).splitlines() if line.strip()]
