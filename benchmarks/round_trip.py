"""What share of texts come back from publish and pull with no spurious change?

Each is rendered, saved by the sandbox's Confluence, opened and saved in its editor, and pulled:
once untouched, and once for each of three edits by a colleague. Each backlog is also sent as
issues, all of which a colleague edits, and pulled.
"""

import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from whyledger.atlassian import markers
from whyledger.documents.alignment import hunks
from whyledger.documents.backlog.issue_edits import Fields, edited
from whyledger.documents.backlog.issue_text import Kind, description
from whyledger.documents.backlog.spans import spans
from whyledger.documents.markdown.parse import title_of
from whyledger.documents.markdown.storage_reader import read_page
from whyledger.documents.merge import merge
from whyledger.documents.outline import outline
from whyledger.documents.remote_edits import applied
from whyledger.errors import Invalid
from whyledger.local.sandbox import saving, storage
from whyledger.publishing.change_notes import lines_of, paragraph
from whyledger.publishing.items import Item, render
from whyledger.publishing.page_bodies import PageText, without_footer

ADDED = "A colleague added this."
STAMP = markers.stamp("whyledger-" + "0" * 16, "0" * 16)


def as_text(text: str, title: str) -> PageText:
    kind = ("prd", "confluence")
    item = render(*kind, title, text, outline(*kind, title, text, None)).items[0]
    return PageText(item, title, text, {}, None)


def comes_back(text: str, edit: Callable[[str], str], most_lines: int) -> bool:
    """The pull changes no other line of the text, and publishing that changes none of the page."""
    title = title_of(text) or "Untitled"
    body = as_text(text, title).copy(None).body
    page = saving.as_edited(edit(saving.saved(markers.with_footer(body, STAMP))))
    storage.parse(page)
    page = without_footer(page)
    pulled = merge(text, text, applied(text, read_page(body)[0], read_page(page)[0])).text
    changed = sum(len(hunk.old) for hunk in hunks(text.splitlines(), pulled.splitlines()))
    is_kept = pulled == text if edit is str else changed <= most_lines
    return is_kept and as_text(pulled, title).copy(page).body == page


def with_a_word_changed(page: str) -> str:
    runs = saving.texts(page)
    plain = [at for at, run in enumerate(runs[:-1]) if re.search(r"(?:^| )[a-z]{3,}(?: |$)", run)]
    for at in plain[len(plain) // 2 :][:1]:
        runs[at] = re.sub(r"(?<![^ ])[a-z]{3,}(?![^ ])", "zebra", runs[at], count=1)
    return saving.with_texts(page, runs)


def issues_of(text: str) -> list[Item]:
    """None if it is no backlog, or cannot be published as one."""
    kind = ("user_stories", "jira")
    try:
        return render(*kind, "Backlog", text, outline(*kind, "Backlog", text, None)).items
    except Invalid:
        return []


def comes_back_from_jira(text: str, added: str) -> bool:
    """With `added` below each description, the next publish would send nothing else."""
    items, changes = issues_of(text), dict[int, tuple[Fields, Fields]]()
    for at, (item, found) in enumerate(zip(items, spans(text), strict=True)):
        sent = item.body if isinstance(item.body, dict) else {}
        blocks = [*sent.get("content", []), *([paragraph(added)] if added else [])]
        saved = [x | {"attrs": x.get("attrs", {}) | {"localId": "1"}} for x in blocks]
        kind: Kind = "epic" if item.kind == "epic" else "story"
        level = found.spans[0].level + 1 if found.spans and found.spans[0].level else 7
        old, new = (
            Fields(item.title, description(kind, body, level, sent).markdown, item.points)
            for body in (sent, sent | {"content": saved})
        )
        changes |= {at: (old, new)} if old != new else {}
    pulled, left_out = edited(text, changes)
    if not added:
        return pulled == text

    def said(item: Item) -> tuple[object, ...]:
        words = " ".join(lines_of(item.body)) if isinstance(item.body, dict) else ""
        return item.title, item.points, item.epic, words.replace(added, "", 1).split()

    is_same = list(map(said, issues_of(pulled))) == list(map(said, items))
    return is_same and pulled.count(added) == len(changes) - len(left_out)


JIRA_CHECKS: dict[str, Callable[[str], bool]] = {
    "untouched": lambda text: comes_back_from_jira(text, ""),
    "a paragraph in each issue": lambda text: comes_back_from_jira(text, ADDED),
}
CHECKS: dict[str, Callable[[str], bool]] = {
    "untouched": lambda text: comes_back(text, str, 0),
    "a word changed": lambda text: comes_back(text, with_a_word_changed, 1),
    "a paragraph on top": lambda text: comes_back(text, lambda page: f"<p>{ADDED}</p>{page}", 0),
    "a paragraph at the end": lambda text: comes_back(
        text, lambda page: f"{page}<p>{ADDED}</p>", 0
    ),
}


def corpora(folder: Path) -> dict[str, dict[str, str]]:
    def load(name: str) -> Any:
        return json.loads((folder / f"{name}.json").read_text("utf-8"))

    specs = ("commonmark-examples", "gfm-extension-examples")
    cases = [*load("markdown-cases"), *load("story-documents")]
    files = sorted((folder / "brought").glob("*.md"))
    return {
        "spec examples": {
            f"{name} {each['example']}": each["markdown"]
            for name in specs
            for each in load(name)["examples"]
        },
        "sample documents": {each["id"]: each["markdown"] for each in cases}
        | {path.name: path.read_bytes().decode() for path in files},
    }


def main() -> int:
    if not (folder := os.environ.get("WHYLEDGER_TEST_DATA")):
        print("Skipped: set WHYLEDGER_TEST_DATA to the folder of outside test sets.")
        return 0
    missed = False
    sets = corpora(Path(folder))
    sets["backlogs in Jira"] = {
        key: x for key, x in sets["sample documents"].items() if issues_of(x)
    }
    for corpus, texts in sets.items():
        for name, check in (JIRA_CHECKS if "Jira" in corpus else CHECKS).items():
            failed = [key for key, text in texts.items() if not check(text)]
            passed = len(texts) - len(failed)
            print(f"{corpus}, {name}: {passed} of {len(texts)} ({passed / len(texts):.1%})")
            print(*(f"    {key}\n" for key in failed[:10]), sep="", end="")
            missed |= bool(failed) and name == "untouched" and corpus != "spec examples"
    return missed


if __name__ == "__main__":
    sys.exit(main())
