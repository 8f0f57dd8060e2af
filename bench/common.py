"""What the benchmarks share: building Parley, running it, and reading CSV."""

import csv
import functools
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "bench" / ".work"
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
COLUMNS = ["name", "email", "bio", "location", "looking_for", "offering"]

Row = dict[str, str]

# The figures are the local tier's, and a key in the environment must not be spent on them.
os.environ.setdefault("PARLEY_LLM_URL", "none")


@functools.cache
def binary() -> Path:
    WORK.mkdir(exist_ok=True)
    path = WORK / "parley"
    subprocess.run(["go", "build", "-o", path, "./cmd/parley"], cwd=ROOT, check=True)
    return path


def match(roster: Path, *flags: str | Path) -> None:
    done = subprocess.run([binary(), "match", roster, *flags], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)


def read_rows(path: Path) -> list[Row]:
    csv.field_size_limit(1 << 20)
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def write_roster(path: Path, people: list[Row]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, COLUMNS, restval="")
        writer.writeheader()
        writer.writerows(people)
