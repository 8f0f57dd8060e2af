"""Counts the labelled pairs that Parley introduces.

Each folder holds people.csv and pairs.csv (a_email,b_email,verdict). The verdict
"meet" marks a pair that should be introduced; any other names a trap.
"""

import argparse
from collections import Counter
from pathlib import Path

from common import WORK, Row, binary, match, read_rows


def words(person: Row) -> str:
    return " | ".join(person[column] for column in ("bio", "location", "looking_for", "offering"))


def count(folder: Path, flags: list[str], explain: bool) -> Counter[str]:
    binary()
    out = WORK / "pairs.csv"
    match(folder / "people.csv", "--out", out, *flags)
    made = {frozenset((row["seeker_email"], row["candidate_email"])): row for row in read_rows(out)}
    people = {row["email"]: row for row in read_rows(folder / "people.csv")}
    counts = Counter(people=len(people), introductions=len(made))
    for row in read_rows(folder / "pairs.csv"):
        introduced = made.pop(frozenset((row["a_email"], row["b_email"])), None)
        kind = "meet" if row["verdict"] == "meet" else "trap"
        counts[kind] += 1
        counts[f"{kind} made"] += introduced is not None
        if explain and (introduced is None) == (kind == "meet"):
            print(f"{row['verdict']}\n  {words(people[row['a_email']])}\n  {words(people[row['b_email']])}")
    if explain:
        for row in made.values():
            print(f"unlabelled {row['score']}: {row['reason']}")
    return counts


def line(name: str, c: Counter[str]) -> str:
    met, traps = f"{c['meet made']}/{c['meet']}", f"{c['trap made']}/{c['trap']}"
    return f"| {name} | {c['people']} | {met} | {traps} | {c['introductions']} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--encoder", help="passed on to parley")
    parser.add_argument("--explain", action="store_true", help="print each miss, trap and unlabelled introduction")
    args = parser.parse_args()
    flags = ["--encoder", args.encoder] if args.encoder else []
    results = {folder.name: count(folder, flags, args.explain) for folder in args.folders}
    print("| Roster | People | Met | Traps sprung | Introductions |\n|---|---|---|---|---|")
    for name, counts in results.items():
        print(line(name, counts))
    print(line("All", sum(results.values(), Counter())))


if __name__ == "__main__":
    main()
