"""What the protocol says of a study, before its screens."""

from collections.abc import Iterator
from typing import NamedTuple

from analysis.hypotheses.schema import Hypothesis
from analysis.phrases import count, series
from webapp.judgments.design_keys import Rules
from webapp.judgments.study import JudgmentStudy
from webapp.participants.flags import MEANINGS
from webapp.questions.instructions import TRIES
from webapp.studies import method
from webapp.studies.summary import cost
from webapp.studyfile.frozen import FrozenStudy

ADVICE = {
    "before": "Advice is shown before the answer",
    "after": "Advice follows a first answer, which may then be revised",
    "on_request": "Advice is shown on request",
    "default": "Advice is shown and preselected",
    "delegate": "The answer may be handed over to advice that is not shown",
}
EXPECTATIONS = {
    "different": "The difference is expected not to be 0, by a two-sided test.",
    "higher": "The difference is expected to be above 0, by a one-sided test.",
    "lower": "The difference is expected to be below 0, by a one-sided test.",
    "equivalent": "The difference is expected to lie within ±{margin:g}, by two one-sided tests.",
}


class Fact(NamedTuple):
    topic: str
    text: str


def sections(study: FrozenStudy) -> dict[str, list[Fact]]:
    """The facts under each heading."""
    found = {
        "Design": _design(study),
        "Hypotheses and analysis": _hypotheses(study),
        "Sample size": _sample(study),
        "Pay": _pay(study),
        "Exclusions": _exclusions(study),
        "What is stored, and how it is erased": _data(study),
    }
    listed = {heading: list(facts) for heading, facts in found.items()}
    return {heading: facts for heading, facts in listed.items() if facts}


def _design(study: FrozenStudy) -> Iterator[Fact]:
    yield Fact("Procedure", method.procedure(study))
    if not isinstance(study, JudgmentStudy):
        return
    spec = study.spec
    yield Fact("Cases", " ".join(_cases(study)))
    for name, score in spec.scores.items():
        reading = "gives an answer" if score.cutoff is None else f"says yes from {score.cutoff:g} up"
        yield Fact(f"Score {name}", f"The column {score.column}, which {reading}.")
    for name, levels in spec.factors.items():
        yield Fact(f"Factor {name}", f"Between people: {series(levels)}.")
    for name, values in spec.attributes.items():
        yield Fact(f"Attribute {name}", f"Drawn for each trial, evenly within a person: {series(map(str, values))}.")
    for part, rules in spec.parts().items():
        topic = f"Condition {part.condition}, phase {part.phase}" if part.phase else f"Condition {part.condition}"
        yield Fact(topic, " ".join(_part(study, part.condition, part.phase, rules)))


def _cases(study: JudgmentStudy) -> Iterator[str]:
    cases = study.spec.cases
    design = study.spec.design
    yield f"There are {count(len(study.cases), 'case')}, from {cases.table}."
    if design.draw == "per_person":
        yield "Each person gets cases of their own, the least seen first."
    elif len(study.blocks) > 1:
        yield f"They form {len(study.blocks):,} blocks, and each person gets one."
    if design.base_rate:
        yield f"They were sampled so that the outcome is yes in {design.base_rate:.0%}."
    if design.stratify:
        yield f"The sample keeps the table's mix of {series(design.stratify)}."
    if design.balance:
        yield f"They are balanced on {series(design.balance)}."
    yield f"Their order follows {design.order}." if design.order else "Their order is random for each person."
    if design.counterbalance:
        yield f"The order of the phases {series(design.counterbalance)} rotates over people."
    if cases.group:
        yield f"Fairness is judged by {cases.group}."


def _part(study: JudgmentStudy, condition: str, phase: str, rules: Rules) -> Iterator[str]:
    part = study.part(condition, phase)
    cases = " or ".join(f"{size:,}" for size in sorted(study.sizes(condition, phase)))
    if rules.is_watched:
        yield f"Cases: {cases}, which are only watched, each with its advice and its outcome."
        return
    yield f"Cases: {cases}. The answer is {part.answer_type().description}."
    yield f"It is compared with {rules.outcome}." if rules.outcome else "It is an opinion, with no right answer."
    yield "Feedback follows each answer." if rules.gives_feedback else "There is no feedback."
    if rules.advice != "none":
        yield f"{ADVICE[rules.advice]}. It comes from {part.content.advice_score}."
    if rules.advice != "none" and rules.advice_source:
        yield f"Participants are told that it comes from {rules.advice_source}."
    if rules.advice_delay:
        yield f"They wait {rules.advice_delay:g} s for it."
    if rules.time_limit:
        yield f"Each answer has a limit of {rules.time_limit:g} s."
    if not rules.is_analysed:
        yield "These answers are not analysed."


