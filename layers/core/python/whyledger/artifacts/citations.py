"""Which decisions a text rests on, given the references in it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Mention:
    """A reference such as D-7, and where it stands."""

    number: int
    section: str
    item_id: str | None
    in_appendix: bool


@dataclass
class Reliance:
    sections: list[str] = field(default_factory=list)
    item_ids: list[str] = field(default_factory=list)


def relied_on(
    mentions: Iterable[Mention], successors: Mapping[int, int | None]
) -> dict[int, Reliance]:
    """`successors` maps each decision of the project to the one that took its place, if any."""
    known = [mention for mention in mentions if mention.number in successors]
    named_in: defaultdict[tuple[str | None, str], set[int]] = defaultdict(set)
    for mention in known:
        named_in[mention.item_id, mention.section].add(mention.number)

    def is_history(mention: Mention) -> bool:
        beside = named_in[mention.item_id, mention.section]
        return any(later in beside for later in _later(mention.number, successors))

    cited = [mention for mention in known if not is_history(mention)]
    in_body = {(mention.number, mention.item_id) for mention in cited if not mention.in_appendix}
    found: defaultdict[int, Reliance] = defaultdict(Reliance)
    for mention in cited:
        # The closing list repeats every citation, so it names a place only if nothing else does.
        if mention.in_appendix and (mention.number, mention.item_id) in in_body:
            continue
        reliance = found[mention.number]
        if mention.section not in reliance.sections:
            reliance.sections.append(mention.section)
        if mention.item_id and mention.item_id not in reliance.item_ids:
            reliance.item_ids.append(mention.item_id)
    return dict(found)


def _later(number: int, successors: Mapping[int, int | None]) -> Iterator[int]:
    while (following := successors.get(number)) is not None:
        yield following
        number = following
