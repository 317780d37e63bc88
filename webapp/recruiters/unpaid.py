"""The two links that need no id and pay nothing."""

from collections.abc import Mapping

from webapp.recruiters.base import Arrival, Recruiter
from webapp.studies.store import Study


class TryOut(Recruiter):
    name = "try"

    def label(self, study: Study) -> str:
        return "Try it yourself (counts for nothing)"

    def arrival(self, study: Study, parameters: Mapping[str, str]) -> Arrival:
        return Arrival(is_test=True)

    def way_out(self, study: Study, arrival: Arrival, reason: str) -> None:
        return None


class Volunteer(Recruiter):
    name = "volunteer"

    def label(self, study: Study) -> str:
        return "For unpaid volunteers"

    def arrival(self, study: Study, parameters: Mapping[str, str]) -> Arrival:
        return Arrival()

    def way_out(self, study: Study, arrival: Arrival, reason: str) -> None:
        return None
