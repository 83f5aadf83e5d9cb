"""Time id3gen's defaults beside its peers, in one run, and print ratios and peak memory.

    python benchmarks/speed.py [--rows N] [--data FOLDER] [--tables FOLDER] [PART ...]

The parts are train, compile, start, predict, scale and commands; the default is all of them.
Each time is the best of three, elapsed. Keep the machine otherwise idle.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from processes import apart

# Each table's share of --rows, and how its policies.Shape differs from the default.
GENERATED = {
    "20 categories": (1, {"categories": 20, "numbers": 0}),
    "20 mixed": (1, {}),
    "500 mixed": (0.1, {"categories": 250, "numbers": 250}),
    "26 labels": (1, {"labels": 26}),
    "1,000 values": (1, {"most_values": 1000}),
    "20% missing": (1, {"missing": 0.2}),
}
MAIN = ["20 categories", "20 mixed"]  # these also meet the slow peers
TENNIS = Path(__file__).parents[1] / "examples" / "play-tennis" / "data.csv"
ID3GEN = [sys.executable, "-m", "id3gen"]
PEERS = [sys.executable, Path(__file__).with_name("peers.py")]


@dataclass(frozen=True)
class Tables:
    """The tables to time, by name: generated ones, which are kept in `folder`, and the user's."""

    folder: Path
    rows: int
    given: dict[str, Path]

    @property
    def names(self):
        return [*GENERATED, *self.given]

    def __getitem__(self, name):
        if name in self.given:
            return self.given[name]
        share, shape = GENERATED[name]
        return self.made(share, **shape)

    def made(self, share, **shape):
        rows = round(share * self.rows)
        settings = "".join(f"-{key}-{value}" for key, value in shape.items())
        path = self.folder / f"log-{rows}{settings}.csv"
        if not path.exists():
            apart(write_log, path, rows, shape)
        return path


def write_log(path, rows, shape):
    from policies import Policy, Shape

    Policy(Shape(**shape)).log(rows).to_csv(path, index=False)


