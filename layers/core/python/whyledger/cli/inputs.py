"""Files and values from the command line, refused with their cause."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from whyledger import limits
from whyledger.errors import Invalid, TooLarge


def text_of(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(limits.REQUEST_BYTES + 1)
        if len(data) > limits.REQUEST_BYTES:
            raise TooLarge(f"{file} is larger than {limits.REQUEST_BYTES // 2**20} MB; split it.")
        return limits.storable(data.decode("utf-8-sig"))
    except OSError as error:
        raise Invalid(f"{file} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Invalid(f"{file} is not UTF-8 text; save or export it as that.") from None
    except ValueError as error:
        raise Invalid(f"{file} is not plain UTF-8 text: {error}.") from None


def checked(what: str, shape: Any, value: object) -> Any:
    try:
        return TypeAdapter(shape).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f" ({part})" for part in first["loc"][:1])
        raise Invalid(f"{what}{where}: {first['msg'].removeprefix('Value error, ')}.") from None
