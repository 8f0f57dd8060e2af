"""Times parley match against a script that only embeds the same cells.

People are drawn from the tuning rosters. Each cell gets a random pair of words,
so that no two are the same and Parley can reuse no vector.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from common import MODEL, ROOT, WORK, Row, binary, read_rows, write_roster


def invent(size: int) -> list[Row]:
    chance = random.Random(size)
    rosters = sorted((ROOT / "bench" / "rosters" / "tuning").glob("*/people.csv"))
    samples = [row for path in rosters for row in read_rows(path)]
    vocabulary = sorted({word for row in samples for word in re.findall(r"[a-z]{5,}", row["bio"] + " " + row["offering"])})
    people = []
    for number in range(size):
        person = chance.choice(samples) | {"name": f"Person {number}", "email": f"person{number}@example.org"}
        for column in ("bio", "looking_for", "offering"):
            if person[column]:
                person[column] = " ".join([person[column].rstrip(".!?") + ",", *chance.sample(vocabulary, 2)])
        people.append(person)
    return people


def measure(command: list[str | Path]) -> tuple[float, float]:
    """Returns a command's seconds and its peak memory in MB."""
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - began, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10000])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    # Both sides download their model before the clock starts.
    measure([binary(), "match", ROOT / "examples" / "roster.csv"])
    measure([sys.executable, "-c", f"import sentence_transformers as s; s.SentenceTransformer('{MODEL}')"])
    print("| People | Parley, s | Embedding alone, s | Ratio | Parley's peak, MB | Introductions |\n|---|---|---|---|---|---|")
    for size in args.sizes:
        roster, out = WORK / f"scale-{size}.csv", WORK / "scale-out.csv"
        write_roster(roster, invent(size))
        ours, theirs = [], []
        for _ in range(args.rounds):
            ours.append(measure([binary(), "match", roster, "--out", out]))
            theirs.append(measure([sys.executable, ROOT / "bench" / "embed.py", roster]))
        seconds, peer = (statistics.median(run[0] for run in runs) for runs in (ours, theirs))
        peak, made = max(run[1] for run in ours), len(read_rows(out))
        print(f"| {size} | {seconds:.1f} | {peer:.1f} | {seconds / peer:.2f} | {peak:.0f} | {made} |", flush=True)


if __name__ == "__main__":
    main()
