"""What could be scored without looking at a case, and the Brier score of a score that is a probability."""

from collections.abc import Iterator

from analysis.crowds.evidence import Evidence
from analysis.crowds.rows import Row, estimate_row
from analysis.hypotheses.trials import are_probabilities
from analysis.inference import Estimate, wilson
from analysis.metrics import METRICS


def estimates(evidence: Evidence) -> Iterator[Row]:
    """On each judge's own cases: the base rate, and the scores of the commoner answer and of stating the base rate."""
    for judge in evidence.judges:
        total = len(judge.cases)
        if not total:
            continue
        yes = int(judge.cases["outcome"].sum())
        rate = _share(yes, total)
        commoner = _share(max(yes, total - yes), total)
        best = max(commoner.low, 0.5)
        brier = Estimate(_variance(rate.value), _variance(commoner.high), _variance(best))
        for metric, estimate in {"base_rate": rate, "baseline_accuracy": commoner, "baseline_brier": brier}.items():
            yield estimate_row(estimate, judge.name, metric, cases=total)
    for score in [*filter(evidence.is_model, evidence.answered), *evidence.scores]:
        if are_probabilities(score.cases["score"]):
            found = evidence.resampler.estimates([METRICS["brier"]], score.cases)
            yield estimate_row(found["brier"], score.name, "brier", cases=len(score.cases))


def _share(count: int, total: int) -> Estimate:
    low, high = wilson(count=count, total=total)
    return Estimate(count / total, float(low), float(high))


def _variance(rate: float) -> float:
    """Of a yes or no, which is also the Brier score of always stating its rate."""
    return rate * (1 - rate)
