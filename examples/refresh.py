"""Compile every example again: python examples/refresh.py [FOLDER TO WRITE TO]"""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
USUAL = ["classifier.py", "classifier.sql", "rules.txt", "model.json"]
EXAMPLES = {
    "play-tennis": ([], USUAL),
    "loan": (["--classic"], USUAL),
    "refunds": (
        ["--dialect", "postgres", "--as", "view", "--table", "claims", "--typed"],
        [*USUAL, "rules.md", "rules.csv", "tree.mmd"],
    ),
}

for name, (flags, files) in EXAMPLES.items():
    folder = Path(sys.argv[1] if sys.argv[1:] else HERE, name)
    folder.mkdir(exist_ok=True)
    outputs = [f"--output={folder / file}" for file in files]
    command = [sys.executable, "-m", "id3gen", "compile", HERE / name / "data.csv"]
    subprocess.run([*command, *flags, *outputs], check=True)
