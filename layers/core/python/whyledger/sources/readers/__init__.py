"""Bytes or text in, a `Reading` out."""

from datetime import datetime

from whyledger.sources.reading import Reading, Turn


def read(name: str, content: bytes | str, held_at: datetime | None = None) -> Reading:
    """Raises `Invalid` or `TooLarge`, with the cause. `held_at` overrides the file's own date."""
    from charset_normalizer import from_bytes

    from whyledger.sources import transcripts

    text = content if isinstance(content, str) else str(from_bytes(content).best() or "\0")
    found = transcripts.read(name, text, held_at)
    day = None if held_at or not found.held_at else found.held_at.replace(hour=12)
    return Reading(
        title=found.conversation,
        kind="notes" if found.format == "notes" else "meeting",
        format=found.format,
        held_at=held_at or day,
        day_only=bool(day),
        turns=tuple(Turn(said.text, said.speaker, said.after or None) for said in found.passages),
        markdown=text,
    )
