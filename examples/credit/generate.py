"""Make up two quarters of loans: python examples/credit/generate.py [FOLDER TO WRITE TO]"""

import csv
import sys
from pathlib import Path
from random import Random

SAFE_SCORE = {"q1": 600, "q2": 650}  # the change that a revision should find
LOANS = 2000


def loan(random: Random) -> dict:
    return {
        "score": 500 + int(300 * random.random() ** 0.7),
        "debt_ratio": f"{15 + 35 * random.random():.4f}",
        "defaults": random.choices([0, 1, 2, 3, 4], [70, 15, 9, 4, 2])[0],
        "job": random.choices(["employed", "retired", "self-employed"], [65, 15, 20])[0],
    }


def chance_of_going_bad(row: dict, quarter: str) -> float:
    if float(row["debt_ratio"]) > 43.7175:
        return 0.9
    if row["score"] < SAFE_SCORE[quarter] and row["job"] != "retired":
        return 0.85
    return 0.35 if row["defaults"] >= 3 else 0.05


def write_quarter(folder: Path, quarter: str) -> None:
    random = Random(quarter)
    rows = [loan(random) for _ in range(LOANS)]
    for row in rows:
        row["outcome"] = "bad" if random.random() < chance_of_going_bad(row, quarter) else "good"
    with open(folder / f"{quarter}.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for quarter in SAFE_SCORE:
        write_quarter(folder, quarter)
