#!/usr/bin/env python3
"""Plays the stage after Trawl: leases each recorded item, looks at it, and moves it on.

    LUGGER_TOKEN=$(lugger token issue sextant) examples/next_stage.py http://127.0.0.1:7870
"""

import json
import os
import sys
import urllib.parse
import urllib.request
from typing import Any

HUB: str = sys.argv[1]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(name: str, **fields: Any) -> Any:
    """Makes one call of contract v1. An empty answer is None."""
    request = urllib.request.Request(
        f"{HUB}/v1/{name}",
        data=json.dumps({"contract": "v1", **fields}).encode(),
        headers={"Authorization": f"Bearer {os.environ['LUGGER_TOKEN']}", "Content-Type": "application/json"},
    )
    with DIRECT.open(request) as answer:
        return json.loads(answer.read() or "null")


while step := call("lease"):
    link: str = step["found"]["address"]
    # Your work goes here. If it takes longer than the lease, call "heartbeat" meanwhile.
    result = {"host": urllib.parse.urlsplit(link).hostname}
    call("complete", lease=step["lease"], state="observed", result=result)
    print(step["id"], link)
