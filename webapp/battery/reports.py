"""What the page of the games posts."""

from typing import Annotated, Literal

from pydantic import Field

from webapp.battery.task import SpeededTask, Task
from webapp.timeline.responses import Response, TrialResponse, Unfit

MOST_AT_ONCE = 100

Milliseconds = Annotated[float, Field(ge=0, le=1e12)]


class Report(TrialResponse):
    """What was pressed, and when. The browser reports no score.

    With `begins`, which is a page's random name, it says only that this page is about to show the trial.
    """

    task: str
    presses: Annotated[list[str], Field(max_length=2000)]
    rt_ms: Milliseconds | None = None
    duration_ms: Milliseconds | None = None
    input: Literal["touch", "mouse", "pen", "key", "other"] | None = None
    hidden_ms: Milliseconds | None = None  # None if the tab stayed in view
    resumed: bool = False
    interrupted: bool = False
    begins: Annotated[str, Field(pattern=r"^[0-9a-z]{1,32}$")] | None = None

    def check_times(self, task: Task) -> None:
        first = self.rt_ms
        last = self.duration_ms
        if self.presses:
            fits = first is not None and last is not None and first <= last
        else:
            fits = first is None and last is None
        if not fits:
            raise Unfit("rt_ms and duration_ms are the times of the first and the last press, or null without one.")
        if isinstance(task, SpeededTask) and (last or 0) > task.deadline_ms:
            raise Unfit("The press came after the deadline.")


class Reports(Response):
    trials: Annotated[list[Report], Field(min_length=1, max_length=MOST_AT_ONCE)]
    automated: bool = False

    def each(self) -> list[Report]:
        shared = {"automated": self.automated, "noticed": self.noticed}
        return [report.model_copy(update=shared) for report in self.trials]
