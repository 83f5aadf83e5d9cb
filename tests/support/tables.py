"""Generated tables whose true rules are known."""

import numpy as np
import pandas as pd


def table(rows, seed=0, numbers=3, categories=3, values=6):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({f"x{i}": random.integers(0, 100_000, rows) / 100 for i in range(numbers)})
    for i in range(categories):
        frame[f"c{i}"] = np.array([f"v{v}" for v in range(values)])[
            random.integers(0, values, rows)
        ]
    return frame, random


def policy(rows, seed=0, noise=0.0):
    """Seven rules. The first test tells little by itself, which misleads greedy growth."""
    frame, random = table(rows, seed)
    usual = np.where(frame.x1 > 750, "b", np.where(frame.c1.isin(["v0", "v1"]), "c", "a"))
    inner = np.where(frame.c2 == "v3", "a", np.where(frame.x2 <= 300, "b", "c"))
    label = np.where(frame.x0 < 200, np.where(frame.c0 == "v5", "b", inner), usual)
    frame["y"] = np.where(random.random(rows) < noise, random.choice(list("abc"), rows), label)
    return frame


def rare_class(rows=8000):
    frame, random = table(rows, values=10)
    return frame.assign(y=np.where((frame.c0 == "v0") & (random.random(rows) < 0.25), "bad", "ok"))


def one_cut(rows, seed=0, right=0.75):
    """The best rule, `yes` if x0 is over 500, is right for that share of the rows."""
    frame, random = table(rows, seed, numbers=4, categories=0)
    is_yes = (frame.x0 > 500) == (random.random(rows) < right)
    return frame.assign(y=np.where(is_yes, "yes", "no")), random
