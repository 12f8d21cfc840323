"""Time every command on small and large made-up corpora, beside gensim and tomotopy.

Each cell has the wall time, the share of the cores that were busy, and the peak memory.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from scripts.common.workbench import first_lines, script, table, timed
from scripts.corpora.synthetic import Synthetic, spellings

MIDDLING = Synthetic(documents=5000, length=100, words=10_000)
# A corpus, the length of a vector, and the number of topics.
CASES = {
    "200 short documents": (Synthetic(documents=200, length=15, words=600), 100, 5),
    "200,000 documents": (Synthetic(documents=200_000, length=10, words=10_000), 100, 20),
    "100,000 words": (Synthetic(documents=3000, length=600, words=100_000), 100, 20),
    "d = 10, K = 5": (MIDDLING, 10, 5),
    "d = 300, K = 200": (MIDDLING, 300, 200),
}
EPOCHS = 20


def sweep(corpus: Path, dim: int, topics: int, backend: str, with_peers: bool) -> dict[str, str]:
    folder = corpus.parent
    model, classifier, out = folder / "model", folder / "classifier", folder / "out"
    many, few = first_lines(corpus, 5000), first_lines(corpus, 32)
    words, read = spellings(3), [corpus, "--pretokenized", "--dim", dim]
    commands: dict[str, list[object]] = {
        "fit --no-cstm": ["fit", *read, "--topics", topics, "--no-cstm", "-o", model],
        "fit": ["fit", *read, "--topics", topics, "-o", model],
        "embed": ["embed", *read, "--epochs", EPOCHS, "-o", folder / "vectors.txt"],
        "infer, up to 5,000": ["infer", model, many],
        "sample, 32": ["sample", model, few, "--chains", 1, "--draws", 400, "-o", out],
        "compare, 3 s": ["compare", model, few, "--seconds", 1, "-o", out],
        "classify train": ["classify", "train", model, corpus, "-o", classifier],
        "classify predict": ["classify", "predict", classifier, corpus],
        "eval": ["eval", model],
        "report": ["report", model, "-o", folder / "report.html"],
        "export": ["export", model, "-o", out],
        "similar": ["similar", model, " ".join(words)],
        "analogy": ["analogy", model, *words],
        "keywords": ["keywords", model, "0"],
        "topics": ["topics", model],
        "info": ["info", model],
    }
    cells = {}
    for name, command in commands.items():
        cells[name] = str(timed("topicspace", *command, "--backend", backend, "--quiet"))
        print(f"  {name}: {cells[name]}", file=sys.stderr, flush=True)
    for peer in ["tomotopy-lda", "gensim-cbow"] if with_peers else []:
        found = script("peers.fit", peer, corpus, out, "--dim", dim, "--topics", topics, "--epochs", EPOCHS)
        cells[peer] = f"{json.loads(found)['seconds']:.3g} s"
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=CASES, help="default: all")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    columns = {}
    for name in args.case or CASES:
        print(name, file=sys.stderr, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            corpus, dim, topics = CASES[name]
            columns[name] = sweep(corpus.write(Path(folder)), dim, topics, args.backend, not args.no_peers)
    rows = [[command, *(cells[command] for cells in columns.values())] for command in columns[name]]
    print(table(["", *columns], rows), end="")


if __name__ == "__main__":
    main()
