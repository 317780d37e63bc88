"""One run of `pay`, by API and by sheet: make a plan, show it, and then carry out no more than that plan."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from analysis.errors import InputError
from analysis.progress import progress
from webapp.database import read
from webapp.pay import paying, sheets
from webapp.pay.api_plan import ApiPlan, make_api_plan
from webapp.pay.comparison import compare
from webapp.pay.remedies import again, resolving_as
from webapp.pay.sheets import Due
from webapp.recruiters import RECRUITERS
from webapp.recruiters.base import Recruiter
from webapp.recruiters.listings import known_listings
from webapp.studies.store import Study


@dataclass(frozen=True)
class Payout:
    study: Study
    by_api: list[ApiPlan]
    by_sheet: dict[int, Due]
    sheet_recruiters: list[str]

    @property
    def has_work(self) -> bool:
        return bool(self.by_sheet) or any(plan.has_work for plan in self.by_api)

    def findings(self) -> dict[str, list[str]]:
        """Where the recruiters' records differ from ours: lines under their headings."""
        found: dict[str, list[str]] = {}
        for plan in self.by_api:
            found |= plan.comparison.differences()
            if plan.never_appeared:
                heading = (
                    f"Bonuses issued on a sheet that {plan.comparison.title} does not show. If they were never pasted "
                    f"there: {resolving_as(self.study.name, 'BATCH', 'unpaid')}"
                )
                found[heading] = plan.never_appeared
        return found

    def description(self) -> list[str]:
        """Paragraphs that say what carrying this out will do."""
        paragraphs = []
        for plan in self.by_api:
            steps = plan.steps()
            if steps:
                paragraphs.append("\n  ".join([f"On {plan.comparison.title}, this will:", *steps]))
            paragraphs += plan.warnings()
        if self.by_sheet:
            rewards = self.study.frozen.money(sum(due.reward_cents for due in self.by_sheet.values()))
            bonuses = self.study.frozen.money(sum(due.bonus_cents for due in self.by_sheet.values()))
            paragraphs.append(f"To issue on sheets, for {len(self.by_sheet):,}: {rewards} base pay, {bonuses} bonuses.")
        return paragraphs

    def amounts(self) -> list[str]:
        """Each payment with its exact amount. A confirmation of this plan covers these, and no others."""
        amounts = [_on_sheet(number, due) for number, due in self.by_sheet.items()]
        for plan in self.by_api:
            amounts += [_by_api(plan, "approve", number, plan.rewards[number]) for number in plan.approvals]
            amounts += [_by_api(plan, "bonus", number, cents) for number, cents in plan.bonuses.items()]
        return amounts

    def limited_to(self, confirmed: Collection[str]) -> "Payout":
        """This plan, less any payment that is not among the `amounts` of an earlier one, which was confirmed."""
        agreed = set(confirmed)
        by_api = []
        for plan in self.by_api:
            approvals = [n for n in plan.approvals if _by_api(plan, "approve", n, plan.rewards[n]) in agreed]
            bonuses = {n: cents for n, cents in plan.bonuses.items() if _by_api(plan, "bonus", n, cents) in agreed}
            by_api.append(replace(plan, approvals=approvals, bonuses=bonuses))
        by_sheet = {number: due for number, due in self.by_sheet.items() if _on_sheet(number, due) in agreed}
        return replace(self, by_api=by_api, by_sheet=by_sheet)


def _on_sheet(participant_id: int, due: Due) -> str:
    return f"sheet {participant_id} {due.reward_cents} {due.bonus_cents}"


def _by_api(plan: ApiPlan, action: str, participant_id: int, cents: int) -> str:
    return f"{action} {participant_id} {cents} with fee {plan.comparison.fee}"


def make_plan(study: Study) -> Payout:
    """Change nothing, here or at any recruiter."""
    by_api = []
    sheet_recruiters = []
    for name, recruiter in RECRUITERS.items():
        service = recruiter.service()
        if service:
            by_api.append(make_api_plan(compare(study, name, service)))
        else:
            _refuse_if_listed(study, recruiter)
            sheet_recruiters.append(name)
    with read() as connection:
        by_sheet = sheets.to_issue(connection, study, sheet_recruiters)
    return Payout(study, by_api, by_sheet, sheet_recruiters)


def carry_out(plan: Payout, *, tell: Callable[[str], None], hand_over: Callable[[int], None]) -> None:
    """Pay whatever of the plan is still due, so that carrying it out twice pays once.

    `hand_over` gets the number of a new batch of sheets, before any call to an API can fail.
    """
    if plan.by_sheet:
        with progress("Issuing sheets"):
            batch = sheets.issue(plan.study, plan.sheet_recruiters, plan.by_sheet)
        if batch:
            hand_over(batch)
        else:
            tell("Another run has issued these sheets meanwhile, so this one issued none.")
    for api_plan in plan.by_api:
        paying.carry_out(api_plan, tell)


def _refuse_if_listed(study: Study, recruiter: Recruiter) -> None:
    """A sheet would count as paid, and keep the API from ever paying that money."""
    with read() as connection:
        is_listed = bool(known_listings(connection, study.id, recruiter.name))
    if is_listed:
        raise InputError(
            f"{study.name} was recruited through {recruiter.name.title()}'s API, and {recruiter.token_variable} is "
            f"not set, so nothing was paid or issued. Set it, and {again().lower()}."
        )
