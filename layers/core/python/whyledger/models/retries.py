"""When a failed call to a model is made again, and after how long."""

import random
from contextlib import suppress

from strands import ModelRetryStrategy
from strands.hooks import AfterModelCallEvent
from strands.retry import RetryDecision
from strands.types.exceptions import ModelThrottledException

from whyledger.models.failures import causes, is_out_of_credit, may_pass

_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 0.5, 16


class Retries(ModelRetryStrategy):
    """Three tries after a fault. Quotas go by the minute, so a rate limit gets longer."""

    def __init__(self, throttled_seconds: float) -> None:
        super().__init__(max_attempts=3, initial_delay=_FIRST_WAIT_SECONDS, max_delay=2)
        self._seconds_left, self._next_wait = throttled_seconds, _FIRST_WAIT_SECONDS

    def is_retryable(self, exception: Exception) -> bool:
        return super().is_retryable(exception) or may_pass(exception)

    async def compute_retry_decision(self, event: AfterModelCallEvent) -> RetryDecision:
        error = event.exception
        if not isinstance(error, ModelThrottledException):
            return await super().compute_retry_decision(event)
        asked = _retry_after(error)
        if self._seconds_left <= 0 or asked > self._seconds_left or is_out_of_credit(error):
            return RetryDecision(retry=False)
        # The jitter keeps the parts of one draft from all coming back together.
        wait = min(max(asked, self._next_wait * random.uniform(0.5, 1)), self._seconds_left)
        self._seconds_left -= wait
        self._next_wait = min(self._next_wait * 2, _LONGEST_WAIT_SECONDS)
        return RetryDecision(retry=True, wait=wait)


def _retry_after(error: Exception) -> float:
    """The seconds that the server asked for, or 0."""
    for cause in causes(error):
        headers = getattr(getattr(cause, "response", None), "headers", {})
        with suppress(KeyError, ValueError):
            return max(0, float(headers["retry-after"]))
    return 0
