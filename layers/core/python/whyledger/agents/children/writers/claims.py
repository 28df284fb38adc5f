"""Check a model's figures and quotations against what it was given."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property

from whyledger import references
from whyledger.delegation.briefs import DecisionBrief, WritingBrief
from whyledger.delegation.templates import builtin_template
from whyledger.documents import quotations
from whyledger.documents.prose import CITATION, SOURCE_REF, cited
from whyledger.documents.statements import Statement, passages, without_code
from whyledger.search.quotation import figures_in, is_quoted, unsupported_figures
from whyledger.search.words import fold, key_terms, terms
from whyledger.sources import dates

_ASKED = "asked"
"""Stands for what the PM asked for. Its figures need no context: "make it 45"."""
_OWN = "own"
"""Stands for the rest of the payload that is neither a decision nor a passage."""
_COMMON_TERMS = 20
_ID = r"\b[A-Z]+[-‐‑–]\d[\d.]*"
_NO_CLAIM = re.compile(
    rf"\[(?:Gap|Changed):[^\[\]]*\]|\]\([^)]*\)|\bhttps?://\S+|\[\^[^\]]*\]|{_ID}"
    r"|(?i:\b(?:phase|step|section|option|scenario|table|figure|version) \d[\d.]*)"
)
_ESTIMATE = re.compile(
    r"(?i)\b(?:points|estimate)\W*\d+|\b\d+ (?:story )?points?\b|\| *\d+ *(?=\|)"
)
_ASSUMED = re.compile(r"[\[(]assumption\b", re.IGNORECASE)
_TENS = "(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
_IN_WORDS = re.compile(
    rf"(?i)\b(?:[a-z]+[ -](?:hundred|thousand|million)(?:[ -](?:and )?{_TENS})?|{_TENS}|[a-z]+teen)"
    r"(?:[ -](?:one|two|three|four|five|six|seven|eight|nine|thousand|million))*\b"
)
_ATTRIBUTED = re.compile(rf"(?P<words>\w[^:()—]*?)(?: — [^()]+)? \({SOURCE_REF}\)\.?")
_OMISSION = re.compile(r"…|\.\.\.|\[[^\]]*\]")
_NOT_IN_CITED, _NOWHERE = "what this cites does not give", "no source or decision gives"
UNSUPPORTED_FIGURE = re.compile(rf"\[Assumption: (?:{_NOT_IN_CITED}|{_NOWHERE}) ")
"""The mark that code leaves at a figure."""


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
        self._texts[_OWN] = list(filter(None, _background(brief)))
        self._texts[_ASKED] = list(filter(None, _asked(brief)))
        self._decisions = {each.ref: _wording(each) for each in brief.decisions}
        self._texts[_OWN] += self._decisions.values()
        for each in brief.passages:
            self._texts[each.ref] = self._texts[each.ref] or [f"{each.title} {each.held_on or ''}"]
            self._texts[each.ref].append(each.text)
        self._speakers = {(each.ref, each.speaker or each.heading or "") for each in brief.passages}
        own = "\n".join([*self._texts[_OWN], *self._texts[_ASKED]])
        self._known = {*references.find("D", own), *references.find("S", own), *self._texts}
        self._figures, self._terms = cache(self._figures_of), cache(self._terms_of)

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
        used = set(terms(shown))
        for block in passages(markdown):
            if block.kind == "table":
                for row in block.statements:
                    yield from self._in_paragraph(shown, [row], used)
            elif block.kind == "paragraph" and block.statements:
                is_set_off = ">" in block.margin
                yield from self._in_paragraph(shown, block.statements, used, is_set_off)

    def _in_paragraph(
        self, shown: str, statements: Sequence[Statement], used: set[str], is_set_off: bool = False
    ) -> Iterator[_Finding]:
        whole = shown[statements[0].start : statements[-1].end]
        texts = [shown[each.start : each.end] for each in statements]
        found: list[_Finding] = []
        if not _ASSUMED.search(whole):
            quotes = quotations.in_marks(_NO_CLAIM.sub(" ", whole))
            if is_set_off and not quotes and (said := _ATTRIBUTED.fullmatch(whole)):
                quotes = [said["words"]]
            for quote in quotes:
                if len(quote.split()) >= quotations.FEWEST_WORDS and quote not in self._earlier:
                    found += self._of_quote(quote, whole, statements[-1].words[1])
        for each, text, following in zip(statements, texts, [*texts[1:], ""], strict=True):
            if not (_ASSUMED.search(text) or _ASSUMED.match(following) or text in self._earlier):
                claim = _NO_CLAIM.sub(" ", _ESTIMATE.sub(" ", text) if self._backlog else text)
                yield from list(self._of_figures(text, claim, each.words[1])) or (
                    [] if found else self._of_citation(text, claim, each.words[1], used)
                )
        yield from found

    def _of_figures(self, text: str, claim: str, end: int) -> Iterator[_Finding]:
        """Each is in what the sentence cites, or in another line about the same thing."""
        claim = _IN_WORDS.sub(lambda x: str(max(figures_in(x[0]), default=x[0])), claim)
        if not re.search(r"\d", claim):
            return
        refs = [ref for ref in references.find("S", text) if ref in self._texts]
        decided = [self._decisions[x] for x in references.find("D", text) if x in self._decisions]
        given = figures_in(re.sub(_ID, " ", "\n".join(decided)))
        given.update(*map(self._figures, [_ASKED, *refs]))
        about = _about(claim)
        for ref in [_OWN] if refs else list(self._texts):
            given.update(x for x, words in self._figures(ref).items() if words & about or not about)
        if missing := ", ".join([*unsupported_figures(claim, given), *self._moved_days(claim)]):
            cites = refs or decided
            where = _NOT_IN_CITED if cites else _NOWHERE
            problem = f"In “{text}”, {where} {missing}. Correct it, or mark it as an assumption."
            yield _Finding(end, f" [Assumption: {where} {missing}]", problem)

    def _moved_days(self, claim: str) -> Iterator[str]:
        """A day that was given only in another month, which its figure alone cannot tell."""
        for (month, day), words in dates.days_of_months(claim).items():
            if (month, day) not in self._days and any(day == known for _, known in self._days):
                yield words

    @cached_property
    def _days(self) -> set[tuple[int, int]]:
        given = "\n".join(text for texts in self._texts.values() for text in texts)
        in_digits = re.findall(r"\b\d{4}-(\d\d)-(\d\d)", given)
        return {*dates.days_of_months(given), *((int(m), int(d)) for m, d in in_digits)}

    def _of_citation(self, text: str, claim: str, end: int, used: set[str]) -> Iterator[_Finding]:
        """A source that has none of a sentence's words does not say it, unless it is translated."""
        refs, about = [x for x in references.find("S", text) if x in self._texts], _about(claim)
        if not refs or len(about) < 3 or any(about & self._terms(ref).keys() for ref in refs):
            return
        common = {term for term, _ in self._terms(refs[0]).most_common(_COMMON_TERMS)}
        if len(common & used) >= len(common) / 4:
            problem = f"What “{text}” cites does not say that. Correct it, or drop the citation."
            yield _Finding(end, " [Assumption: what this cites does not say this]", problem)

    def _of_quote(self, quote: str, paragraph: str, end: int) -> Iterator[_Finding]:
        refs = [ref for ref in references.find("S", paragraph) if ref in self._texts]
        if any(self._says(ref, quote) for ref in [*refs, _OWN, _ASKED]):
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

    def _figures_of(self, ref: str) -> dict[Decimal, set[str]]:
        """Each figure, with the words of the lines that give it."""
        found: defaultdict[Decimal, set[str]] = defaultdict(set)
        for text in self._texts[ref]:
            for line in re.sub(_ID, " ", text).splitlines():
                for value in figures_in(line):
                    found[value] |= _about(line)
        return found

    def _terms_of(self, ref: str) -> Counter[str]:
        speakers = (name for of, name in self._speakers if of == ref)
        return Counter(terms("\n".join([*self._texts[ref], *speakers])))


