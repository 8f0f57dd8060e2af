"""Time Parley's encoder against ONNX Runtime on the same model, texts and threads.

Prints a Markdown table. Exits with 1 if a vector kernel misses the target, or if
any kernel's vectors disagree with ONNX Runtime's.

Run: python bench/encoder/speed.py
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import IO

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

ROOT = Path(__file__).resolve().parents[2]
ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
WINDOW = 256
MAX_RATIO = 1.5
MIN_COSINE = 0.999
# ONNX Runtime is tried at each of these, and its fastest is the baseline.
BATCH_SIZES = (1, 8, 32)
# Its threads spin after a run, which would take the cores from the next one.
SETTLE_SECONDS = 0.2
HEADINGS = (
    "Texts",
    "Mean tokens",
    "Kernel",
    "Parley, ms a text",
    "ONNX Runtime, ms a text (batch)",
    "Ratio (range)",
    "Least cosine",
)

Vectors = NDArray[np.float32]
Run = Callable[[], tuple[float, Vectors]]


@dataclass(frozen=True)
class Workload:
    """Texts, and how many of them a caller hands over at once."""

    name: str
    texts: list[str]
    per_call: int


class Onnx:
    """The baseline, from text to unit vectors."""

    def __init__(self, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        weights = hf_hub_download(ONNX_MODEL, "onnx/model.onnx")
        self.session = onnxruntime.InferenceSession(
            weights, options, providers=["CPUExecutionProvider"]
        )
        vocabulary = hf_hub_download(ONNX_MODEL, "tokenizer.json")
        self.tokenizer = Tokenizer.from_file(vocabulary)
        # The file pads and cuts every text to a fixed length.
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()

    def tokens(self, text: str) -> list[int]:
        """Return the text's ids, markers included."""
        return list(self.tokenizer.encode(text).ids)

    def run(self, work: Workload, batch_size: int) -> tuple[float, Vectors]:
        """Embed in batches of like length, which need the least padding."""
        start = time.perf_counter()
        ids = [self.tokens(text) for text in work.texts]
        order = sorted(range(len(ids)), key=lambda i: len(ids[i]))
        batches = [
            self.embed([ids[i] for i in order[first : first + batch_size]])
            for first in range(0, len(order), batch_size)
        ]
        vectors = np.concatenate(batches)[np.argsort(order)]
        return time.perf_counter() - start, vectors

    def embed(self, batch: list[list[int]]) -> Vectors:
        """Return the direction of the mean of each text's tokens."""
        ids = np.zeros((len(batch), max(map(len, batch))), dtype=np.int64)
        for row, tokens in zip(ids, batch, strict=True):
            row[: len(tokens)] = tokens
        mask = ids != 0
        inputs = {
            "input_ids": ids,
            "attention_mask": mask.astype(np.int64),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self.session.run(None, inputs)[0]
        sums = (mask[:, None, :].astype(np.float32) @ states)[:, 0]
        vectors: Vectors = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors


class Parley:
    """The other end of main.go, which times itself."""

    def __init__(self, requests: IO[str], replies: IO[str]) -> None:
        self.requests, self.replies = requests, replies
        self.kernels: list[str] = json.loads(self.read())

    def read(self) -> str:
        """Return the next reply."""
        return self.replies.readline() or sys.exit("Parley's encoder stopped.")

    def run(self, work: Workload, kernel: str) -> tuple[float, Vectors]:
        """Embed on the given kernel."""
        request = {"kernel": kernel, "texts": work.texts, "per_call": work.per_call}
        print(json.dumps(request), file=self.requests, flush=True)
        reply = json.loads(self.read())
        return reply["seconds"], np.array(reply["vectors"], dtype=np.float32)


@contextmanager
def start_parley(threads: int) -> Iterator[Parley]:
    """Build and run main.go, which ends when its input closes."""
    with subprocess.Popen(
        ["go", "run", "./bench/encoder"],
        cwd=ROOT,
        env={**os.environ, "GOMAXPROCS": str(threads), "CGO_ENABLED": "0"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        assert process.stdin and process.stdout
        yield Parley(process.stdin, process.stdout)


def workloads(onnx: Onnx) -> list[Workload]:
    """Take the example roster's cells, alone and joined to fill the window."""
    with (ROOT / "examples/roster.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    columns = ("bio", "looking_for", "offering")
    cells = [row[column] for row in rows for column in columns if row[column]]
    joined = [""]
    for cell in cells:
        if len(onnx.tokens(f"{joined[-1]} {cell}")) > WINDOW:
            joined.append("")
        joined[-1] += f" {cell}"
    return [
        Workload("short", cells, len(cells)),
        Workload("long", joined, len(joined)),
        Workload("short, one a call", cells[:60], 1),
    ]


def take_turns(runs: list[Run], rounds: int) -> list[list[float]]:
    """Return each run's times. Turns spread the machine's noise over them all."""
    seconds: list[list[float]] = [[] for _ in runs]
    for turn in range(rounds):
        for i in np.roll(range(len(runs)), turn):
            time.sleep(SETTLE_SECONDS)
            seconds[i].append(runs[i]()[0])
    return seconds


def compare(
    work: Workload, onnx: Onnx, parley: Parley, kernels: list[str], rounds: int
) -> bool:
    """Print a row for each kernel, and report whether all met the targets."""
    sizes = [size for size in BATCH_SIZES if size == 1 or work.per_call > 1]
    runs: list[Run] = [partial(onnx.run, work, size) for size in sizes]
    runs += [partial(parley.run, work, kernel) for kernel in kernels]
    vectors = [run()[1] for run in runs]  # also warms both sides up
    seconds = take_turns(runs, rounds)

    best = min(range(len(sizes)), key=lambda i: median(seconds[i]))
    tokens = mean(len(onnx.tokens(text)) for text in work.texts)
    to_ms = 1000 / len(work.texts)
    met = True
    for i, kernel in enumerate(kernels, start=len(sizes)):
        ratios = np.divide(seconds[i], seconds[best])
        ratio = float(np.median(ratios))
        cosine = float((vectors[i] * vectors[best]).sum(axis=1).min())
        print_row(
            f"{len(work.texts)} {work.name}",
            f"{tokens:.0f}",
            kernel,
            f"{median(seconds[i]) * to_ms:.2f}",
            f"{median(seconds[best]) * to_ms:.2f} ({sizes[best]})",
            f"{ratio:.2f} ({ratios.min():.2f} to {ratios.max():.2f})",
            f"{cosine:.6f}",
        )
        met &= cosine >= MIN_COSINE and (ratio <= MAX_RATIO or kernel == "go")
    return met


def print_row(*cells: str) -> None:
    """Print a row of a Markdown table."""
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> int:
    """Run every workload and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--kernels", nargs="+", help="default: the vector kernels")
    args = parser.parse_args()
    if min(args.threads, args.rounds) < 1:
        parser.error("--threads and --rounds must be at least 1")

    onnx = Onnx(args.threads)
    with start_parley(args.threads) as parley:
        kernels = args.kernels or parley.kernels[:-1] or parley.kernels
        if not set(kernels) <= set(parley.kernels):
            parser.error(f"this processor runs only {', '.join(parley.kernels)}")
        print(
            f"ONNX Runtime {onnxruntime.__version__}; threads: {args.threads}; "
            f"rounds: {args.rounds}; this processor runs {', '.join(parley.kernels)}.\n"
        )
        print_row(*HEADINGS)
        print_row(*["---"] * len(HEADINGS))
        met = [compare(w, onnx, parley, kernels, args.rounds) for w in workloads(onnx)]
    if not all(met):
        print(f"Missed: ratio {MAX_RATIO} or cosine {MIN_COSINE}.", file=sys.stderr)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
