"""Compares Parley's ranking with BM25 and with plain cosine on the same encoder.

The folder holds people.csv and judgments.csv (seeker_email,candidate_email,grade).
"""

import argparse
import math
import re
from collections import Counter, defaultdict
from pathlib import Path

from common import MODEL, WORK, Row, binary, match, read_rows

Scores = dict[str, dict[str, float]]


def parley(folder: Path, *flags: str) -> Scores:
    binary()
    match(folder / "people.csv", "--scores", WORK / "scores.csv", *flags)
    scores: Scores = defaultdict(dict)
    for row in read_rows(WORK / "scores.csv"):
        scores[row["seeker_email"]][row["candidate_email"]] = float(row["score"])
    return scores


def cosine(seekers: list[Row], candidates: list[Row]) -> Scores:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(MODEL)
    wants = model.encode([row["looking_for"] for row in seekers], normalize_embeddings=True)
    offers = model.encode([row["offering"] for row in candidates], normalize_embeddings=True)
    emails = [row["email"] for row in candidates]
    return {row["email"]: dict(zip(emails, (offers @ want).tolist(), strict=True)) for row, want in zip(seekers, wants, strict=True)}


def bm25(seekers: list[Row], candidates: list[Row], k1: float = 1.2, b: float = 0.75) -> Scores:
    documents = {row["email"]: Counter(re.findall(r"\w+", row["offering"].lower())) for row in candidates}
    having = Counter(word for document in documents.values() for word in document)
    mean = sum(document.total() for document in documents.values()) / len(documents)

    def weight(word: str, document: Counter[str]) -> float:
        rarity = math.log(1 + (len(documents) - having[word] + 0.5) / (having[word] + 0.5))
        return rarity * document[word] / (document[word] + k1 * (1 - b + b * document.total() / mean))

    queries = {row["email"]: re.findall(r"\w+", row["looking_for"].lower()) for row in seekers}
    return {
        seeker: {email: sum(weight(word, document) for word in words) for email, document in documents.items()}
        for seeker, words in queries.items()
    }


def ndcg(scores: dict[str, float], grades: dict[str, float], depth: int = 10) -> float:
    """Candidates with equal scores share their mean grade, as if shuffled."""
    tied = defaultdict(list)
    for email, score in scores.items():
        tied[score].append(grades.get(email, 0))
    gains = [sum(tied[score]) / len(tied[score]) for score in sorted(tied, reverse=True) for _ in tied[score]]

    def discounted(ranked: list[float]) -> float:
        return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(ranked[:depth]))

    return discounted(gains) / discounted(sorted(grades.values(), reverse=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    people = read_rows(folder / "people.csv")
    seekers, candidates = ([row for row in people if row[column]] for column in ("looking_for", "offering"))
    grades: Scores = defaultdict(dict)
    for row in read_rows(folder / "judgments.csv"):
        grades[row["seeker_email"]][row["candidate_email"]] = float(row["grade"])

    print("| Method | nDCG@10 |\n|---|---|")
    for name, scores in {
        "BM25": bm25(seekers, candidates),
        "Parley, keywords only": parley(folder, "--encoder", "none"),
        "Plain cosine": cosine(seekers, candidates),
        "Parley": parley(folder),
        "Parley, all-MiniLM-L12-v2": parley(folder, "--encoder", "all-MiniLM-L12-v2"),
    }.items():
        mean = sum(ndcg(scores.get(seeker, {}), related) for seeker, related in grades.items()) / len(grades)
        print(f"| {name} | {mean:.3f} |")


if __name__ == "__main__":
    main()
