"""What share of texts come back from publish and pull with no spurious change?

Each is rendered, saved by the sandbox's Confluence, opened and saved in its editor, and pulled:
once untouched, and once for each of three edits by a colleague.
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
from whyledger.documents.markdown.parse import title_of
from whyledger.documents.markdown.storage_reader import read_page
from whyledger.documents.markdown.storage_update import as_published, updated
from whyledger.documents.merge import merge
from whyledger.documents.outline import outline
from whyledger.documents.remote_edits import applied
from whyledger.local.sandbox import saving, storage
from whyledger.publishing.items import render
from whyledger.publishing.page_bodies import without_footer

ADDED = "A colleague added this."
STAMP = markers.stamp("whyledger-" + "0" * 16, "0" * 16)


def sent(text: str) -> str:
    kind, title = ("prd", "confluence"), title_of(text) or "Untitled"
    return str(render(*kind, title, text, outline(*kind, title, text, None)).items[0].body)


def pulled(text: str, edit: Callable[[str], str]) -> tuple[str, str]:
    """The text after the pull, and the page that it was pulled from."""
    body = sent(text)
    page = saving.as_edited(edit(saving.saved(markers.with_footer(body, STAMP))))
    storage.parse(page)
    page = without_footer(page)
    return merge(text, text, applied(text, read_page(body)[0], read_page(page)[0])).text, page


def is_untouched(text: str) -> bool:
    """The pull changes no byte of the text, and publishing again none of the page."""
    after, page = pulled(text, str)
    return after == text and updated(page, sent(text)) == page


def takes(text: str, edit: Callable[[str], str], most_lines: int) -> bool:
    """The text then says what the page says, and no other line of it has changed."""
    after, page = pulled(text, edit)
    changed = sum(len(hunk.old) for hunk in hunks(text.splitlines(), after.splitlines()))
    said, wanted = read_page(sent(after))[0], read_page(page)[0]
    return changed <= most_lines and as_published(said) == as_published(wanted)


def with_a_word_changed(page: str) -> str:
    runs = saving.texts(page)
    plain = [at for at, run in enumerate(runs[:-1]) if re.search(r"(?:^| )[a-z]{3,}(?: |$)", run)]
    for at in plain[len(plain) // 2 :][:1]:
        runs[at] = re.sub(r"(?<![^ ])[a-z]{3,}(?![^ ])", "zebra", runs[at], count=1)
    return saving.with_texts(page, runs)


CHECKS: dict[str, Callable[[str], bool]] = {
    "untouched": is_untouched,
    "a word changed": lambda text: takes(text, with_a_word_changed, 1),
    "a paragraph on top": lambda text: takes(text, lambda page: f"<p>{ADDED}</p>{page}", 0),
    "a paragraph at the end": lambda text: takes(text, lambda page: f"{page}<p>{ADDED}</p>", 0),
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
    for corpus, texts in corpora(Path(folder)).items():
        for name, check in CHECKS.items():
            failed = [key for key, text in texts.items() if not check(text)]
            passed = len(texts) - len(failed)
            print(f"{corpus}, {name}: {passed} of {len(texts)} ({passed / len(texts):.1%})")
            print(*(f"    {key}\n" for key in failed[:10]), sep="", end="")
            missed |= bool(failed) and corpus == "sample documents"
    return missed


if __name__ == "__main__":
    sys.exit(main())
