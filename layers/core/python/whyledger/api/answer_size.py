"""No answer is larger than the limit. A page that would be is cut short."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from whyledger import limits
from whyledger.errors import TooLarge

Message = dict[str, Any]
"""An API Gateway event, or the response to one."""

to_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))


def fitted(event: Message, answer: Callable[[Message], Message]) -> Message:
    """A read is asked again with a lower `limit`, so each list sets its own `next`.

    A write cannot be asked again. Its list loses its end, and `left_out` says how many items.
    """
    response, asked, is_read = answer(event), None, event["httpMethod"] == "GET"
    while (size := _size(response)) > limits.ANSWER_BYTES:
        page = json.loads(response["body"]) if response["body"].startswith('{"') else {}
        count = len(page.get("items", ()))
        if count < 2 or (asked and count > asked):
            done = "" if is_read else "The request was carried out. "
            raise TooLarge(
                f"{done}The answer is larger than {limits.ANSWER_BYTES // 10**6} MB. "
                "Split the document, or ask for less at once.",
                code="answer_too_large",
            )
        # A tenth is spare, since items differ in size.
        asked = max(int(0.9 * count * limits.ANSWER_BYTES / size), 1)
        if is_read:
            response = answer(_with_limit(event, asked))
        else:
            page["left_out"] = page.get("left_out", 0) + count - asked
            response["body"] = to_json(page | {"items": page["items"][:asked]})
    return response


def _size(response: Message) -> int:
    """As a Lambda returns it: escaped once more."""
    return len(to_json(response["body"]).encode())


def _with_limit(event: Message, limit: int) -> Message:
    forms = {"queryStringParameters": str(limit), "multiValueQueryStringParameters": [str(limit)]}
    return event | {form: (event.get(form) or {}) | {"limit": x} for form, x in forms.items()}
