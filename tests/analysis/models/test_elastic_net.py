import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.special import expit

from analysis.models.elastic_net import follow_path, penalty_grid


@settings(max_examples=15)
@example(seed=1, rows=500, l1_ratio=1.0, separated=False)  # large enough for Hessians to be reused
@given(
    seed=st.integers(0, 10**6),
    rows=st.sampled_from([14, 80]),
    l1_ratio=st.sampled_from([0.1, 0.7, 1.0]),
    separated=st.booleans(),
)
def test_every_fit_is_the_optimum_even_when_wide_collinear_or_separated(seed, rows, l1_ratio, separated):
    random = np.random.default_rng(seed)
    columns = max(16, rows // 10)
    x = random.integers(3, size=(rows, columns)) * 10.0 ** random.integers(-3, 4, size=columns)
    x = np.column_stack([x, x[:, 0], x[:, 1] / x[:, 1].max() + x[:, 2] / x[:, 2].max(), np.full(rows, 5.0)])
    y = (x[:, 0] > 0 if separated else random.random(rows) < 0.4).astype(float)
    y[:2] = 0, 1
    counts = random.integers(3, size=(3, rows))
    counts[:, :2] = 1
    shares = counts / counts.sum(axis=1, keepdims=True)
    centred = x - (shares @ x)[:, None]
    spread = np.sqrt(np.einsum("fr,frc->fc", shares, centred**2))
    spread[spread < 1e-9] = 1
    penalties = penalty_grid(x, y, l1_ratio)[::9]
    path = follow_path(x, y, penalties, l1_ratio=l1_ratio, weights=counts)
    for penalty, (intercepts, coefficients) in zip(penalties, path, strict=True):
        residuals = shares * (y - expit(coefficients @ x.T + intercepts[:, None]))
        b = coefficients * spread
        slopes = np.einsum("fr,frc->fc", residuals, centred) / spread - penalty * (1 - l1_ratio) * b
        excess = np.where(b, np.abs(slopes - penalty * l1_ratio * np.sign(b)), np.abs(slopes) - penalty * l1_ratio)
        assert max(excess.max(), np.abs(residuals.sum(axis=1)).max()) < 1e-5
        assert not coefficients[:, -1].any()
        assert l1_ratio < 1 or not coefficients[:, columns].any()
