"""Usage: python3 separate.py RECORDING >sources.csv

UNMIX_URL names the server, and UNMIX_API_KEY is its key if it needs one.
"""

import json
import os
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

URL = os.environ.get("UNMIX_URL", "http://127.0.0.1:8080")


def call(path: str, body: bytes | None = None) -> bytes:
    # With this header, an answer about a job comes as soon as the job ends.
    headers = {"Prefer": "wait=60"}
    if key := os.environ.get("UNMIX_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    try:
        with urlopen(Request(URL + path, body, headers)) as answer:
            return answer.read()
    except HTTPError as refusal:
        sys.exit(json.load(refusal)["detail"])


def main(recording: str) -> None:
    job = json.loads(call("/jobs", Path(recording).read_bytes()))
    while job["status"] in ("queued", "running"):
        job = json.loads(call(f"/jobs/{job['id']}"))

    for warning in job["warnings"]:
        print("warning:", warning["message"], file=sys.stderr)
    if job["status"] != "succeeded":
        sys.exit(job["error"]["message"] if "error" in job else job["status"])
    sys.stdout.buffer.write(call(f"/jobs/{job['id']}/sources?format=csv"))


if __name__ == "__main__":
    main(sys.argv[1])
