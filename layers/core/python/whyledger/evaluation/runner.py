"""Run the whole evaluation on a product of its own, which is thrown away afterwards."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from whyledger.agents.compare.agents import AGENTS
from whyledger.evaluation.orchestrator import score_orchestrator
from whyledger.evaluation.recall import score_recall
from whyledger.evaluation.scores import Scores
from whyledger.evaluation.scripts import Script, scripts
from whyledger.local.laptop import laptop
from whyledger.models.check import check
from whyledger.services import Services
from whyledger.settings import Settings


def evaluate(settings: Settings, progress: Callable[[str], object]) -> list[Scores]:
    """Of the settings, only the model and the embedder are used: no data, site or MCP server."""
    progress("Trying the model")
    progress(check(settings))
    progress("Starting a throwaway WhyLedger")
    with tempfile.TemporaryDirectory(prefix="whyledger-eval-") as home:
        apart = dict.fromkeys(("database_url", "atlassian_site", "research_mcp"))
        with laptop(settings.as_installation(home=Path(home), **apart), 0) as running:
            return score_all(running.services, scripts(), progress)


def score_all(
    services: Services, played: list[Script], progress: Callable[[str], object]
) -> list[Scores]:
    return [
        score_orchestrator(services, played, progress),
        *(score_recall(services.memory, agent, played, progress) for agent in AGENTS),
    ]
