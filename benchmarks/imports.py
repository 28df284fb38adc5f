"""Whether a file ten times as long takes more than ten times the time or memory to be searchable.

Each file goes to a server of its own, which has already imported a small one of its kind.
"""

import random
import re
import threading
import time
from base64 import b64encode
from collections.abc import Callable

import psutil

from benchmarks.measure import report
from benchmarks.running import Client, up
from tests.support.office import pdf

SPEAKERS = ["PM", "Engineer", "Designer", "Support"]
WORDS = re.findall(
    r"\w+",
    """alert basket budget card carrier checkout coupon courier customer deadline delivery deposit
    discount email invoice label launch limit locker order parcel payment pilot price queue receipt
    refund reminder report return review shop slot stock survey ticket trial voucher warehouse
    after before because with without needs blocks delays changes replaces shows hides""",
)
LAST = "The zeppelin leaves at dawn."
LINES_A_PARAGRAPH, PARAGRAPHS_A_PAGE = 4, 8


def transcript(turns: int) -> bytes:
    rng = random.Random(turns)
    said = [f"{' '.join(rng.choices(WORDS, k=rng.randint(6, 24)))}." for _ in range(turns - 1)]
    return "\n".join(f"{rng.choice(SPEAKERS)}: {words}" for words in [*said, LAST]).encode()


def document(pages: int) -> bytes:
    rng = random.Random(pages)

    def page(number: int) -> list[tuple[int, int, str]]:
        body = [
            (11, 130 + 68 * paragraph + 14 * line, " ".join(rng.choices(WORDS, k=11)))
            for paragraph in range(PARAGRAPHS_A_PAGE)
            for line in range(LINES_A_PARAGRAPH)
        ]
        last = [(11, 690, LAST)] * (number == pages)
        return [(15, 100, f"Part {number}"), *body, *last, (9, 770, f"Page {number}")]

    content: bytes = pdf([page(number) for number in range(1, pages + 1)])
    return content


def until_searchable(client: Client, project: str, name: str, content: bytes) -> None:
    """Until nothing is left to embed, and a search finds the file's last words."""
    encoded = b64encode(content).decode()
    answer = client.call("POST", "/sources", project=project, name=name, content_base64=encoded)
    if "job_id" in answer:
        client.until(f"/jobs/{answer['job_id']}", lambda job: job["result"] or job["error"], 0.1)
    client.until("/memory/status", lambda status: not status["pending"], 0.2)
    found = client.call("POST", "/memory/search", project=project, query=LAST)["items"]
    assert any(LAST in item["text"] for item in found)


def measured(name: str, make: Callable[[int], bytes], size: int) -> tuple[float, float, float]:
    """Seconds, the server's CPU seconds, and the MB by which its peak is above its start."""
    with up() as server:
        client, process, content = server.client("pm"), psutil.Process(server.pid), make(size)
        until_searchable(client, "Warm-up", name, make(2))
        sizes, done = [process.memory_info().rss], threading.Event()

        def watch() -> None:
            while not done.wait(0.01):
                sizes.append(process.memory_info().rss)

        watcher = threading.Thread(target=watch)
        watcher.start()
        began, used = time.perf_counter(), sum(process.cpu_times()[:2])
        try:
            until_searchable(client, "Shop", name, content)
        finally:
            done.set()
            watcher.join()
        seconds, cpu = time.perf_counter() - began, sum(process.cpu_times()[:2]) - used
    return seconds, cpu, (max(sizes) - sizes[0]) / 2**20


def main() -> None:
    figures = [("Time", "s"), ("Server CPU", "s"), ("Peak memory", "MB")]
    for name, make, size, unit in (
        ("meeting.txt", transcript, 2_000, "turns"),
        ("prd.pdf", document, 30, "PDF pages"),
    ):
        small, large = measured(name, make, size), measured(name, make, size * 10)
        for (what, measure), few, many in zip(figures, small, large, strict=True):
            report(
                f"{what} until searchable, {size * 10:,} {unit} against {size:,}",
                many / few,
                f"{many:.1f} against {few:.1f} {measure}",
                at_most=12,
            )


if __name__ == "__main__":
    main()
