"""Times the first token of many chats at once, through Parley and straight from a scripted model.

Each chat is another person's, and opens a thread with a message that the server has not seen. Linux only.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import shutil
import socket
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from common import WORK, binary
from serving import Json, Server, serving

FIRST_TOKEN = 0.5
MOST_ADDED = 0.10
PATIENCE = 60
WORD = "Certainly"
TOPICS = ["a plumber in Leeds", "a cofounder who knows fintech", "someone to practise Spanish with", "a tax adviser"]


def chunk(text: str) -> bytes:
    return f"{len(text):x}\r\n{text}\r\n".encode()


def event(choice: Json) -> bytes:
    return chunk(f"data: {json.dumps({'choices': [choice]})}\n\n")


async def play_model(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while True:
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            await reader.readexactly(int(head.partition(b"content-length:")[2].partition(b"\r")[0] or 0))
            await asyncio.sleep(FIRST_TOKEN)
            writer.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n" + FIRST
            )
            await asyncio.sleep(FIRST_TOKEN / 2)
            writer.write(REST)
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


FIRST = event({"delta": {"content": WORD}})
REST = event({"delta": {"content": ", I will look."}, "finish_reason": "stop"}) + chunk("data: [DONE]\n\n") + chunk("")


def serve_model(listener: socket.socket) -> None:
    async def forever() -> None:
        await (await asyncio.start_server(play_model, sock=listener, backlog=4096)).serve_forever()

    asyncio.run(forever())


def request(path: str, key: str, body: Json) -> bytes:
    text = json.dumps(body)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nx-api-key: {key}\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(text)}\r\n\r\n{text}".encode()


async def at_once(port: int, requests: list[bytes], ending: bytes) -> list[float]:
    """Returns the seconds from each request to its first token."""

    async def ask(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, sent: bytes) -> float:
        began = time.perf_counter()
        writer.write(sent)
        if b" 200 " not in (status := await reader.readline()):
            raise SystemExit(f"the answer was {status!r}")
        await reader.readuntil(WORD.encode())
        took = time.perf_counter() - began
        await reader.readuntil(ending)
        writer.close()
        return took

    connections = [await asyncio.open_connection("127.0.0.1", port) for _ in requests]
    asked = (ask(*connection, sent) for connection, sent in zip(connections, requests, strict=True))
    return await asyncio.wait_for(asyncio.gather(*asked), PATIENCE)


def measure(server: Server, model_port: int, chats: int, rounds: int) -> tuple[list[float], list[float], float]:
    with ThreadPoolExecutor(2) as pool:
        keys = list(pool.map(lambda i: server.new_key(f"person{i}", "--key", "cli"), range(chats)))
    direct: list[float] = []
    through: list[float] = []
    cpu = 0.0
    for turn in range(rounds + 1):
        texts = [
            f"Can you find me {TOPICS[i % len(TOPICS)]} for under {100 + turn * chats + i} euros?" for i in range(chats)
        ]
        prompts = [
            {"model": "scripted", "stream": True, "messages": [{"role": "user", "content": text}]} for text in texts
        ]
        straight = asyncio.run(
            at_once(model_port, [request("/v1/chat/completions", "", p) for p in prompts], b"[DONE]")
        )
        messages = [request("/api/chat/stream", key, {"message": text}) for key, text in zip(keys, texts, strict=True)]
        before = server.cpu_seconds()
        relayed = asyncio.run(at_once(int(server.url.rpartition(":")[2]), messages, b'"type":"done"'))
        time.sleep(1)
        if turn > 0:  # the first round opens connections and fills caches
            direct += straight
            through += relayed
            cpu += server.cpu_seconds() - before
    return direct, through, cpu / len(through)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chats", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()

    program, data = binary(), WORK / "chat"
    shutil.rmtree(data, ignore_errors=True)
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as listener:
        port = listener.getsockname()[1]
        model = multiprocessing.Process(target=serve_model, args=(listener,), daemon=True)
        model.start()
        os.environ.update(PARLEY_LLM_URL=f"http://127.0.0.1:{port}/v1", PARLEY_LLM_MODEL="scripted")
        try:
            with serving(program, data) as server:
                direct, through, cpu = measure(server, port, options.chats, options.rounds)
        finally:
            model.terminate()

    added = {}
    print(f"{options.chats} chats at once, {options.rounds} rounds; Parley used {cpu * 1000:.1f} ms of CPU a chat")
    for name, cut in [("median", 9), ("95th percentile", 18)]:
        base, ours = (statistics.quantiles(times, n=20)[cut] for times in (direct, through))
        added[name] = ours / base - 1
        print(f"{name}: {base * 1000:.0f} ms direct, {ours * 1000:.0f} ms through Parley, {added[name]:+.1%}")
    if added["median"] >= MOST_ADDED:
        raise SystemExit(f"Parley adds {MOST_ADDED:.0%} or more to the median first token")


if __name__ == "__main__":
    main()
