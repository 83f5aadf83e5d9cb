"""Make up two months of customers: python examples/churn/generate.py [FOLDER TO WRITE TO]"""

import csv
import sys
from pathlib import Path
from random import Random

MONTHS = {"march": range(10_000, 12_000), "april": range(12_000, 13_500)}  # customer numbers


def customer(number: int, random: Random) -> dict:
    return {
        "customer_id": f"C{number}",
        "gender": random.choices(["female", "male"])[0],
        "contract": random.choices(["monthly", "one year", "two years"], [60, 20, 20])[0],
        "internet": random.choices(["dsl", "fibre", "mobile"], [30, 50, 20])[0],
        "support": random.choices(["no", "yes"], [60, 40])[0],
        "tenure": 1 + int(60 * random.random() ** 1.6),
        "bill": f"{random.uniform(20, 110):.2f}",
    }


def chance_of_leaving(row: dict, month: str) -> float:
    if row["contract"] != "monthly":
        return 0.05
    if row["internet"] != "fibre":
        return 0.7 if row["support"] == "no" and row["tenure"] <= 6 else 0.15
    if row["tenure"] <= 15:
        return 0.75
    if month == "april" and row["tenure"] <= 36:
        return 1.0  # the change that an audit should find
    return 0.35


def write_month(folder: Path, month: str) -> None:
    random = Random(month)
    rows = [customer(number, random) for number in MONTHS[month]]
    for row in rows:
        row["churn"] = "yes" if random.random() < chance_of_leaving(row, month) else "no"
    with open(folder / f"{month}.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for month in MONTHS:
        write_month(folder, month)
