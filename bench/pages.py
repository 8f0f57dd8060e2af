"""Times the web app's main pages in a large community against a small one, and weighs a first load.

Both servers run at once and are asked in turn, so that they share whatever else the machine does. Linux only.
"""

import argparse
import contextlib
import re
import shutil
import statistics
import time
import urllib.request
from dataclasses import dataclass

from common import WORK, binary, match, read_rows, write_roster
from scale import invent
from serving import DIRECT, Server, serving

PASSWORD = "a password for measuring"
SMALL = 100
MEMBER_PAGES = """/ /intents /intents/{intent} /introductions /o/{introduction} /messages /chat/{conversation} /inbox
    /networks /networks/{network} /networks/{network}/members /u/{other} /agents /settings"""
ORGANISER_PAGES = "/networks/{network}/dashboard /networks/{network}/roster /networks/{network}/members"


@dataclass
class Visitor:
    server: Server
    token: str

    def fetch(self, path: str) -> bytes:
        headers = {"Cookie": f"parley_session={self.token}", "Accept-Encoding": "gzip"}
        with DIRECT.open(urllib.request.Request(self.server.url + path, headers=headers)) as response:
            if response.url != self.server.url + path:
                raise SystemExit(f"{path} led to {response.url}")
            return bytes(response.read())

    def seconds(self, path: str) -> float:
        began = time.perf_counter()
        self.fetch(path)
        return time.perf_counter() - began


def sign_in(server: Server, email: str, *flags: str) -> Visitor:
    server.new_key(email.partition("@")[0], "--password", PASSWORD, *flags)
    return Visitor(server, server.call("", "POST", "/api/auth/sign-in", {"email": email, "password": PASSWORD})["token"])


def settle(server: Server) -> None:
    """Claiming an account changes its profile, and matching anew would be timed with the first pages."""
    used = -1.0
    while server.cpu_seconds() - used > 0.2:
        used = server.cpu_seconds()
        time.sleep(2)


def community(size: int, stack: contextlib.ExitStack) -> dict[str, tuple[Visitor, str]]:
    """Serves a matched roster in which two people have met, and returns who opens each page at which path."""
    data, roster, pairs = WORK / f"pages{size}", WORK / f"pages{size}.csv", WORK / f"pages{size}-pairs.csv"
    shutil.rmtree(data, ignore_errors=True)
    write_roster(roster, invent(size))
    match(roster, "--data", data, "--out", pairs)
    server = stack.enter_context(serving(binary(), data))
    best = read_rows(pairs)[0]
    organiser = sign_in(server, "organiser@example.org", "--admin")
    member, other = sign_in(server, best["seeker_email"]), sign_in(server, best["candidate_email"])
    other_id = server.call(other.token, "GET", "/api/auth/me")["user"]["id"]
    found = server.call(member.token, "POST", "/api/tools/list_opportunities", {"query": {}})["data"]["opportunities"]
    met = next(row for row in found if row["counterpart"]["id"] == other_id)
    for person in (member, other):
        answer = server.call(person.token, "POST", f"/api/opportunities/{met['opportunityId']}/start-chat")
    settle(server)
    ids = {
        "network": met["networkId"],
        "intent": met["intentId"],
        "introduction": met["opportunityId"],
        "conversation": answer["conversationId"],
        "other": other_id,
    }
    return {page: (member, page.format(**ids)) for page in MEMBER_PAGES.split()} | {
        f"{page} (organiser)": (organiser, page.format(**ids)) for page in ORGANISER_PAGES.split()
    }


def first_load(visitor: Visitor, path: str) -> int:
    page = visitor.fetch(path)
    linked = set(re.findall(r'(?:href|src)="(/assets/[^"]+|/manifest[^"]+)"', page.decode()))
    return len(page) + sum(len(visitor.fetch(asset)) for asset in linked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=10000)
    parser.add_argument("--requests", type=int, default=200)
    args = parser.parse_args()
    with contextlib.ExitStack() as stack:
        small, large = community(SMALL, stack), community(args.members, stack)
        print(f"| Page | p95 at {SMALL} | at {args.members:,} | Ratio | First load |\n|---|---|---|---|---|")
        for page in small:
            times = [[visitor.seconds(path) for visitor, path in (small[page], large[page])] for _ in range(args.requests)]
            low, high = (statistics.quantiles(column, n=20)[-1] * 1000 for column in zip(*times, strict=True))
            print(f"| `{page}` | {low:.1f} ms | {high:.1f} ms | {high / low:.1f} | {first_load(*large[page]) / 1000:.0f} KB |")


if __name__ == "__main__":
    main()
