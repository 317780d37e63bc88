"""A generated instrument: ratings from 0 to 2 that share one trait. The first four also bear on the outcome."""

import numpy as np
import pandas as pd


def instrument(rows=400, items=10, seed=7):
    random = np.random.RandomState(seed)  # its stream is frozen, so the values from R stay true
    ratings = np.digitize(0.6 * random.randn(rows, 1) + random.randn(rows, items), [-0.3, 0.8])
    odds = ratings[:, :4] @ [0.9, 0.6, 0.5, 0.3] - 2.4
    table = pd.DataFrame(ratings, columns=[f"q{number}" for number in range(1, items + 1)])
    return table.assign(y=(random.logistic(size=rows) < odds).astype(int))


def with_proxy():
    """`proxy` is a noisy sum of three items, so it enters first and leaves once they are in."""
    table = instrument()
    noise = np.random.RandomState(1).rand(len(table)) < 0.3
    return table.assign(proxy=3 * table["q1"] + table["q2"] + table["q4"] + 2 * noise)
