"""One radial SVM for each of many splits, from a kernel matrix that is worked out once."""

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from analysis.models.design import Floats, distinct_rows
from analysis.models.parallel import run_all

SPLITS_PER_TASK = 4
BLOCK = 32  # rows of the kernel matrix to copy at a time, which stay in the processor's cache


def svm_margins(
    matrix: Floats, outcome: Floats, tested: NDArray[np.bool_], *, gamma: float, jobs: int | None = None
) -> Floats:
    """Every row's margin under each split's SVM (C = 1), shaped (splits, rows).

    Rows that are equal in every way are fitted as one row with a weight, which is the same problem, only smaller.
    """
    first, codes = distinct_rows(np.column_stack([matrix, outcome]))
    kernel = rbf_kernel(matrix[first], gamma=gamma)

    def fit(masks: NDArray[np.bool_]) -> Floats:
        space = np.empty(kernel.size)
        duals = np.zeros((len(masks), len(first)))
        intercepts = np.empty((len(masks), 1))
        for index, mask in enumerate(masks):
            weights = np.bincount(codes[~mask], minlength=len(first))
            rows = np.flatnonzero(weights)
            part = space[: len(rows) ** 2].reshape(len(rows), -1)
            for at in range(0, len(rows), BLOCK):
                kernel[rows[at : at + BLOCK]].take(rows, axis=1, out=part[at : at + BLOCK], mode="clip")
            with config_context(assume_finite=True):
                model = SVC(kernel="precomputed").fit(part, outcome[first][rows], sample_weight=weights[rows])
            duals[index, rows[model.support_]] = model.dual_coef_[0]
            intercepts[index] = model.intercept_
        return (duals @ kernel + intercepts)[:, codes]

    tasks = [(tested[at : at + SPLITS_PER_TASK],) for at in range(0, len(tested), SPLITS_PER_TASK)]
    return np.concatenate(
        run_all(fit, tasks, f"Fitting SVMs, in batches of {SPLITS_PER_TASK}", jobs=jobs, threads=True)
    )
