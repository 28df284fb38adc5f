"""What WhyLedger says in a chat, as typed parts. Reshaping one needs a migration.

A stored part never holds words that can be erased or forgotten apart from its own turn. It names
them by id, and `rendering` fills them in when it is read.
"""

import re
from collections.abc import Iterable
from typing import Annotated, Literal
from uuid import UUID, uuid4

from pydantic import ConfigDict, Field

from whyledger.deferred import DeferredModel

Form = Literal["text", "page"]
"""`text` stands alone. The `page` draws Markdown, and has cards and buttons."""

ERASED = "[erased]"
FORGOTTEN = "[forgotten]"
CONTROLS = "\ufffc"
"""Where the page puts the buttons of the next listed item."""

# An address is passed over, since the page takes it for a link before it looks for markup.
_MARKUP = re.compile(r"https?://[^\s<>\[\]]+|([\\`*_\[\]<&~|\n\r\ufffc])")


class _Part(DeferredModel):
    model_config = ConfigDict(frozen=True)

    only: Form | None = None
    literal: bool = True
    """People's words, and not Markdown: the page is not to read `5*3*2` as markup."""


class Words(_Part):
    """Written by code, or typed in this same turn."""

    kind: Literal["words"] = "words"
    text: str


class Quotation(_Part):
    """A question's text, or one field of a decision as it read at one version."""

    kind: Literal["question", "summary", "reasoning", "rejected_options"]
    id: UUID
    version: int = 1
    limit: int | None = None
    text: str = Field("", exclude=True)


class Excerpt(_Part):
    """Words that the ledger cannot look up: a title, a preference, a passage or a model's prose.

    They are a row of `excerpts`, which is blanked when one of its `sources` goes.
    """

    kind: Literal["excerpt"] = "excerpt"
    id: UUID = Field(default_factory=uuid4)
    span: tuple[int, int] | None = None
    text: str = Field("", exclude=True)
    sources: frozenset[UUID] | None = Field(None, exclude=True)
    """None once it is stored."""


Part = Words | Quotation | Excerpt


class Text(DeferredModel):
    model_config = ConfigDict(frozen=True)

    parts: tuple[Annotated[Part, Field(discriminator="kind")], ...] = ()

    def __str__(self) -> str:
        return "".join(map(_shown, self._in("text")))

    def __add__(self, other: "Text") -> "Text":
        return Text(parts=self.parts + other.parts)

    def on_page(self) -> str:
        return "".join(_escaped(_shown(x)) if x.literal else _shown(x) for x in self._in("page"))

    def only(self, form: Form) -> "Text":
        return Text(parts=tuple(each.model_copy(update={"only": form}) for each in self._in(form)))

    def without_bold(self) -> "Text":
        """For where Markdown is not drawn. Asterisks that a person typed stay."""
        return Text(
            parts=tuple(
                Words(text=each.text.replace("**", "")) if _is_markup(each) else each
                for each in self._in("text")
            )
        )

    def without_quotations(self) -> str:
        return "".join(x.text if isinstance(x, Words) else "…" for x in self._in("text"))

    def forms(self) -> set[Form]:
        return {form for form in ("text", "page") if any(map(_shown, self._in(form)))}

    def _in(self, form: Form) -> list[Part]:
        return [each for each in self.parts if each.only in (None, form)]


def markdown(text: str) -> Text:
    return Text(parts=(Words(text=text, literal=False),) if text else ())


def phrase(template: str, *values: object) -> Text:
    """Markdown with a value at each `{}`: a text, a part, or anything else as literal words."""
    first, *rest = template.split("{}")
    parts = list(markdown(first).parts)
    for value, following in zip(values, rest, strict=True):
        if isinstance(value, Text):
            parts += value.parts
        else:
            parts.append(value if isinstance(value, Part) else Words(text=str(value)))
        parts += markdown(following).parts
    return Text(parts=tuple(parts))


def join(texts: Iterable[Text], between: str) -> Text:
    """In each form, `between` stands only between texts that show something in that form."""
    parts: list[Part] = []
    begun: set[Form] = set()
    for text in texts:
        if forms := begun & text.forms():
            only = None if len(forms) > 1 else forms.pop()
            parts.append(Words(text=between, literal=False, only=only))
        parts += text.parts
        begun |= text.forms()
    return Text(parts=tuple(parts))


def shortened(text: str, limit: int) -> str:
    """One line for a label or a title. What it names is kept whole elsewhere."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    head = line[: limit - 1]
    return (head.rpartition(" ")[0] if " " in head[limit // 2 :] else head) + "…"


def _shown(part: Part) -> str:
    if isinstance(part, Quotation) and part.limit:
        return shortened(part.text, part.limit)
    if isinstance(part, Excerpt) and part.span:
        return part.text[slice(*part.span)]
    return part.text


def _is_markup(part: Part) -> bool:
    return isinstance(part, Words) and not part.literal


def _escaped(words: str) -> str:
    return _MARKUP.sub(lambda found: f"&#{ord(found[1])};" if found[1] else found[0], words)
