"""Recall tests: each compared agent is asked about a conversation that filler has buried."""

import time
from collections.abc import Callable, Sequence
from uuid import uuid4

from whyledger.agents.compare.agents import AgentType
from whyledger.agents.compare.conversation import Conversation, Said
from whyledger.errors import ModelFailed
from whyledger.evaluation.scores import Scores
from whyledger.evaluation.scripts import Question, Script, filler
from whyledger.memory.backend import Backend

FILLER_TURNS = 60


def score_recall(
    backend: Backend, agent: AgentType, scripts: Sequence[Script], progress: Callable[[str], object]
) -> Scores:
    scores = Scores(agent)
    for script in scripts:
        progress(f"{agent}: {script.title}")
        conversation = Conversation(backend, "eval", str(uuid4()), agent)
        # Given as history, so that the model is paid to answer the questions and not the filler.
        said = [line.say for line in script.turns] + filler(FILLER_TURNS)
        conversation.catch_up([Said(content=text) for text in said])
        conversation.digest()
        scores.missing.update(conversation.agent.health_check().missing)
        for number, question in enumerate(script.questions):
            started, reply = time.perf_counter(), ""
            try:
                answer = conversation.run_turn(number, Said(content=question.ask))
            except ModelFailed as error:
                scores.check("Turns without an error", False, error.detail)
            else:
                scores.check("Turns without an error", True, question.ask)
                scores.prompt_chars.append(answer.metadata.prompt_chars)
                reply = answer.response
            scores.seconds.append(time.perf_counter() - started)
            score_answer(scores, question, reply)
    return scores


def score_answer(scores: Scores, question: Question, reply: str) -> None:
    about = f"{question.ask} Answer: {' '.join(reply.split())[:200] or 'none'}"
    if question.outdated:
        scores.check("Changed decision honoured", question.answered_by(reply), about)
    else:
        scores.check("Facts recalled after filler", question.answered_by(reply), about)
