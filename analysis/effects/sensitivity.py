"""How strong an unmeasured confounder would have to be to explain an effect away (VanderWeele and Ding, 2017)."""

import math

from analysis.inference import Estimate

LOG_RATIO_PER_DEVIATION = 0.91  # their approximate risk ratio for a continuous outcome is exp(0.91 × d)


def e_value(log_ratio: float) -> float:
    """RR + √(RR × (RR - 1)), from the logarithm of a risk ratio on either side of 1.

    >>> round(e_value(math.log(3.9)), 2), round(e_value(math.log(1 / 3.9)), 2), e_value(0)
    (7.26, 7.26, 1.0)
    """
    ratio = math.exp(abs(log_ratio))
    return ratio + math.sqrt(ratio * (ratio - 1))


def e_values(log_ratio: Estimate, *, effect: Estimate) -> dict[str, float]:
    """The E-values of the estimate and of its interval's end nearer to no effect, which is 1 if it holds no effect."""
    clear = log_ratio.low * log_ratio.high > 0 and effect.low * effect.high > 0
    nearest = min(abs(log_ratio.low), abs(log_ratio.high)) if clear or math.isnan(log_ratio.value) else 0
    return {
        "risk_ratio": math.exp(log_ratio.value),
        "e_value": e_value(log_ratio.value),
        "e_value_interval": e_value(nearest),
    }
