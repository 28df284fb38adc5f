"""Try a model as a turn would use it: a long context, a tool call, and an answer to its result."""

import secrets
from itertools import cycle, islice

from strands import tool
from strands.types.content import Messages

from whyledger.errors import ModelFailed
from whyledger.models import runner
from whyledger.models.calls import input_tokens
from whyledger.models.failures import LARGER_WINDOW
from whyledger.models.retries import Retries
from whyledger.settings import Settings

WORDS = 9_000
"""About a busy turn. A word is at least one token, so a window of 8,192 cannot hold them."""
_NOTE = "the team met to talk about the plan and left the open points for next week"
_SYSTEM = "You are being tested. Do just what the last message asks, and keep your answer short."
_ASK = "The notes hold three codes. Call report_codes once with all three, then say: Done."
_THROTTLED_SECONDS = 5


def check(settings: Settings) -> str:
    """What the model did, in a sentence. Raises `ModelFailed`, which says what to change."""
    codes = [str(100_000 + secrets.randbelow(900_000)) for _ in range(3)]
    reported: list[str] = []

    @tool
    def report_codes(codes: str) -> str:
        """Report the codes that the notes hold.

        Args:
            codes: All of them, with spaces between.
        """
        reported.append(codes)
        return "Received."

    # As in a turn, the context is the oldest message, and so the first that Ollama drops.
    opening: Messages = [
        {"role": "user", "content": [{"text": _notes(codes)}]},
        {"role": "assistant", "content": [{"text": "I have the notes."}]},
    ]
    given, retries = len(opening), Retries(_THROTTLED_SECONDS)
    agent = runner.new_agent(
        settings, _SYSTEM, tools=[report_codes], messages=opening, retry_strategy=retries
    )
    runner.run(settings, agent, _ASK, model_calls=4)
    first = next(each for each in agent.messages[given:] if each["role"] == "assistant")
    used = first.get("metadata", {}).get("usage")
    tokens = input_tokens(used) if used else 0
    read_all = all(code in " ".join(reported) for code in codes)
    return _verdict(settings.model, tokens, called=bool(reported), read_all=read_all)


def _notes(codes: list[str]) -> str:
    half = " ".join(islice(cycle(_NOTE.split()), WORDS // 2))
    return f"\n{half}\n".join(f"Code {n} is {code}." for n, code in enumerate(codes, 1))


def _verdict(model: str, tokens: int, *, called: bool, read_all: bool) -> str:
    """`tokens` is the server's count of the prompt, or 0 if it gave none."""
    if not read_all and 0 < tokens < WORDS:
        raise ModelFailed(
            f"The server of {model} read only {tokens:,} tokens of a prompt of {WORDS:,} words, "
            f"and dropped the rest without an error. {LARGER_WINDOW}"
        )
    if not called:
        raise ModelFailed(
            f"{model} answered, but did not call the tool that it was asked to, so it could record "
            "nothing. Choose a model that supports tool calls. On your own server, turn them on: "
            "--jinja for llama.cpp, --enable-auto-tool-choice for vLLM."
        )
    if read_all:
        return f"{model} read a prompt of {WORDS:,} words and called a tool correctly."
    if not tokens:
        raise ModelFailed(
            f"{model} missed part of a prompt of {WORDS:,} words, which its server may have "
            f"dropped. {LARGER_WINDOW}"
        )
    return (
        f"{model} took a prompt of {WORDS:,} words and called a tool, but got details of the "
        "prompt wrong. A larger model will do better."
    )
