"""Files and values from the command line, refused with their cause."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from whyledger import limits
from whyledger.errors import Invalid, TooLarge


def bytes_of(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            data = stream.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise Invalid(f"{file} cannot be read: {error.strerror}.") from None
    if len(data) > limits.FILE_BYTES:
        raise TooLarge(f"{file} is larger than {limits.FILE_BYTES >> 20} MB; split it.")
    return data


def text_of(file: Path) -> str:
    """Its text, or for a docx file, a PDF or a table, the Markdown that it is read as."""
    from whyledger.sources.readers.files import convert

    return convert(file.name, bytes_of(file)).text


def checked(what: str, shape: Any, value: object) -> Any:
    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f" ({part})" for part in first["loc"][:1])
        raise Invalid(f"{what}{where}: {first['msg'].removeprefix('Value error, ')}.") from None
