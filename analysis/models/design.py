"""A matrix made ready for many weighted fits."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]

MANY_FITS = 8  # from here on, work that all the fits share pays for itself
PRODUCT_CELLS = 2**23
SPARSE_SHARE = 1 / 16


class Design:
    """`x` has the intercept first, and the other columns less `centre` and over `scale`. Equal rows may be merged.

    The centre is the median, so that a category's column stays mostly zero.
    """

    def __init__(self, matrix: Floats, outcome: Floats, fits: int) -> None:
        self._merge = None
        if fits >= MANY_FITS:
            first, codes = distinct_rows(np.column_stack([matrix, outcome]))
            if len(first) < 0.9 * len(codes):
                self._merge = sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
                matrix = matrix[first]
                outcome = outcome[first]
        self.centre = np.median(matrix, axis=0)
        spread = np.ptp(matrix, axis=0)
        self.scale = np.where(spread > 0, matrix.std(axis=0), 1)
        self.x = np.ones((len(outcome), matrix.shape[1] + 1))
        self.y = outcome
        self.x[:, 1:] = (matrix - self.centre) / self.scale
        self.reach = np.append(0, spread / self.scale)
        self._upper = np.triu_indices(self.x.shape[1])
        self._products = self._multiply_out() if fits >= MANY_FITS else None

    def merged(self, weights: NDArray) -> Floats:
        """From weights of the original rows to weights of `x`."""
        return np.ascontiguousarray(weights if self._merge is None else (self._merge @ weights.T).T, dtype=float)

    def grams(self, weights: Floats) -> Floats:
        """xᵀ W x for each row of `weights`."""
        grams = np.empty((len(weights), self.x.shape[1], self.x.shape[1]))
        if self._products is not None:
            rows, columns = self._upper
            upper = weights @ self._products
            grams[:, rows, columns] = upper
            grams[:, columns, rows] = upper
            return grams
        for gram, each in zip(grams, weights, strict=True):
            present = np.flatnonzero(each)
            scaled = self.x[present]
            scaled *= np.sqrt(each[present])[:, None]
            np.matmul(scaled.T, scaled, out=gram)
        return grams

    def _multiply_out(self) -> "Floats | sparse.csr_array | None":
        """Each row's products of two columns, if they fit in memory."""
        x = self.x
        (rows, columns) = self._upper
        filled = np.count_nonzero(x, axis=1)
        if filled @ (filled + 1) / 2 <= min(PRODUCT_CELLS, SPARSE_SHARE * len(x) * len(rows)):
            thin = sparse.csc_array(x)
            return sparse.hstack([thin[:, j:].multiply(x[:, [j]]) for j in range(x.shape[1])], format="csr")
        return x[:, rows] * x[:, columns] if len(x) * len(rows) <= PRODUCT_CELLS else None


def distinct_rows(matrix: NDArray) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each distinct row first occurs, and which of them each row is.

    >>> [part.tolist() for part in distinct_rows(np.array([[1, 2], [0, 2], [1, 2]]))]
    [[0, 1], [0, 1, 0]]
    """
    rows = np.ascontiguousarray(matrix + 0.0)  # which turns -0.0 into 0.0
    codes = pd.factorize(np.array([row.tobytes() for row in rows], dtype=object))[0]
    return np.unique(codes, return_index=True)[1], codes
