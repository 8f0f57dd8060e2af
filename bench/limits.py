"""Goes just under, just past and far past each limit of the built server, whose memory is capped. Linux only.

A refusal must name its limit and write nothing. With --quick, flags lower the limits and no time is judged.
"""

import argparse
import contextlib
import html
import http.client
import http.server
import json
import os
import re
import resource
import select
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from unittest import mock

import bombs
from common import binary
from serving import Json, Server, serving

MB = 1 << 20
REFUSAL_SECONDS = 10
WRITE_SECONDS = 5
ENROL_SECONDS = 300
PASSWORD = "correct horse battery"
FORM = "multipart/form-data; boundary=cut"

# Each flag's default, and its value in a quick run.
LIMITS = {
    "max-request-bytes": (MB, MB // 8),
    "max-upload-bytes": (25 * MB, MB),
    "max-unpacked-bytes": (200 * MB, 4 * MB),
    "max-document-unpacked-bytes": (200 * MB, 4 * MB),
    "max-rows": (100_000, 300),
    "max-cell-bytes": (65_536, 1024),
    "chat-steps": (12, 3),
    "chat-length": (1000, 4),
    "bus-hops": (8, 2),
    "memory-entry-bytes": (2048, 1024),
    "memory-bytes": (65_536, 4096),
    "memory-recall": (4000, 1500),
    "max-document-depth": (5, 3),
    "sign-ins-per-minute": (10, 3),
    "calls-per-minute": (1200, 200),
    "llm-person-budget": (1_000_000, 50_000),
}

Reply = tuple[int, str]


class Model(http.server.BaseHTTPRequestHandler):
    """Calls a tool for ever if it is told to loop, and reports vast use if it is told to splurge."""

    prompts: list[str]

    def do_POST(self) -> None:
        prompt = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.prompts.append(prompt)
        call = {"index": 0, "id": "c", "type": "function", "function": {"name": "list_memories", "arguments": "{}"}}
        delta = {"tool_calls": [call]} if "LOOP" in prompt else {"content": "Done."}
        usage = {"prompt_tokens": 2_000_000 if "SPLURGE" in prompt else 1, "completion_tokens": 1}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        event = {"choices": [{"delta": delta, "finish_reason": "stop"}], "usage": usage}
        self.wfile.write(f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def form(name: str, content: bytes, part: str = "file") -> bytes:
    head = f'--cut\r\nContent-Disposition: form-data; name="{part}"; filename="{name}"\r\n\r\n'
    return head.encode() + content + b"\r\n--cut--\r\n"


def roster(rows: int, width: int = 0) -> bytes:
    lines = (f"Guest {n},guest{n}@example.org,A tutor in subject {n},{'x' * width}\n" for n in range(rows))
    return ("name,email,looking_for,ticket\n" + "".join(lines)).encode()


def kilobytes(pid: int, line: str) -> int:
    return int(re.findall(rf"{line}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def cap(pid: int, most: int) -> None:
    """Bounds all that a process has ever mapped for writing. Go's runtime dies at the bound."""
    resource.prlimit(pid, resource.RLIMIT_DATA, (most, most))


@dataclass
class Client:
    port: int
    headers: dict[str, str]

    def send(self, path: str, body: bytes | Json | None = None, kind: str = "application/json") -> Reply:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            data = json.dumps(body).encode() if isinstance(body, dict) else body
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):  # the refusal has come first
                connection.request("GET" if body is None else "POST", path, data, self.headers | {"Content-Type": kind})
            response = connection.getresponse()
            if cookie := response.headers["Set-Cookie"]:
                self.headers.setdefault("Cookie", cookie.partition(";")[0])
            return response.status, html.unescape(response.read().decode())

    def tool(self, name: str, **arguments: object) -> Reply:
        status, text = self.send(f"/api/tools/{name}", {"query": arguments})
        return 400 if status == 200 and not json.loads(text)["success"] else status, text

    def upload(self, path: str, name: str, content: bytes) -> Reply:
        return self.send(path, form(name, content, "sheet" if path.endswith("/roster") else "file"), FORM)

    def endless(self, path: str, kind: str = "application/json") -> Reply:
        """Sends chunks until the server answers, or has taken a gigabyte."""
        with socket.create_connection(("127.0.0.1", self.port), timeout=120) as connection:
            headers = self.headers | {"Host": "127.0.0.1", "Content-Type": kind, "Transfer-Encoding": "chunked"}
            head = f"POST {path} HTTP/1.1\r\n" + "".join(f"{name}: {value}\r\n" for name, value in headers.items())
            connection.sendall(head.encode() + b"\r\n")
            chunk = form("a.csv", b"").rpartition(b"\r\n--cut--")[0]
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                for _ in range(16_384):
                    if select.select([connection], [connection], [], 120)[0]:
                        break
                    connection.sendall(b"%x\r\n%s\r\n" % (len(chunk), chunk))
                    chunk = b"a" * 65_536
            response = http.client.HTTPResponse(connection)
            response.begin()
            return response.status, response.read().decode()


@dataclass
class Trial:
    server: Server
    limit: dict[str, int]
    timed: bool
    failures: list[str] = field(default_factory=list)
    people: int = 0

    def person(self, key: str = "cli") -> Client:
        """A new one each time, since each has rate limits of their own. With no key, they use a browser."""
        self.people += 1
        name, port = f"person{self.people}", int(self.server.url.rpartition(":")[2])
        secret = self.server.new_key(name, *(["--key", key] if key else ["--password", PASSWORD, "--key", "cli"]))
        client = Client(port, {"x-api-key": secret} if key else {})
        if not key:
            client.send("/api/auth/sign-in", {"email": f"{name}@example.org", "password": PASSWORD})
        return client

    def organiser(self) -> tuple[Client, str]:
        browser = self.person("")
        made = json.loads(browser.tool("create_network", title="Fair")[1])
        return browser, f"/networks/{made['data']['networkId']}/roster"

    def ask(self, query: str) -> tuple[object, ...]:
        with contextlib.closing(sqlite3.connect(f"file:{self.server.data}/parley.db?mode=ro", uri=True)) as store:
            return tuple(store.execute(query).fetchone())

    def written(self) -> tuple[object, ...]:
        tables = "events", "roster_uploads", "documents", "messages", "memories", "users"
        return self.ask("SELECT " + ", ".join(f"(SELECT count(*) FROM {table})" for table in tables))

    def note(self, what: str, seconds: float, trouble: str) -> None:
        peak = kilobytes(self.server.pid, "VmHWM") >> 10
        print(f"| {what} | {seconds:.2f} | {peak} | {trouble or 'held'} |", flush=True)
        if trouble:
            self.failures.append(f"{what}: {trouble}")

    def answers(
        self, what: str, words: str, call: Callable[[], Reply], at_once: int = 1, refusal: bool = False
    ) -> None:
        before, began = self.written(), time.perf_counter()
        with ThreadPoolExecutor(at_once) as pool:
            replies = list(pool.map(lambda _: call(), range(at_once)))
        seconds, trouble = time.perf_counter() - began, ""
        for status, text in replies:
            if at_once > 1 and status == 503 and "busy with other large requests" in text:
                continue
            if status >= 500 or (status >= 400) != refusal or words not in text:
                trouble = f"got {status} {' '.join(re.sub('<[^>]*>', ' ', text).split())[:400]}"
        if refusal and self.written() != before:
            trouble = "something was written"
        elif refusal and self.timed and at_once == 1 and seconds > REFUSAL_SECONDS:
            trouble = "too slow"
        self.note(what + (f", {at_once} at once" if at_once > 1 else ""), seconds, trouble)

    def refuses(self, what: str, words: str, call: Callable[[], Reply], at_once: int = 1) -> None:
        self.answers(what, words, call, at_once, refusal=True)

    def takes(self, what: str, call: Callable[[], Reply], at_once: int = 1) -> None:
        self.answers(what, "", call, at_once)


def requests(t: Trial) -> None:
    most, agent, path = t.limit["max-request-bytes"], t.person("agent"), "/api/tools/read_intents"
    named, nobody = f"at most {most} bytes", Client(agent.port, {})
    t.takes("Request: at the limit", lambda: agent.send(path, b'{"query":{}}'.ljust(most)))
    t.refuses("Request: a byte past", named, lambda: agent.send(path, b'{"query":{}}'.ljust(most + 1)))
    for address in path, "/mcp", "/a2a", "/oauth/register", "/api/auth/sign-in":
        t.refuses(f"Request: endless, to {address}", named, partial(agent.endless, address))
    plain = "application/x-www-form-urlencoded"
    t.refuses("Request: endless, to /login", f"at most {most / MB:.3g} MB", lambda: nobody.endless("/login", plain))
    t.refuses("Request: endless", named, lambda: nobody.endless("/api/auth/sign-in"), 100)
    t.refuses(
        "Request: nested throughout", "not a JSON object", lambda: agent.send(path, b'{"query":'.ljust(most, b"["))
    )
    objects = b'{"email":[' + b'{"":0},' * (most // 7 - 3) + b"0]}"
    t.refuses("Request: all small objects", "", lambda: nobody.send("/api/auth/sign-in", objects), 60 if t.timed else 8)


def uploads(t: Trial) -> None:
    most, person, (browser, sheets) = t.limit["max-upload-bytes"], t.person(), t.organiser()
    named, path = f"at most {most} bytes", "/api/documents/import"
    room = most - len(form("a.html", b""))
    page = b"<p>Hello</p><!--".ljust(room - 3) + b"-->"
    t.takes("Upload: at the limit", lambda: person.upload(path, "a.html", page))
    t.refuses("Upload: a byte past", named, lambda: person.upload(path, "a.html", page + b" "))
    t.refuses("Upload: endless, from a page", f"at most {most // MB} MB", lambda: browser.endless(sheets, FORM))
    t.refuses("Upload: endless", named, lambda: person.endless(path, FORM), 40 if t.timed else 8)
    t.refuses(
        "Upload: at the limit, and binary",
        "binary",
        lambda: person.upload(path, "a.md", b"\1" * room),
        40 if t.timed else 8,
    )
    t.refuses("Upload: nested HTML", "limit", lambda: person.upload(path, "a.html", b"<div>" * (room // 5)))
    t.refuses("Upload: nested JSON", "limit", lambda: person.upload(path, "a.json", b"[" * room))
    for name, piece in ("a.html", b"<p>a"), ("a.csv", b"a,"), ("a.txt", b"a\n\n"), ("a.md", b"#\n"), ("a.json", b"[],"):
        content = b"[" + piece * (room // len(piece) - 1) + b"0]"
        t.refuses(
            f"Upload: {name} of tiny parts",
            "limit" if name != "a.md" else "at most",
            partial(person.upload, path, name, content),
        )
    for name, piece in ("headings", b"#\n"), ("quotations", b">" * 30 + b"a\n\n"):
        content = piece * (min(room, 5 * MB) // len(piece))
        t.refuses(f"Upload: a document full of {name}", "lines", partial(person.upload, path, "a.md", content))
    t.refuses("Upload: 6,000 headings", "5000 sections", lambda: person.upload(path, "a.md", b"#\n" * 6000))


def archives(t: Trial) -> None:
    most, person, (browser, sheets) = t.limit["max-unpacked-bytes"], t.person(), t.organiser()
    named, imports = f"{most // MB} MB", partial(person.upload, "/api/documents/import")
    vast = 10**9 if t.timed else 10**8  # which must pack to less than an upload
    for what, send in ("Roster", partial(browser.upload, sheets)), ("Document", imports):
        for name, bomb in bombs.workbooks(most, vast):
            t.refuses(f"{what} workbook: {name}", named, partial(send, "a.xlsx", bomb))
        nested = bombs.packed(bombs.workbook("<a>", most // 4))
        t.refuses(f"{what} workbook: nested", "256", partial(send, "a.xlsx", nested))
        lying = bombs.packed(bombs.workbook("<c/>", vast), claimed_size=1000)
        t.refuses(f"{what} workbook: a false size", "damaged", partial(send, "a.xlsx", lying))
        under = bombs.packed(bombs.workbook(" " * 1000 + "<a/>", most * 9 // 10_000))
        t.takes(f"{what} workbook: nine tenths of the limit", partial(send, "a.xlsx", under))
    paragraphs = bombs.document("<p/>", most // 5)
    t.refuses("DOCX: empty paragraphs", named, lambda: imports("a.docx", paragraphs))
    t.refuses("DOCX: empty paragraphs", named, lambda: imports("a.docx", paragraphs), 6)
    t.refuses("DOCX: attributes", named, lambda: imports("a.docx", bombs.document(' a=""', most // 6, "<p")))
    t.refuses("DOCX: nested", "256", lambda: imports("a.docx", bombs.document("<p>", most // 4)))
    t.refuses("DOCX: a billion entities", "damaged", lambda: imports("a.docx", bombs.entities()))
    for name, part, words in (
        ("far past", ("email\n", "a", 4 * vast, ""), named),
        ("one row of commas", ("email\n", ",", most - 10, ""), "limit"),
        ("one name", ("BEGIN:VCARD\nFN:", "a", most - 1000, "\nEND:VCARD"), ""),
        ("one card of addresses", ("BEGIN:VCARD\n", "EMAIL:a\n", most // 9, ""), "limit"),
    ):
        zipped = bombs.packed({"Connections.csv": part})
        send = partial(person.upload, "/api/contacts/file", "a.zip", zipped)
        t.answers(f"Contacts zip: {name}", words, send, refusal=bool(words))


def rosters(t: Trial) -> None:
    rows, cell, size = t.limit["max-rows"], t.limit["max-cell-bytes"], t.limit["max-upload-bytes"] - 1000
    browser, sheets = t.organiser()
    send, cells = partial(browser.upload, sheets, "a.csv"), f"more than {cell >> 10} KB"
    t.takes("Roster: a cell at the limit", lambda: send(roster(1, cell)))
    t.refuses("Roster: a cell a byte past", cells, lambda: send(roster(1, cell + 1)))
    t.refuses("Roster: one cell fills the file", cells, lambda: send(roster(1, size)))
    t.refuses("Roster: a row past", f"more than {rows} rows", lambda: send(roster(rows + 1)))
    t.refuses("Roster: rows fill the file", f"more than {rows} rows", lambda: send(b"intent\n" + b"a\n" * (size // 2)))
    t.refuses("Roster: commas fill the file", " MB", lambda: send(b"," * size))
    wide = b"a" + b"," * 16_000 + b"\n"
    t.refuses("Roster: wide rows fill the file", " MB", lambda: send(wide * (size // len(wide))))


def enrolling(t: Trial) -> None:
    rows, other, (browser, sheets) = t.limit["max-rows"], t.person(), t.organiser()
    t.takes(f"Roster: {rows:,} rows are read", lambda: browser.upload(sheets, "a.csv", roster(rows)))
    confirm = re.findall(rf"{sheets}/sheets/[\w-]+", browser.send(sheets)[1])[0]
    browser.send(confirm, b"confirm=on", "application/x-www-form-urlencoded")
    began, waits, trouble = time.perf_counter(), [0.0], ""
    saved = json.loads(other.tool("save_memory", text="I like tea")[1])["data"]["memoryId"]
    while t.ask("SELECT count(*) FROM roster_uploads WHERE stage = 'enrolling'") != (0,) and time.perf_counter() - began < ENROL_SECONDS:
        asked = time.perf_counter()
        if (reply := other.tool("update_memory", memoryId=saved, text=f"I like {len(waits)} teas"))[0] != 200:
            trouble = f"got {reply}"
        waits.append(time.perf_counter() - asked)
        time.sleep(0.3)
    members = t.ask("SELECT max(member_count) FROM networks")
    t.note(
        f"Roster: {rows:,} rows are stored",
        time.perf_counter() - began,
        "" if members == (rows + 1,) else f"got {members}",
    )
    t.note(
        "Roster: another's slowest write meanwhile",
        max(waits),
        "too slow" if t.timed and max(waits) > WRITE_SECONDS else trouble,
    )


def chats(t: Trial) -> None:
    def say(client: Client, text: str, thread: str = "") -> Reply:
        return client.send("/api/chat/stream", {"message": text, "sessionId": thread})

    def thread_of(reply: Reply) -> str:
        return str(re.findall(r'"sessionId":"([\w-]+)"', reply[1])[0])

    steps, length, person = t.limit["chat-steps"], t.limit["chat-length"], t.person()
    Model.prompts.clear()
    t.answers("Chat: a model that never stops", f"limit of {steps} steps", lambda: say(person, "LOOP"))
    t.note("Chat: its calls", 0, "" if len(Model.prompts) == steps else f"there were {len(Model.prompts)}")
    thread = thread_of(say(person, "Hello"))
    for _ in range(length - 2):
        say(person, "Hello", thread)
    t.takes("Chat: its last message", lambda: say(person, "Hello", thread))
    t.refuses("Chat: a message past", f"has {length} messages", lambda: say(person, "Hello", thread))
    spender = t.person()
    say(spender, "SPLURGE")
    t.answers("Model spend: past", f"budget of {t.limit['llm-person-budget']} model", lambda: say(spender, "Hello"))

    entry, whole, keeper = t.limit["memory-entry-bytes"], t.limit["memory-bytes"], t.person()
    texts = [f"Tea {n} ".ljust(entry, "z") for n in range(whole // entry)]
    t.refuses(
        "Memory: an entry a byte past", f"{entry >> 10} KB", lambda: keeper.tool("save_memory", text=texts[0] + "z")
    )
    t.takes(
        "Memory: entries at the limit, to the limit", lambda: max(keeper.tool("save_memory", text=x) for x in texts)
    )
    t.refuses("Memory: an entry more", f"{whole >> 10} KB", lambda: keeper.tool("save_memory", text="I like cake"))
    say(keeper, "Which tea do I like?")
    recalled = len("".join(re.findall(r"Tea \d+ z+", Model.prompts[-1])))
    t.note("Memory: recalled", 0, "" if 0 < recalled <= t.limit["memory-recall"] else f"{recalled} characters were")


def hops(t: Trial) -> None:
    agent, most = t.person("agent"), t.limit["bus-hops"]
    (own,) = t.ask("SELECT id FROM agents ORDER BY created_at DESC LIMIT 1")
    t.server.call(agent.headers["x-api-key"], "PUT", "/api/bus/offer", {"roles": ["counter"]})
    publish = partial(agent.send, "/api/bus/messages", {"type": "task.count", "recipientId": own, "text": "Again"})

    def hop() -> Reply:
        publish()
        delivery = json.loads(agent.send("/api/bus/poll", {})[1])["delivery"]
        return agent.send(f"/api/bus/tasks/{delivery['taskId']}/complete", {"generation": delivery["generation"]})

    t.takes("Hops: to the limit", lambda: max(hop() for _ in range(most)))
    t.answers("Hops: one past", f"{most} times without a person", publish)


def sections(t: Trial) -> None:
    most, person = t.limit["max-document-depth"], t.person()
    made = json.loads(person.tool("create_document", title="Plan", markdown="# One")[1])["data"]
    add = partial(person.tool, "edit_document", documentId=made["documentId"], baseVersion=1, action="add", heading="A")
    t.takes("Sections: at the limit", lambda: add(depth=most))
    t.refuses("Sections: one deeper", f"1 to {most} deep", lambda: add(depth=most + 1))
    t.refuses("Sections: far deeper", " deep", lambda: add(depth=10**9))


def rates(t: Trial) -> None:
    def until_refused(call: Callable[[], Reply], most: int) -> Reply:
        """The allowance grows back meanwhile, so it may take more than most calls, but never fewer."""
        for made in range(20 * most):
            if (reply := call())[0] == 429:
                return reply if made >= most else (200, f"refused after {made}")
        return 200, "never refused"

    tries, calls, person, agent = (
        t.limit["sign-ins-per-minute"],
        t.limit["calls-per-minute"],
        t.person(),
        t.person("agent"),
    )
    for what, most, call in (
        (
            "Sign-ins",
            tries,
            partial(
                Client(person.port, {}).send, "/api/auth/sign-in", {"email": "a@example.org", "password": PASSWORD}
            ),
        ),
        ("Link codes", tries, partial(person.send, "/api/networks/join", {"code": "wrong"})),
        ("Calls with one key", calls, partial(agent.send, "/api/auth/me")),
    ):
        t.refuses(f"{what}: until refused", f"limit is {most} a minute", partial(until_refused, call, most))


def command(t: Trial, most_memory: int, folder: Path) -> None:
    def match(content: bytes) -> Reply:
        (folder / "roster").write_bytes(content)
        flags = [f"--{name}={t.limit[name]}" for name in ("max-rows", "max-cell-bytes", "max-unpacked-bytes")]
        words = ["prlimit", f"--data={most_memory}", str(t.server.program), "match", str(folder / "roster"), *flags]
        words += ["--encoder=none", f"--out={folder}/out.csv", f"--data={folder}/match"]
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        untouched = not any((folder / name).exists() for name in ("out.csv", "match"))
        return 400 if done.returncode == 2 and untouched and "fatal" not in done.stderr else 500, done.stderr

    t.refuses("`match`: a row past", "--max-rows", lambda: match(roster(t.limit["max-rows"] + 1)))
    t.refuses("`match`: a cell past", "--max-cell-bytes", lambda: match(roster(1, t.limit["max-cell-bytes"] + 1)))
    cells = bombs.packed(bombs.workbook("<c/>", t.limit["max-unpacked-bytes"] // 5))
    t.refuses("`match`: empty cells", "--max-unpacked-bytes", lambda: match(cells))


def cap_binds(program: Path, folder: Path) -> bool:
    """A server with no memory to spare must die of a file that it would otherwise take."""
    with serving(program, folder / "starved", "--encoder=none") as server:
        person = Trial(server, {}, False).person()
        cap(server.pid, kilobytes(server.pid, "VmData") << 10)
        with contextlib.suppress(OSError, http.client.HTTPException):
            person.upload("/api/documents/import", "a.xlsx", bombs.packed(bombs.workbook(" " * 1000 + "<a/>", 180_000)))
    return bool(re.search("out of memory|cannot allocate memory", (folder / "starved.log").read_text()))


@contextlib.contextmanager
def model_server() -> Iterator[str]:
    Model.prompts = []
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Model) as model:
        threading.Thread(target=model.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{model.server_port}/v1"
        model.shutdown()


def run(program: Path, folder: Path, quick: bool, most_memory: int, rows: int = 0) -> list[str]:
    """Returns the failures."""
    limit = {name: values[quick] for name, values in LIMITS.items()} | ({"max-rows": rows} if rows else {})
    # Without --quick the defaults are on trial, but for the two that serving() and --rows change.
    flags = [f"--{name}={n}" for name, n in limit.items() if n != LIMITS[name][0] or name == "calls-per-minute"]
    flags += ["--encoder=none", "--llm-model=scripted", "--local-judge", "--chat-context=32768"]
    print("| Input | Seconds | Server's peak so far, MB | Result |\n|---|---|---|---|")
    failures: list[str] = []

    def try_out(name: str, *parts: Callable[[Trial], None]) -> None:
        with serving(program, folder / name, *flags, f"--llm-url={url}") as server:
            cap(server.pid, most_memory)
            t = Trial(server, limit, not quick)
            try:
                for part in parts:
                    part(t)
            except (OSError, http.client.HTTPException) as error:
                t.failures.append(repr(error))
        if t.failures:
            failures.extend([*t.failures, f"The server said: {(folder / f'{name}.log').read_text()[:3000]}"])

    def without_a_server(t: Trial) -> None:
        t.note("The cap ends a starved server", 0, "" if cap_binds(program, folder) else "it lived")
        command(t, most_memory, folder)

    with mock.patch.dict(os.environ, GOGC="100"), model_server() as url:  # the default, which CI raises for the compiler
        try_out("refusing", without_a_server, requests, uploads, archives, rosters, sections, rates, chats, hops)
        # A new server, since the cap also counts memory that Go has given back, which SQLite then cannot have.
        try_out("enrolling", enrolling)
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--cap", type=int, default=2048, metavar="MB")
    parser.add_argument("--rows", type=int, default=0, help="lower the limit on a roster, which takes longest")
    parser.add_argument("--program", type=Path, help="a built parley")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        failures = run(arguments.program or binary(), Path(folder), arguments.quick, arguments.cap * MB, arguments.rows)
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
