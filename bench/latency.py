"""Times create_intent to a pending introduction in a large network, and an idle server's CPU.

The baseline is ONNX Runtime embedding one 32-token sentence on one core. Linux only.
"""

import argparse
import shutil
import statistics
import time

import numpy
import onnxruntime  # type: ignore[import-untyped]
from common import WORK, binary, match, write_roster
from huggingface_hub import hf_hub_download
from scale import invent
from serving import Server, serving

PATIENCE = 3.0
TRADES = """plumber electrician bookkeeper translator illustrator photographer statistician copywriter caterer
    physiotherapist upholsterer ghostwriter welder beekeeper architect recruiter roofer dietitian proofreader animator"""


def baseline() -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), options)
    ones = numpy.ones((1, 32), dtype=numpy.int64)
    inputs = {"input_ids": ones * 2000, "attention_mask": ones, "token_type_ids": ones * 0}
    times = []
    for _ in range(200):
        began = time.perf_counter()
        session.run(None, inputs)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def introduced(server: Server, key: str) -> bool:
    return bool(server.call(key, "GET", "/api/opportunities?status=pending")["opportunities"])


def introduce(server: Server, key: str, network: str, wish: str) -> float | None:
    """Returns the seconds until a new member's wish has an introduction, if it gets one."""
    server.call(key, "POST", f"/api/networks/{network}/join")
    time.sleep(0.2)
    began = time.perf_counter()
    query = {"description": wish, "networkId": network, "autoApprove": True}
    server.call(key, "POST", "/api/tools/create_intent", {"query": query})
    while time.perf_counter() - began < PATIENCE:
        if introduced(server, key):
            return time.perf_counter() - began
        time.sleep(0.01)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=10000)
    args = parser.parse_args()
    wishes = [form.format(trade) for form in ("Looking for a {}", "We need an experienced {} to help us") for trade in TRADES.split()]

    program, data, roster = binary(), WORK / "latency", WORK / "latency.csv"
    shutil.rmtree(data, ignore_errors=True)
    write_roster(roster, invent(args.members))
    match(roster, "--data", data)
    unit = baseline()
    with serving(program, data) as server:
        admin = server.new_key("admin", "--key", "cli", "--admin")
        network = next(row["id"] for row in server.call(admin, "GET", "/api/networks")["networks"] if not row["isPersonal"])
        server.call(admin, "PUT", f"/api/networks/{network}", {"joinPolicy": "anyone"})
        keys = [server.new_key(f"newcomer{i}", "--key", "cli") for i in range(len(wishes))]
        results = [introduce(server, key, network, wish) for key, wish in zip(keys, wishes, strict=True)]
        before = server.cpu_seconds()
        time.sleep(30)
        idle = (server.cpu_seconds() - before) / 30
        for key, wish, seconds in zip(keys, wishes, results, strict=True):
            if seconds is None:
                print("Introduced late:" if introduced(server, key) else "Fits nobody:", wish)
    times = sorted(seconds for seconds in results if seconds is not None)
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"{len(times)} of {len(wishes)} wishes were introduced within {PATIENCE:.0f} s; baseline {unit * 1000:.1f} ms")
    print(f"median {median * 1000:.0f} ms ({median / unit:.0f}x), p95 {p95 * 1000:.0f} ms ({p95 / unit:.0f}x); idle {idle:.1%} of a core")


if __name__ == "__main__":
    main()
