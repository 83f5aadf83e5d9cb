"""Time id3gen's defaults beside its peers, in one run, and print ratios and peak memory.

    python benchmarks/speed.py [--shared FOLDER] [--tables FOLDER] [PART ...]

The parts are train, compile, start, predict, scale and commands; the default is all of them.
Each time is the best of three, elapsed. Keep the machine otherwise idle.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

GENERATED = {
    "1M × 20 categories": "--categories 20 --numbers 0",
    "1M × 20 mixed": "",
    "100k × 500": "--rows 100000 --categories 250 --numbers 250 --seed 21",
    "1M, 26 classes": "--classes 26 --seed 22",
    "1M, 1,000 values": "--max-values 1000 --seed 23",
    "1M, 20% gaps": "--missing 0.2 --seed 24",
}
MAIN, PUBLIC = list(GENERATED)[:2], ["adult", "connect-4"]
ID3GEN = [sys.executable, "-m", "id3gen"]
PEERS = [sys.executable, Path(__file__).with_name("peers.py")]


class Tables:
    def __init__(self, shared, folder):
        self.shared, self.folder = shared, folder

    def made(self, flags):
        path = self.folder / ("table" + flags.replace(" ", "") + ".csv")
        if not path.exists():
            make = [sys.executable, self.shared / "tools" / "maketable", path, *flags.split()]
            subprocess.run(make, check=True, capture_output=True)
        return path

    def __getitem__(self, name):
        if name in GENERATED:
            return self.made(GENERATED[name])
        return next((self.shared / "data").glob(f"*/{name}.csv"))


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
        if os.waitstatus_to_exitcode(status) not in (0, int("diff" in command)):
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

    for name in [*GENERATED, *PUBLIC]:
        frame = pd.read_csv(tables[name], engine="pyarrow")
        coded = frame.astype(dict.fromkeys(peers.texts(frame), "category"))
        for kind, each in {"category": coded, **({"str": frame} if name in MAIN else {})}.items():
            ours, theirs = seconds(id3gen.train, each), seconds(peers.lightgbm_tree, each)
            show(f"`train`, {name}, `{kind}` columns", ours, "LightGBM", theirs)


def compile(tables):
    for name in [*GENERATED, *PUBLIC]:
        ours = process(*ID3GEN, "compile", tables[name], "-o", tables.folder / "rules.py")
        show(f"`compile`, {name}", ours, "LightGBM", process(*PEERS, "lightgbm", tables[name]))
        if name in MAIN:
            theirs = process(*PEERS, "sklearn", tables[name], repeats=1)
            show(f"`compile`, {name}", ours, "scikit-learn, m2cgen", theirs)


def start(tables):
    model, code = tables.folder / "small.json", tables.folder / "rules.py"
    commands = {
        "`compile`, 14 rows": ["compile", tables["play_tennis"], "-o", code, "-o", model],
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

    for name in [*MAIN, "adult"]:
        frame = pd.read_csv(tables[name], engine="pyarrow")
        features, _ = peers.split(frame)
        model, pipeline, scope = id3gen.train(frame), peers.sklearn_tree(frame), {}
        ours, theirs = seconds(model.predict, features), seconds(pipeline.predict, features)
        show(f"`model.predict`, {name}", ours * 1e3, "scikit-learn", theirs * 1e3, "ms")
        exec(model.emit("python"), scope)
        rows = features.head(40_000).to_dict("records")
        ours, theirs = (
            seconds(lambda each, rows: list(map(each, rows)), each, rows) / len(rows) * 1e6
            for each in (scope["predict"], peers.m2cgen_predict(pipeline, features))
        )
        show(f"generated `predict(row)`, {name}", ours, "m2cgen", theirs, "µs")


def scale(tables):
    small, large = (
        process(*ID3GEN, "compile", path, "-o", tables.folder / "rules.py", repeats=2)
        for path in (tables.made(""), tables.made("--rows 10000000"))
    )
    show("`compile`, 1M × 20 mixed", small, "itself on 10M rows", large)


def commands(tables):
    """The other commands and inputs, on ten times the rows, for which there is no peer."""
    times = {}
    for rows in (10_000, 100_000):
        data, out = tables.made(f"--rows {rows}"), tables.folder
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
        show(f"{what}, 10k rows", small, "itself on 100k rows", large)


def main():
    parts = {part.__name__: part for part in (train, compile, start, predict, scale, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    parser.add_argument("--tables", type=Path, help="a folder in which to keep generated tables")
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    print("| What | id3gen | Peer | Its time | Peer ÷ id3gen |\n|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as spare:
        tables = Tables(options.shared, options.tables or Path(spare))
        for name in options.parts:
            # A child's peak memory starts at its parent's, so the parent stays small.
            worker = get_context("spawn").Process(target=parts[name], args=[tables])
            worker.start()
            worker.join()
            if worker.exitcode:
                raise SystemExit(worker.exitcode)


if __name__ == "__main__":
    main()
