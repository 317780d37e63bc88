"""When a trial's advice is due and when its time runs out, by the server's clock."""

from typing import NamedTuple

from webapp.judgments.trial_keys import Trial

# The person's notes on the trial that is due. A reload therefore restarts nothing.
BEGUN_AT = "trial_begun_at"
REQUESTED_AT = "advice_requested_at"

GRACE_MS = 2000  # for a case to reach the page, and an answer to come back
MOST_LOADING_MS = 30_000  # that a page may claim to have waited for images
DRIFT_MS = 250  # by which a page's timer may run ahead


class Timing(NamedTuple):
    """Of one stage of one trial, at one moment. A second stage begins with the first answer."""

    rules: Trial
    stage: int
    begun_at: int | None
    requested_at: int | None
    now: int
    loading_ms: int = 0

    @property
    def has_begun(self) -> bool:
        return self.begun_at is not None or not self.rules.is_timed

    @property
    def hides_case(self) -> bool:
        """Under a time limit, nobody gets the case before their time has started."""
        return bool(self.rules.time_limit) and not self.has_begun

    @property
    def expects_advice(self) -> bool:
        """Whether advice is shown before this answer, now or after a wait."""
        if self.rules.advice == "on_request":
            return self.requested_at is not None
        return self.rules.shows_advice and self.stage == self.rules.stages

    @property
    def wait_ms(self) -> int | None:
        """How long until it is worth looking again, or None if an answer can be given now."""
        if not self.has_begun:
            return 0
        if not self._delay_ms:
            return None
        since = self.begun_at if self.requested_at is None else self.requested_at
        left = (since or 0) + self._delay_ms - self.now
        return left if left > 0 else None

    @property
    def shows_advice(self) -> bool:
        return self.expects_advice and self.wait_ms is None

    @property
    def left_ms(self) -> int | None:
        """The time left to answer, which is negative once it has run out. Waits do not count against it."""
        if not self.rules.time_limit or self.begun_at is None or self.wait_ms is not None:
            return None
        waited = self._delay_ms + min(self.loading_ms, MOST_LOADING_MS)
        return self.begun_at + waited + milliseconds(self.rules.time_limit) - self.now

    @property
    def is_up(self) -> bool:
        return self.left_ms is not None and self.left_ms <= DRIFT_MS

    @property
    def is_too_late(self) -> bool:
        return self.left_ms is not None and self.left_ms < -GRACE_MS

    @property
    def _delay_ms(self) -> int:
        return milliseconds(self.rules.advice_delay) if self.expects_advice else 0


def milliseconds(seconds: float) -> int:
    return round(1000 * seconds)
