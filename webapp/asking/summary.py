"""What is said before a run and after it."""

from collections.abc import Sequence

import pandas as pd

from analysis.errors import option
from webapp.asking.conversation import Conversation
from webapp.asking.endpoint import Endpoint
from webapp.asking.export import answered
from webapp.asking.run import Forecast
from webapp.judgments.study import JudgmentStudy

CAUSES = ["refused", "unreadable"]


def plan_lines(forecast: Forecast, endpoint: Endpoint) -> list[str]:
    images = f", and {forecast.images:,} images" if forecast.images else ""
    lines = [
        f"Host:     {endpoint.host}, which will receive the text of the cases",
        f"Model:    {endpoint.settings['model']}",
        f"Requests: {forecast.requests:,}, and one more for each reply that cannot be read",
        f"Tokens:   about {forecast.tokens:,} sent{images}, and at most {endpoint.settings['max_tokens']:,} a reply",
    ]
    if forecast.kept:
        lines.append(f"Kept:     {forecast.kept:,} earlier replies, which are not asked for again")
    return lines


def missing_table(study: JudgmentStudy, conversations: Sequence[Conversation]) -> pd.DataFrame:
    """How many answers were asked for, and how many are missing for each cause, by condition and group."""
    groups = {case.id: case.group or "" for case in study.cases}
    rows = [
        (each.script.condition, groups[row["case_id"]], 1, *(int(exchange.missing == cause) for cause in CAUSES))
        for each in conversations
        for row, exchange in answered(each)
        if not row["is_catch"]
    ]
    table = pd.DataFrame(rows, columns=["condition", "group", "asked", *CAUSES])
    return table.groupby(["condition", "group"], as_index=False).sum()


def result_lines(missing: pd.DataFrame, conversations: Sequence[Conversation]) -> list[str]:
    asked = missing["asked"].sum()
    lost = missing[CAUSES].to_numpy().sum()
    lines = [f"The model gave {asked - lost:,.0f} of {asked:,} answers."]
    if lost:
        lines += ["Missing after asking twice:", *missing.to_string(index=False).splitlines()]
    cut_off = sum(exchange.reply.is_cut_off for each in conversations for exchange in each.exchanges)
    if cut_off:
        lines.append(f"Replies cut off by {option('max_tokens')}, and so unreadable: {cut_off:,}.")
    excluded = sum(bool(each.sitting.progress.exclusion) for each in conversations)
    if excluded:
        lines.append(f"Sittings excluded for failing a catch trial or the comprehension check: {excluded:,}.")
    return lines