def states_figure(line: str) -> bool:
    """Whether it gives a figure as a fact: not as an id, a number in a list or an assumption."""
    claim = _NO_CLAIM.sub(" ", re.sub(r"^[\s#>]*\d[\d.]*[.)]\s", "", line))
    return not _ASSUMED.search(line) and bool(re.search(r"\d", claim) or _IN_WORDS.search(claim))


def _about(text: str) -> set[str]:
    return {term for term in key_terms(text.replace("%", " percent")) if not term[0].isdigit()}


def _wording(decision: DecisionBrief) -> str:
    said = [decision.ref, decision.summary, decision.reasoning or "", *decision.rejected_options]
    said += [f"{old.ref} {old.summary}" for old in decision.replaces]
    said += [f"{decision.source.ref if decision.source else ''}", f"\n{decision.decided_on}"]
    return " ".join(said)


def _asked(brief: WritingBrief) -> Iterator[str | None]:
    yield from (brief.title, brief.project, brief.intent, brief.instructions, *brief.preferences)
    yield brief.template or builtin_template(brief.artifact_type)
    for answered in brief.answered_questions:
        yield answered.answer
    if revision := brief.revision:
        yield from (revision.feedback, *(each.comment for each in revision.inline_comments))


def _background(brief: WritingBrief) -> Iterator[str | None]:
    yield from (brief.project_brief, *brief.open_questions, *brief.shared_context.values())
    yield from (each.text for each in brief.sources)
    yield from (each.question for each in brief.answered_questions)
    for each in brief.dropped:
        yield f"{each.ref} {each.summary} {each.reasoning or ''} {each.revisit_on or ''}"
    if revision := brief.revision:
        yield revision.content
        yield from (f"{each.ref} {each.summary}" for each in revision.changes)
