"""Check a model's figures and quotations against what it was given."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from whyledger import references
from whyledger.delegation.briefs import WritingBrief
from whyledger.delegation.templates import builtin_template
from whyledger.documents import quotations
from whyledger.documents.prose import CITATION, cited
from whyledger.documents.statements import Statement, passages, without_code
from whyledger.search.quotation import figures_in, is_quoted, unsupported_figures
from whyledger.search.words import fold

_OWN = ""
"""Stands for all of the payload that is no passage of a source."""
_ID = r"\b[A-Z]+[-‐‑–]\d[\d.]*"
_NO_CLAIM = re.compile(
    rf"\[(?:Gap|Changed):[^\[\]]*\]|\]\([^)]*\)|\bhttps?://\S+|\[\^[^\]]*\]|{_ID}"
    r"|(?i:\b(?:phase|step|section|option|scenario|table|figure|version) \d[\d.]*)"
)
_ESTIMATE = re.compile(
    r"(?i)\b(?:points|estimate)\W*\d+|\b\d+ (?:story )?points?\b|\| *\d+ *(?=\|)"
)
_ASSUMED = re.compile(r"[\[(]assumption\b", re.IGNORECASE)
_OMISSION = re.compile(r"…|\.\.\.|\[[^\]]*\]")


@dataclass(frozen=True)
class _Finding:
    at: int
    addition: str
    """What code puts there, if the model does not mend it."""
    problem: str | None = None


class Evidence:
    """All that a writer was given to work from."""

    def __init__(self, brief: WritingBrief) -> None:
        self._backlog = brief.artifact_type == "user_stories"
        self._earlier = brief.revision.content if brief.revision else ""
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        self._texts[_OWN] = list(filter(None, _besides_passages(brief)))
        for each in brief.passages:
            self._texts[each.ref] = self._texts[each.ref] or [f"{each.title} {each.held_on or ''}"]
            self._texts[each.ref].append(each.text)
        own = "\n".join(self._texts[_OWN])
        self._known = {*references.find("D", own), *references.find("S", own), *self._texts}
        self._figures = cache(self._figures_of)

    def invented(self, markdown: str) -> list[str]:
        """The references that it cites and was never given."""
        shown = without_code(markdown, inline=False)
        sources = (ref for found in CITATION.findall(shown) for ref in references.find("S", found))
        return sorted({*cited(markdown), *sources} - self._known, key=references.number_in)

    def problems(self, markdown: str) -> list[str]:
        return [each.problem for each in self._findings(markdown) if each.problem]

    def marked(self, markdown: str) -> tuple[str, int]:
        """With each quotation cited and all that is unsupported marked, and how many such marks."""
        findings = sorted(self._findings(markdown), key=lambda each: -each.at)
        for each in findings:
            markdown = markdown[: each.at] + each.addition + markdown[each.at :]
        return markdown, sum(bool(each.problem) for each in findings)

    def _findings(self, markdown: str) -> Iterator[_Finding]:
        shown = without_code(markdown)
        for block in passages(markdown):
            if block.kind == "table":
                for row in block.statements:
                    yield from self._in_paragraph(shown, [row])
            elif block.kind == "paragraph" and block.statements:
                yield from self._in_paragraph(shown, block.statements)

    def _in_paragraph(self, shown: str, statements: Sequence[Statement]) -> Iterator[_Finding]:
        whole = shown[statements[0].start : statements[-1].end]
        texts = [shown[each.start : each.end] for each in statements]
        for each, text, following in zip(statements, texts, [*texts[1:], ""], strict=True):
            is_assumed = _ASSUMED.search(text) or _ASSUMED.match(following)
            if re.search(r"\d", text) and not is_assumed and text not in self._earlier:
                yield from self._in_sentence(text, each.words[1])
        if not _ASSUMED.search(whole):
            for quote in quotations.in_marks(_NO_CLAIM.sub(" ", whole)):
                if len(quote.split()) >= quotations.FEWEST_WORDS and quote not in self._earlier:
                    yield from self._of_quote(quote, whole, statements[-1].words[1])

    def _in_sentence(self, text: str, end: int) -> Iterator[_Finding]:
        refs = [ref for ref in references.find("S", text) if ref in self._texts]
        claim = _NO_CLAIM.sub(" ", _ESTIMATE.sub(" ", text) if self._backlog else text)
        if not re.search(r"\d", claim):
            return
        given = set[Decimal]().union(*map(self._figures, [_OWN, *(refs or self._texts)]))
        if missing := ", ".join(unsupported_figures(claim, given)):
            where = "what this cites does not give" if refs else "no source or decision gives"
            problem = f"In “{text}”, {where} {missing}. Correct it, or mark it as an assumption."
            yield _Finding(end, f" [Assumption: {where} {missing}]", problem)

    def _of_quote(self, quote: str, paragraph: str, end: int) -> Iterator[_Finding]:
        refs = [ref for ref in references.find("S", paragraph) if ref in self._texts]
        if any(self._says(ref, quote) for ref in [*refs, _OWN]):
            return
        if not refs and (ref := next((x for x in self._texts if self._says(x, quote)), None)):
            yield _Finding(end, f" ({ref})")
            return
        where = "what this cites" if refs else "any source"
        problem = f"“{quote}” is not in {where}. Quote word for word, or drop the quotation marks."
        yield _Finding(end, f" [Assumption: the quoted words are not in {where}]", problem)

    def _says(self, ref: str, quote: str) -> bool:
        def holds(part: str) -> bool:
            longest = max(re.findall(r"[^\W\d_]+", fold(part)), key=len, default="")
            return any(is_quoted(part, x) for x in self._texts[ref] if longest in fold(x))

        return all(holds(part) for part in _OMISSION.split(quote) if re.search(r"\w", part))

    def _figures_of(self, ref: str) -> set[Decimal]:
        return {value for text in self._texts[ref] for value in figures_in(re.sub(_ID, " ", text))}


def _besides_passages(brief: WritingBrief) -> Iterator[str | None]:
    yield from (brief.title, brief.project, brief.project_brief, brief.intent, brief.instructions)
    yield brief.template or builtin_template(brief.artifact_type)
    yield from (*brief.open_questions, *brief.preferences, *brief.shared_context.values())
    yield from (each.text for each in brief.sources)
    for each in brief.decisions:
        yield from (each.ref, each.summary, each.reasoning, *each.rejected_options)
        yield each.source.ref if each.source else None
        yield from (f"{old.ref} {old.summary}" for old in each.replaces)
    for dropped in brief.dropped:
        yield from (dropped.ref, dropped.summary, dropped.reasoning, str(dropped.revisit_on or ""))
    for answered in brief.answered_questions:
        yield from (answered.question, answered.answer)
    if revision := brief.revision:
        yield from (revision.content, revision.feedback)
        yield from (each.comment for each in revision.inline_comments)
        yield from (f"{each.ref} {each.summary}" for each in revision.changes)