def _hypotheses(study: FrozenStudy) -> Iterator[Fact]:
    if not isinstance(study, JudgmentStudy):
        return
    hypotheses = study.spec.hypotheses
    for name, hypothesis in hypotheses.items():
        yield Fact(name, _stated(hypothesis))
    if hypotheses:
        yield Fact(
            "Test",
            "Each difference is of plain means over trials. Its standard error counts both people and cases as "
            "samples, with Satterthwaite's degrees of freedom. Tests are at the 5% level, and Holm's adjustment "
            "treats the hypotheses above as one family.",
        )
        yield Fact("Changes", "They cannot change after the first consent. Any other is reported as exploratory.")
    else:
        yield Fact("Declared", "None. Any hypothesis that is added to the analysis is reported as exploratory.")
    if study.spec.analysis.margin:
        points = 100 * study.spec.analysis.margin
        yield Fact("Equivalence", f"Accuracy counts as equivalent within ±{points:g} percentage points.")


def _stated(hypothesis: Hypothesis) -> str:
    return f"{hypothesis.describe()}. {EXPECTATIONS[hypothesis.expect].format(margin=hypothesis.margin)}"


def _sample(study: FrozenStudy) -> Iterator[Fact]:
    cells = study.cells()
    by_condition: dict[str, list[int]] = {}
    for cell in cells:
        by_condition.setdefault(cell.condition, []).append(cell.target)
    sizes = []
    for condition, targets in by_condition.items():
        blocks = f" ({targets[0]:,} in each of {len(targets):,} blocks)" if len(targets) > 1 else ""
        sizes.append(f"{sum(targets):,} in {condition}{blocks}")
    total = count(sum(cell.target for cell in cells), "valid participant")
    yield Fact("Target", f"{total}: {series(sizes)}." if len(cells) > 1 else f"{total}.")
    yield Fact(
        "Stopping",
        "Entry stops when every cell has its target of valid finishers. The place of anyone who leaves or is excluded "
        "goes to a newcomer. A target can be raised after the first consent, and never lowered.",
    )
    repeats = "A worker id can take part once."
    if study.spec.exclude_workers_of:
        repeats += f" Those who took part in {series(study.spec.exclude_workers_of)} cannot join."
    yield Fact("Who can join", repeats)


def _pay(study: FrozenStudy) -> Iterator[Fact]:
    yield Fact("Terms", method.pay(study))
    yield Fact("Who is paid", "Pay is earned with the last trial. Exclusion withholds none. Volunteers are not paid.")
    yield Fact("Cost", " ".join(cost(study)))


def _exclusions(study: FrozenStudy) -> Iterator[Fact]:
    spec = study.spec
    yield Fact("Unfinished", "Anyone who does not finish the trials, or who withdraws, is left out of the analysis.")
    if spec.comprehension:
        yield Fact("Comprehension", f"Anyone who fails the check on the instructions {TRIES} times is screened out.")
    if isinstance(study, JudgmentStudy) and study.catch:
        catch = count(len(study.catch), "catch trial")
        yield Fact("Attention", f"Each person gets {catch}, and anyone who fails one is left out.")
    limits = {
        "fast": f" (a median under {spec.review.fast_seconds:g} s)",
        "away": f" (over {spec.review.away_seconds:g} s)",
    }
    flags = {flag: meaning.lower() + limits.get(flag, "") for flag, meaning in MEANINGS.items()}
    excluding = [meaning for flag, meaning in flags.items() if flag in spec.review.exclude]
    others = [meaning for flag, meaning in flags.items() if flag not in spec.review.exclude]
    if excluding:
        yield Fact("Flags that exclude", f"{'; '.join(excluding).capitalize()}.")
    if others:
        yield Fact("Flags that exclude nobody", f"{'; '.join(others).capitalize()}.")
    if isinstance(study, JudgmentStudy):
        yield Fact(
            "Surplus", "Where a cell has more valid finishers than its target, a seeded lottery picks among them."
        )


def _data(study: FrozenStudy) -> Iterator[Fact]:
    replies = (
        f" The replies to these questions: {series(q.name for q in study.spec.survey)}." if study.spec.survey else ""
    )
    yield Fact(
        "Responses",
        "Each response, when it came, how long it took and how long the page was in the background. The condition, "
        f"the times of consent and finishing, any flags, and the pay.{replies} Nothing is stored before consent.",
    )
    yield Fact(
        "Identifiers",
        "The worker and submission ids that a recruiter's link carries, in a table apart from the responses. A "
        "volunteer has none. No IP address is stored. To stop floods of entries, 16 bits of a keyed hash of a "
        "person's network are kept until they finish validly.",
    )
    yield Fact(
        "Where",
        "In the database of the researcher's own server. An export names people by a code, with no worker id. Replies "
        "in free text are exported as written.",
    )
    yield Fact(
        "Withdrawal",
        "A participant can withdraw from their own page. That deletes their responses and replies at once, and keeps "
        "their status, their id and any pay that they have earned.",
    )
    yield Fact(
        "Erasure",
        "The command “laybench erase WORKER_ID” does the same on request. Once everyone is paid, “laybench erase "
        "--identifiers” deletes every worker and submission id, and keeps a keyed hash of each worker id to refuse "
        "repeats. Neither reaches backups, exports or payment sheets that were made before.",
    )
