"""Does a preview's time grow in step with the document? Outline and render, at two sizes."""

from collections.abc import Callable
from functools import partial
from itertools import count

from benchmarks.measure import medians, report
from whyledger.documents.outline import Outline, outline
from whyledger.publishing.items import render

SMALL, LARGE = 50_000, 500_000


def section(n: int) -> str:
    return f"""## Requirement {n}

Members in region {n} get **one alert** for each event (D-{n % 40 + 1}), within `p95 < 200ms`.
See [the study](https://example.com/study/{n}?a=1&b=2) and https://example.com/dashboard/{n}.

- Channels
  - Push, which costs $5-$10
  - ~~Fax~~ Email
- [ ] Legal has reviewed wording {n}

| Plan | Daily cap | Notes |
|---|--:|---|
| Team | {n} | On by default<br>Admins can lock it |

> Support asked for this in *most* interviews.

```json
{{"region": {n}, "cap": 20}}
```

"""


def story(n: int) -> str:
    epic = f"## Epic E-{n // 10}: Region {n // 10}\nAlerts for the region.\n\n" * (n % 10 == 0)
    criteria = "".join(
        f"- Given a member of team {n} with rule {k}, when an event of that kind is recorded, "
        "then **one** alert reaches each of their devices within a minute\n"
        for k in range(6)
    )
    return f"""{epic}### US-{n}: Alert team {n}
As a member of team {n}, I want an alert so that I can act in time (D-{n % 40 + 1}).

**Points:** 3

**Acceptance criteria:**
{criteria}
**Decisions:**
- **D-{n % 40 + 1}** Alert by push. Why: members miss email. Decided 2026-03-01.

"""


def document(part: Callable[[int], str], size: int) -> str:
    text = "# Alerts\n\n"
    for more in map(part, count()):
        if len(text) + len(more) > size:
            break
        text += more
    return text.ljust(size, "\n")


def preview(artifact_type: str, target: str, content: str, previous: Outline) -> None:
    plan = outline(artifact_type, target, "Alerts", content, previous)
    render(artifact_type, target, "Alerts", content, plan)


def main() -> None:
    for name, kind, target, part in (
        ("a PRD", "prd", "confluence", section),
        ("a backlog", "user_stories", "jira", story),
    ):
        work = {}
        for label, size in (("small", SMALL), ("large", LARGE)):
            content = document(part, size)
            previous = outline(kind, target, "Alerts", content, None)
            work[label] = partial(preview, kind, target, content, previous)
        times = medians(work, rounds=5, warm_up=1)
        report(
            f"Previewing {name}: {LARGE:,} characters against {SMALL:,}",
            times["large"] / times["small"],
            f"{times['large']:.0f} ms against {times['small']:.0f} ms",
            at_most=12,
        )


if __name__ == "__main__":
    main()
