#!/usr/bin/env python3
"""Measures the portal's list and search pages, and the hub's memory under open event streams.

Run `cargo build --release --workspace` first. It needs Linux, and exits 1 if a target is missed.
"""

import argparse
import http.client
import json
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

PAGE_TARGET_MS = 50
MEMORY_TARGET_MIB = 48
REQUESTS = 40
SETTINGS = '[hub]\nlisten = "127.0.0.1:0"\n[portal]\nlisten = "127.0.0.1:0"\n'
WORDS = """wage labor rate overhead indirect cost travel bid price proposal size standard fringe audit
    contract invoice schedule subcontract calculator template checklist worksheet estimator""".split()

PAGES = {
    "Catalogue": "/",
    "Catalogue, a common word": "/?q=wage",
    "Catalogue, three words": "/?q=wage+audit+template",
    "Catalogue, no match": "/?q=zeppelin",
    "Catalogue, no match after common words": "/?q=https+example+tools+zeppelin",
    "Owner's kept list": "/owner/?list=kept",
    "Owner's kept list, last page": "/owner/?list=kept&after=PA-0040",
    "Owner's search, no match": "/owner/?list=kept&q=zeppelin",
    "Owner's source filter, no match": "/owner/?list=kept&source=none",
    "Operations": "/platform/operations/",
}


def add(lugger, folder, numbers):
    """Records and keeps a made-up tool for each number."""
    draw = random.Random(numbers.start)
    rows = ["Title,Link"]
    for n in numbers:
        words = draw.sample(WORDS, 5)
        rows.append(f"{' '.join(words)} {n},https://agency{n % 500}.example.org/tools/{words[0]}-{n}")
    command = [lugger, "add", "--keep", "--config", "lugger.toml", "-"]
    rows = "\n".join(rows).encode()
    subprocess.run(command, input=rows, cwd=folder, stdout=subprocess.DEVNULL, check=True)


def sign_in(portal, token):
    connection = http.client.HTTPConnection(portal.netloc)
    headers = {"Origin": portal.geturl(), "Content-Type": "application/x-www-form-urlencoded"}
    connection.request("POST", "/owner/sign-in", urlencode({"token": token}), headers)
    return connection.getresponse().headers["Set-Cookie"].split(";")[0]


def time_page(portal, path, cookie):
    """The milliseconds that each request took, from connecting to the last byte."""
    times = []
    for _ in range(REQUESTS):
        began = time.perf_counter()
        connection = http.client.HTTPConnection(portal.netloc)
        connection.request("GET", path, headers={"Cookie": cookie})
        response = connection.getresponse()
        response.read()
        times.append((time.perf_counter() - began) * 1000)
        connection.close()
        if response.status != 200:
            sys.exit(f"{path} answered {response.status}")
    return sorted(times)


def hear(stream, words):
    heard = b""
    while words not in heard:
        chunk = stream.recv(65536)
        if not chunk:
            sys.exit(f"a stream ended before {words!r}")
        heard += chunk


def subscribe(portal):
    stream = socket.create_connection((portal.hostname, portal.port), timeout=30)
    stream.sendall(f"GET /events HTTP/1.1\r\nHost: {portal.netloc}\r\n\r\n".encode())
    hear(stream, b"event: ping")
    return stream


def memory_mib(pid, field):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def measure(args, folder, hub):
    """Prints the figures, and returns whether all are within their targets."""
    portal = urlsplit(json.loads(hub.stdout.readline())["portal"])
    cookie = sign_in(portal, (folder / ".lugger/owner.token").read_text().strip())
    within = True
    print(f"| Page, of {args.items:,} items | Median | 95th percentile |\n| --- | ---: | ---: |")
    for name, path in PAGES.items():
        times = time_page(portal, path, cookie)
        slow = times[len(times) * 95 // 100 - 1]
        within &= slow <= PAGE_TARGET_MS
        print(f"| {name} | {statistics.median(times):.1f} ms | {slow:.1f} ms |")

    before = memory_mib(hub.pid, "VmRSS")
    streams = [subscribe(portal) for _ in range(args.streams)]
    idle = memory_mib(hub.pid, "VmRSS")
    add(args.lugger, folder, range(args.items, args.items + 10_000))
    for stream in streams:
        hear(stream, b"event: more")
    peak = memory_mib(hub.pid, "VmHWM")
    print(f"\nResident: {before:.1f} MiB with no stream, {idle:.1f} MiB with {args.streams},")
    print(f"and at most {peak:.1f} MiB while they all hear of an import of 10,000 rows.")
    return within and peak < MEMORY_TARGET_MIB


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parent.parent / "target/release/lugger"
    parser.add_argument("--lugger", type=lambda path: Path(path).resolve(), default=built)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--streams", type=int, default=500)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "lugger.toml").write_text(SETTINGS)
        add(args.lugger, folder, range(args.items))
        command = [args.lugger, "hub", "--json", "--config", "lugger.toml"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as hub:
            try:
                return 0 if measure(args, folder, hub) else 1
            finally:
                hub.terminate()


if __name__ == "__main__":
    sys.exit(main())