def seconds(work, *arguments, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def process(*command, repeats=3):
    """The time and the peak memory, in MB, of a whole process."""
    peaks = []

    def run():
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        allowed = (0, 1) if "diff" in command else (0,)  # diff exits with 1 when models differ
        if os.waitstatus_to_exitcode(status) not in allowed:
            raise SystemExit(f"Failed: {command}")
        peaks.append(usage.ru_maxrss / 1024)

    return seconds(run, repeats=repeats), max(peaks)


def show(what, ours, peer, theirs, unit="s"):
    def figure(measured):
        if isinstance(measured, tuple):
            return f"{measured[0]:.2f} {unit}, {measured[1]:,.0f} MB"
        return f"{measured:.2f} {unit}"

    ratio = theirs[0] / ours[0] if isinstance(ours, tuple) else theirs / ours
    print(f"| {what} | {figure(ours)} | {peer} | {figure(theirs)} | {ratio:.2f}× |", flush=True)


def train(tables):
    import pandas as pd
    import peers

    import id3gen

    for name in tables.names:
        frame = pd.read_csv(tables[name], engine="pyarrow")
        frames = {"category": frame.astype(dict.fromkeys(peers.texts(frame), "category"))}
        if name in MAIN:
            frames["str"] = frame
        for kind, data in frames.items():
            ours, theirs = seconds(id3gen.train, data), seconds(peers.lightgbm_tree, data)
            show(f"`train`, {name}, `{kind}` columns", ours, "LightGBM", theirs)


def compile(tables):
    for name in tables.names:
        ours = process(*ID3GEN, "compile", tables[name], "-o", tables.folder / "rules.py")
        show(f"`compile`, {name}", ours, "LightGBM", process(*PEERS, "lightgbm", tables[name]))
        if name in MAIN:
            theirs = process(*PEERS, "sklearn", tables[name], repeats=1)
            show(f"`compile`, {name}", ours, "scikit-learn, m2cgen", theirs)


def start(tables):
    model, code = tables.folder / "small.json", tables.folder / "rules.py"
    commands = {
        "`compile`, 14 rows": ["compile", TENNIS, "-o", code, "-o", model],
        "`--help`": ["--help"],
        "`explain`": ["explain", model, "Outlook=Overcast"],
        "`compile model.json`": ["compile", model, "-o", code],
    }
    theirs = process(sys.executable, "-c", "import pandas", repeats=9)
    for what, arguments in commands.items():
        show(what, process(*ID3GEN, *arguments, repeats=9), "`import pandas`", theirs)


def predict(tables):
    import pandas as pd
    import peers

    import id3gen

    for name in [*MAIN, *tables.given]:
        frame = pd.read_csv(tables[name], engine="pyarrow")
        features, _ = peers.split(frame)
        model, pipeline, scope = id3gen.train(frame), peers.sklearn_tree(frame), {}
        ours, theirs = seconds(model.predict, features), seconds(pipeline.predict, features)
        show(f"`model.predict`, {name}", ours * 1e3, "scikit-learn", theirs * 1e3, "ms")
        exec(model.emit("python"), scope)
        rows = features.head(40_000).to_dict("records")
        ours, theirs = (
            seconds(lambda answer, rows: list(map(answer, rows)), answer, rows) / len(rows) * 1e6
            for answer in (scope["predict"], peers.m2cgen_predict(pipeline, features))
        )
        show(f"generated `predict(row)`, {name}", ours, "m2cgen", theirs, "µs")


def scale(tables):
    small, large = (
        process(*ID3GEN, "compile", path, "-o", tables.folder / "rules.py", repeats=2)
        for path in (tables.made(1), tables.made(10))
    )
    show("`compile`, 20 mixed", small, "itself on ten times the rows", large)


def commands(tables):
    """The other commands and inputs, on ten times the rows, for which there is no peer."""
    times = {}
    for share in (0.01, 0.1):
        data, out = tables.made(share), tables.folder
        model, other = out / "model.json", out / "other.json"
        process(*ID3GEN, "compile", data, "-o", model, "-o", out / "m.py", "-o", out / "m.sql")
        process(*ID3GEN, "compile", data, "--max-rules", "8", "-o", other, repeats=1)
        steps = {
            "`predict` to Parquet": ["predict", model, data, "-o", out / "t.parquet"],
            "`predict` to CSV": ["predict", model, data, "-o", out / "t.csv"],
            "`predict` to xlsx": ["predict", model, data, "-o", out / "t.xlsx"],
            "`compile` from Parquet": ["compile", out / "t.parquet", "-t", "label"],
            "`compile` from xlsx": ["compile", out / "t.xlsx", "-t", "label"],
            "`audit`, with the report": ["audit", model, data, "-o", out / "report.html"],
            "`diff --data`": ["diff", model, other, "--data", data],
            "`verify` Python, `--data`": ["verify", model, out / "m.py", "--data", data],
            "`verify` SQL, `--data`": ["verify", model, out / "m.sql", "--data", data],
        }
        for what, arguments in steps.items():
            times.setdefault(what, []).append(process(*ID3GEN, *arguments, repeats=1))
    for what, (small, large) in times.items():
        show(f"{what}, {tables.rows // 100:,} rows", small, "itself on ten times the rows", large)


def main():
    parts = {part.__name__: part for part in (train, compile, start, predict, scale, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of a generated table")
    parser.add_argument(
        "--data", type=Path, help="a folder of more CSV files, with the target last"
    )
    parser.add_argument("--tables", type=Path, help="a folder in which to keep generated tables")
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    given = {path.name: path for path in sorted(options.data.glob("*.csv"))} if options.data else {}
    print(f"Generated tables have {options.rows:,} rows; that of 500 columns has a tenth.\n")
    print("| What | id3gen | Peer | Its time | Peer ÷ id3gen |\n|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as spare:
        tables = Tables(options.tables or Path(spare), options.rows, given)
        for name in options.parts:
            apart(parts[name], tables)


if __name__ == "__main__":
    main()
