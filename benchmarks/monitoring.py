"""How often `audit --strict` fails: on fresh rows of the training population, and on changed ones.

python benchmarks/monitoring.py [MODELS]    the models to train for each setting; 10 by default
"""

import sys
from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

import id3gen

Cells = dict[str, Any]

TRAINING_ROWS = (200, 2_000, 20_000)
AUDITS = {50: 10, 1_000: 10, 50_000: 2}  # rows, and how many samples each model gets
WEIGHTED = {"positive": "bad", "weight": "weight"}


class Setting(NamedTuple):
    population: str
    options: dict[str, Any]  # to train with
    training_design: str = "plain"  # how the rows are drawn and weighted
    audit_design: str = "plain"


SETTINGS = {
    "few rules": Setting("steps", {}),
    "many rules": Setting("smooth", {}),
    "noise": Setting("noise", {}),
    "classic": Setting("smooth", {"classic": True}),
    "risk bands": Setting("smooth", {"positive": "bad"}),
    "rare label": Setting("rare", {"positive": "bad", "max_rules": 10}),
    "cutoff": Setting("steps", {"positive": "bad", "cutoff": 0.1}),
    "weights": Setting("smooth", WEIGHTED, "skewed", "skewed"),
    "sampled": Setting("rare", WEIGHTED, "sampled", "sampled"),
    "production": Setting("rare", WEIGHTED, "sampled", "plain"),
    # No fresh sample: in a rule that straddles the cut, the labelled rows really are the safer.
    "declined": Setting("smooth", {"positive": "bad"}, "plain", "declined"),
}


def population(kind: str, rows: int, rng: np.random.Generator) -> Cells:
    """Borrowers, each with a `risk` of going bad. Regions have a long tail of rare values."""
    score, income = rng.normal(650, 60, rows).round(), rng.lognormal(10, 0.5, rows).round()
    plan = rng.choice(4, rows, p=[0.45, 0.3, 0.2, 0.05])
    region = np.minimum(rng.zipf(1.7, rows), 60)
    log_odds = (650 - score) / 45 - 1.5 * (np.log(income) - 10) + 0.6 * plan + np.sin(region)
    risks = {
        "steps": np.where(plan == 0, 0.03, np.where(score > 620, 0.22, 0.7)),
        "smooth": 1 / (1 + np.exp(1.5 - log_odds)),
        "rare": 1 / (1 + np.exp(6 - log_odds)),
        "noise": np.full(rows, 0.4),
    }
    return {
        "score": score,
        "income": np.where(rng.random(rows) < 0.05, np.nan, income),
        "plan": np.array(list("abcd"))[plan],
        "region": np.array([f"r{number}" for number in range(61)])[region],
        "risk": risks[kind],
    }


def table(cells: Cells, rng: np.random.Generator, design: str = "plain") -> pa.Table:
    cells = dict(cells)
    is_bad = rng.random(len(cells["risk"])) < cells.pop("risk")
    cells["outcome"] = np.where(is_bad, "bad", "good")
    if design == "skewed":  # and heavier for one label
        cells["weight"] = rng.lognormal(0, 1, len(is_bad)) * np.where(is_bad, 3, 1)
    elif design == "sampled":  # every bad row, and a tenth of the good ones
        cells["weight"] = np.where(is_bad, 1, 10)
        kept = rng.random(len(is_bad)) < 1 / cells["weight"]
        kept[0] = True  # a table needs a row
        cells = {name: values[kept] for name, values in cells.items()}
    elif design == "declined":  # low scores have no outcome
        cells["outcome"] = np.where(cells["score"] < 620, "", cells["outcome"])
    return pa.table({name: pa.array(values, from_pandas=True) for name, values in cells.items()})


def false_alarms(models: int) -> None:
    print("Setting     Training rows    Rules  False alarms, by the rows audited")
    for (name, (kind, options, training_design, audit_design)), rows in product(
        SETTINGS.items(), TRAINING_ROWS
    ):
        rng = np.random.default_rng(rows)
        alarms, sizes = dict.fromkeys(AUDITS, 0), []
        for _ in range(models):
            drawn = 10 * rows if training_design == "sampled" else rows
            data = table(population(kind, drawn, rng), rng, training_design)
            if options.get("classic"):  # which would have thousands of rules
                data = data.slice(0, 3_000)
            model = id3gen.train(data, target="outcome", **options)
            sizes.append(len(model.rules))
            for audited, samples in AUDITS.items():
                for _ in range(samples):
                    fresh = table(population(kind, audited, rng), rng, audit_design)
                    alarms[audited] += model.audit(fresh).needs_attention
        found = "  ".join(f"{n:,}: {alarms[n]}/{models * AUDITS[n]}" for n in AUDITS)
        print(f"{name:<12}{len(data):>13,}{np.median(sizes):>9.0f}  {found}", flush=True)


def middle_band_at(risk: float) -> Callable[[Cells], Cells]:
    return lambda cells: {"risk": np.where(cells["risk"] == 0.22, risk, cells["risk"])}


def every_tenth(cells: Cells, name: str, value: object) -> Cells:
    return {name: np.where(np.arange(len(cells[name])) % 10 == 0, value, cells[name])}


CHANGES: dict[str, Callable[[Cells], Cells]] = {
    "a rate of 22% becomes 100%": middle_band_at(1),
    "a rate of 22% becomes 35%": middle_band_at(0.35),
    "a rate of 22% becomes 10%": middle_band_at(0.1),
    "a column is divided by 100": lambda cells: {"score": cells["score"] / 100},
    "a column falls by half a deviation": lambda cells: {"score": cells["score"] - 30},
    "a rule with 45% never fires": lambda cells: {"plan": np.char.replace(cells["plan"], "a", "b")},
    "10% of a column is new": lambda cells: every_tenth(cells, "plan", "z"),
    "10% of a column is missing": lambda cells: every_tenth(cells, "score", np.nan),
    "trivial: 22% becomes 23%": middle_band_at(0.23),
}


def power(models: int) -> None:
    rng, sizes = np.random.default_rng(0), (200, 1_000, 10_000)
    trained = [
        id3gen.train(table(population("steps", 5_000, rng), rng), target="outcome", positive="bad")
        for _ in range(models)
    ]
    print("\nFailures on a change since 5,000 training rows, by the rows audited")
    for name, change in CHANGES.items():
        failures = dict.fromkeys(sizes, 0)
        for model, rows, _ in product(trained, sizes, range(2)):
            cells = population("steps", rows, rng)
            failures[rows] += model.audit(table(cells | change(cells), rng)).needs_attention
        print(f"{name:<36}" + "  ".join(f"{n:,}: {failures[n]}/{2 * models}" for n in sizes))


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 10
    false_alarms(count)
    power(count)
