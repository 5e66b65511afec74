"""The three ways to call unmix: as a library, over HTTP and as a command."""

import io
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import requests
from report import best, clock

ROOT = Path(__file__).resolve().parents[2]


class Library:
    def __init__(self, binary: Path, debug: str = "") -> None:
        self.process = subprocess.Popen(
            [binary],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"GODEBUG": debug},
        )

    def call(self, do: str, path: Path | str = "", **request: Any) -> float:
        """The seconds that a request took inside the process."""
        assert self.process.stdin and self.process.stdout
        line = json.dumps({"do": do, "path": str(path), **request})
        print(line, file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())

    def seconds(self, do: str, path: Path | str = "", **request: Any) -> float:
        return best(lambda: self.call(do, path, **request))


class Server:
    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        self.process, self.session = process, requests.Session()
        self.session.trust_env = False
        while not (text := log.read_text()).endswith("\n"):
            assert process.poll() is None, "the server did not start"
            time.sleep(0.001)
        self.url = "http://" + json.loads(text.splitlines()[0])["addr"]
        self.call("/readyz")

    def call(self, path: str, body: bytes | None = None, **query: Any) -> bytes:
        with self.session.request(
            "GET" if body is None else "POST",
            self.url + path,
            params=query,
            data=body,
            headers={"Prefer": "wait=60"},
            stream=True,
        ) as answer:
            content = answer.raw.read()
        assert answer.ok, content
        return content

    def fit(self, body: bytes, **params: Any) -> str:
        """The path of the job, once it has succeeded."""
        job = json.loads(self.call("/jobs", body, **params))
        while job["status"] in ("queued", "running"):
            job = json.loads(self.call("/jobs/" + job["id"]))
        assert job["status"] == "succeeded", job
        return "/jobs/" + job["id"]

    def unmixing(self, x: np.ndarray) -> np.ndarray:
        return np.array(json.loads(self.call(self.fit(npy(x)) + "/model"))["unmixing"])

    def sources(self, job: str) -> np.ndarray:
        return np.load(io.BytesIO(self.call(job + "/sources", format="npy")))


def npy(x: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, np.ascontiguousarray(x))
    return file.getvalue()


class Product(ExitStack):
    """Builds the checkout, and keeps its processes and files until the end."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.random = np.random.default_rng(seed)

    def __enter__(self) -> Self:
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        build = ["go", "build", "-o", str(self.folder), ".", "./bench/library"]
        subprocess.run(build, cwd=ROOT, check=True)
        self.library = self.new_library()
        self.server = self.enter_context(self.serve("data"))
        return self

    def new_library(self, debug: str = "") -> Library:
        library = Library(self.folder / "library", debug)
        self.enter_context(library.process)
        return library

    @contextmanager
    def serve(self, data: str) -> Iterator[Server]:
        log = self.folder / f"{data}.log"
        command = ["./unmix", "serve", "--addr=127.0.0.1:0", f"--data-dir={data}"]
        with (
            log.open("w") as output,
            subprocess.Popen(command, cwd=self.folder, stderr=output) as process,
        ):
            try:
                yield Server(process, log)
            finally:
                process.terminate()

    def save(self, name: str, content: bytes) -> Path:
        path = self.folder / name
        path.write_bytes(content)
        return path

    def run(self, *arguments: object) -> None:
        command = ["./unmix", *map(str, arguments)]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def command_seconds(self, *arguments: object) -> float:
        return clock(lambda: self.run(*arguments))

    def fit_seconds(self, body: bytes, **params: Any) -> list[float | None]:
        """From a file to its model, by each of the three ways."""
        path = self.save("input", body)
        flags = [f"--{name}={value}" for name, value in params.items()]
        return [
            self.library.seconds("fit", path, params=params),
            clock(lambda: self.server.fit(body, **params)),
            self.command_seconds("separate", path, "--model=model.json", *flags),
        ]
