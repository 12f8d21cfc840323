"""Prepared corpora and fitted models in one folder, each made once, so that a long run can go on."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from scripts.common.exchange import count_matrix, read_rows, read_vocabulary


def run(*command: object) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8")
    if result.returncode:
        raise SystemExit(result.stderr)
    return result.stdout


def script(name: str, *arguments: object) -> str:
    return run(sys.executable, "-m", f"scripts.{name}", *arguments)


@dataclass
class Cost:
    seconds: float
    busy: float
    gibibytes: float

    def __str__(self) -> str:
        return (
            f"{self.seconds:.{0 if self.seconds >= 10 else 2}f} s, {self.busy:.0%}, {self.gibibytes:.2f} GiB"
        )


def timed(*command: object) -> Cost:
    """The cost of a whole process, by GNU time. A child of this one would count our memory as its own."""
    with tempfile.NamedTemporaryFile("r") as report:
        began = time.perf_counter()
        run("time", "--format", "%U %S %M", "--output", report.name, *command)
        seconds = time.perf_counter() - began
        user, system, kibibytes = map(float, report.read().split())
    return Cost(seconds, (user + system) / seconds / len(os.sched_getaffinity(0)), kibibytes / 2**20)


def first_lines(corpus: Path, count: int) -> Path:
    path = corpus.with_stem(f"first-{count}")
    with corpus.open("rb") as lines:
        path.write_bytes(b"".join(itertools.islice(lines, count)))
    return path


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *rows))


def mean_word_vectors(corpus: Path, exported: Path) -> np.ndarray:
    counts = count_matrix([row["text"].split() for row in read_rows(corpus)], read_vocabulary(exported))
    return normalize(counts, "l1") @ np.load(exported / "word_vectors.npy")


@dataclass
class Workbench:
    corpora: Path
    folder: Path
    sizes: Sequence[int]

    def once(self, name: str, compute: Callable[[], Any]) -> Any:
        """The result of a step, which must be JSON."""
        path = self.folder / f"{name}.json"
        if not path.exists():
            print(name, file=sys.stderr, flush=True)
            path.write_text(json.dumps(compute()), encoding="utf-8")
        return json.loads(path.read_text(encoding="utf-8"))

    def prepare(self, name: str, source: Path, *flags: object) -> Path:
        path = self.folder / f"{name}.jsonl"
        self.once(f"prepare-{name}", lambda: script("corpora.prepare", source, path, *flags))
        return path

    def fit(self, name: str, corpus: Path, *flags: object) -> Path:
        """The folder of a model's exports. The model itself is `model` in it."""
        folder = self.folder / f"{corpus.stem}-{name}"
        folder.mkdir(exist_ok=True)

        def fit_and_export() -> str:
            run("topicspace", "fit", corpus, "--pretokenized", "-o", folder / "model", *flags)
            return run("topicspace", "export", folder / "model", "-o", folder)

        self.once(folder.name, fit_and_export)
        return folder

    def peer(self, peer: str, corpus: Path, *flags: object) -> Path:
        folder = self.folder / "-".join([corpus.stem, peer, *(str(flag).strip("-") for flag in flags)])
        self.once(folder.name, lambda: script("peers.fit", peer, corpus, folder, *flags))
        return folder
