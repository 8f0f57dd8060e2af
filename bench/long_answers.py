"""Ranks the counterpart who fits only the last paragraph of a 30 KB answer.

A long answer is twenty abstracts from abstracts.csv, which a model wrote about
invented studies. Its counterpart wrote one line, or another abstract, on the last
topic. The rivals are people of other trades, and those who wrote on topics that the
seeker did not ask for.

When the long answer is the request, the rank is the counterpart's in its author's
scores. When it is the offer, the rank is its author's in the counterpart's scores,
and long answers without that topic are rivals too. A tie counts as a loss.

To save time, one roster holds every rotation, and people who fit the seeker in some
other way are left out of the ranking.
"""

import argparse
import math
import statistics
from collections import defaultdict
from typing import NamedTuple

from common import ROOT, WORK, Row, match, read_rows, write_roster

ABSTRACTS_IN_AN_ANSWER = 20
OTHER_TRADES = ["arts", "freelancers", "makers"]
BREAKS = {"blank lines": "\n\n", "line breaks": "\n", "none": " "}
FORMS = {"a line": "expertise", "an abstract": "other_abstract"}
THRESHOLD = 50  # the least score of an introduction

TOPICS = read_rows(ROOT / "bench" / "abstracts.csv")


class Writer(NamedTuple):
    email: str
    text: str
    topics: list[int]


class Outcome(NamedTuple):
    rank: float
    score: float
    best_rival: float


def long_writer(last: int, between: str) -> Writer:
    topics = [(last - back) % len(TOPICS) for back in reversed(range(ABSTRACTS_IN_AN_ANSWER))]
    return Writer(f"long{last}@example.org", between.join(TOPICS[topic]["abstract"] for topic in topics), topics)


def short_writer(topic: int, form: str) -> Writer:
    return Writer(f"{form}{topic}@example.org", TOPICS[topic][form], [topic])


def run(seekers: list[Writer], providers: list[Writer], flags: list[str]) -> dict[str, dict[str, float]]:
    """Returns each seeker's scores, by candidate."""
    people: list[Row] = [{"email": writer.email, "looking_for": writer.text} for writer in seekers]
    people += [{"email": writer.email, "offering": writer.text} for writer in providers]
    for trade in OTHER_TRADES:
        rows = read_rows(ROOT / "bench" / "rosters" / "tuning" / trade / "people.csv")
        people += [row | {"email": f"{trade}.{row['email']}"} for row in rows]
    roster, out = WORK / "long-answers.csv", WORK / "long-answers-scores.csv"
    write_roster(roster, [person | {"name": f"Person {number}"} for number, person in enumerate(people)])
    match(roster, "--scores", out, *flags)
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for row in read_rows(out):
        scores[row["seeker_email"]][row["candidate_email"]] = float(row["score"])
    return scores


def judge(scores: dict[str, float], wanted: Writer, left_out: set[str]) -> Outcome:
    rivals = [score for email, score in scores.items() if email not in left_out]
    score = scores.get(wanted.email)
    rank = math.inf if score is None else 1 + sum(rival >= score for rival in rivals)
    return Outcome(rank, score or 0, max(rivals, default=0))


def measure(side: str, between: str, lasts: range, flags: list[str]) -> dict[str, list[Outcome]]:
    """Returns an outcome for each last topic, by what the counterpart wrote."""
    long = [long_writer(last, between) for last in lasts]
    short = [short_writer(topic, form) for topic in range(len(TOPICS)) for form in FORMS.values()]
    seekers, providers = (long, short) if side == "request" else (short, long)
    if side == "offer":
        # Without these, only other trades would compete with the long answers.
        providers = providers + [short_writer(topic, "abstract") for topic in range(len(TOPICS))]
    scores = run(seekers, providers, flags)

    outcomes = defaultdict(list)
    for author in long:
        for name, form in FORMS.items():
            counterpart = short_writer(author.topics[-1], form)
            seeker, wanted = (author, counterpart) if side == "request" else (counterpart, author)
            fitting = {other.email for other in seekers + providers if set(other.topics) & set(seeker.topics)}
            outcomes[name].append(judge(scores[seeker.email], wanted, fitting))
    return outcomes


def figures(outcomes: list[Outcome]) -> list[str]:
    ranks, scores, rivals = zip(*outcomes, strict=True)
    return [
        f"{sum(rank == 1 for rank in ranks)}/{len(ranks)}",
        f"{sum(rank <= 3 for rank in ranks)}/{len(ranks)}",
        "unlisted" if math.isinf(max(ranks)) else str(max(ranks)),
        f"{sum(score >= THRESHOLD for score in scores)}/{len(scores)}",
        f"{statistics.median(scores):.0f}",
        f"{statistics.median(rivals):.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="put only every Nth topic last")
    parser.add_argument("--encoder", help="passed on to parley")
    args = parser.parse_args()
    flags = ["--encoder", args.encoder] if args.encoder else []
    titles = ["Long answer", "Breaks", "Counterpart wrote", "First", "Top 3", "Worst rank"]
    titles += [f"Scores {THRESHOLD} or more", "Median score", "Best rival's, median"]
    print("|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")
    for side in ("request", "offer"):
        for breaks, between in BREAKS.items():
            for form, outcomes in measure(side, between, range(0, len(TOPICS), args.every), flags).items():
                print("|", " | ".join([side, breaks, form, *figures(outcomes)]), "|", flush=True)


if __name__ == "__main__":
    main()
