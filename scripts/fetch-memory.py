#!/usr/bin/env python3
"""Measures the peak memory of `trawl work` on large and hostile downloads from a loopback server.

Usage: scripts/fetch-memory.py [FOLDER OF BINARIES]
"""

import http.server
import itertools
import json
import pathlib
import re
import subprocess
import sys
import tempfile
import threading
import time
import zlib

BINARIES = pathlib.Path(sys.argv[1] if len(sys.argv) > 1 else "target/release").resolve()
HEADER = b'"NoticeId","Title","Sol#","Description"\r\n'
PROSE = b"The offeror\x92s price covers all labor, parts and travel for the base year.\r\n" * 33
TOKEN = "token-of-trawl-0123456789"


def extract():
    """250 MB of Windows-1252, in which one row in six has a link of its own."""
    yield HEADER
    for n in range(100_000):
        link = b" See https://tools.example.org/%d." % n if n % 6 == 0 else b""
        yield b'"%032x","Repair %d","N-%d","%s%s"\r\n' % (n, n, n, PROSE, link)


def endless():
    return itertools.chain([HEADER], itertools.repeat(b'"n","T","N","%s"\r\n' % (b"a" * 1000) * 1000))


def bomb():
    header, rows = itertools.islice(endless(), 2)
    return itertools.chain([zlib.compress(header, wbits=31)], [zlib.compress(rows * 16, wbits=31)] * 640)


class Handler(http.server.BaseHTTPRequestHandler):
    wbufsize = 1 << 16

    def do_GET(self):
        body = {"/extract": extract, "/bomb": bomb, "/endless": endless}[self.path]()
        self.send_response(200)
        self.send_header("Content-Encoding", "gzip" if self.path == "/bomb" else "identity")
        self.end_headers()
        for piece in body:
            self.wfile.write(piece)

    def log_message(self, *_):
        pass


def measure(case, port, folder):
    (folder / "callers.json").write_text(json.dumps({"callers": {TOKEN: "trawl"}}))
    (folder / "token").write_text(TOKEN)
    (folder / "l.toml").write_text(f"""
        hub = {{ listen = "127.0.0.1:0", callers = "callers.json" }}
        portal = {{ listen = "127.0.0.1:0" }}
        fetch = {{ connect_to = {{ "data.example.org:80" = "127.0.0.1:{port}" }} }}
        source = [{{ name = "s", tool = "sam-gov", url = "http://data.example.org/{case}" }}]
    """)

    def start(program, line):
        command = [BINARIES / program, *line.split(), "--config", "l.toml"]
        return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    hub, address = start("lugger", "hub"), folder / ".lugger/hub.url"
    while not address.exists():
        assert hub.poll() is None, "the hub did not start"
        time.sleep(0.05)
    began = time.monotonic()
    trawl = start("trawl", f"work --muster-url {address.read_text()} --token-file token --spool spool")
    try:
        source = {}
        while not source.get("last_run"):
            assert trawl.poll() is None, "Trawl stopped"
            time.sleep(0.2)
            source = json.loads(start("lugger", "sources --json").communicate()[0] or "{}")
        peak = re.search(r"VmHWM:\s+(\d+)", pathlib.Path(f"/proc/{trawl.pid}/status").read_text())
        outcome = source["error"] or f"{source['new']} new links"
        print(f"{case}: {int(peak[1]) / 1024:.1f} MiB, {time.monotonic() - began:.1f} s, {outcome}")
    finally:
        for process in trawl, hub:
            process.terminate()
            process.wait()


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
server.handle_error = lambda *_: None  # Trawl hangs up at its limit.
threading.Thread(target=server.serve_forever, daemon=True).start()
for case in "extract", "bomb", "endless":
    with tempfile.TemporaryDirectory() as folder:
        measure(case, server.server_port, pathlib.Path(folder))
