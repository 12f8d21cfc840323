"""Fit small samples of a prepared corpus, and check the posterior of new documents, as a Markdown table."""

import argparse
import json
import random
import tempfile
from pathlib import Path

import numpy as np

from scripts.common.exchange import Row, count_matrix, read_rows, read_vocabulary, write_rows
from scripts.common.workbench import run, table

NEW_DOCUMENTS = 300
HELD_OUT = 0.2


def infer(folder: Path, documents: list[list[str]]) -> tuple[np.ndarray, np.ndarray]:
    write_rows(folder / "new.jsonl", [{"text": " ".join(tokens)} for tokens in documents])
    lines = run("topicspace", "infer", folder / "model", folder / "new.jsonl").splitlines()
    rows = [json.loads(line) for line in lines]
    return np.array([row["vector"] for row in rows]), np.array([row["sd"] for row in rows])


def perplexities(folder: Path, documents: list[list[str]]) -> tuple[float, float]:
    """Of held-out tokens given the others: under the model's alpha0, and under the best one."""
    chance = random.Random(0)
    marked = [[(token, chance.random() < HELD_OUT) for token in tokens] for tokens in documents]
    seen, held = ([[token for token, out in it if out == part] for it in marked] for part in (False, True))
    vectors, _ = infer(folder, seen)
    weights = np.load(folder / "cstm_base.npy") * np.exp(vectors @ np.load(folder / "cstm_psi.npy").T)
    counts, wanted = (count_matrix(part, read_vocabulary(folder)).toarray() for part in (seen, held))

    def perplexity(alpha0: float) -> float:
        urns = alpha0 * weights + counts
        return float(np.exp(-(wanted * np.log(urns / urns.sum(1, keepdims=True))).sum() / wanted.sum()))

    return perplexity(float(np.load(folder / "cstm_alpha0.npy"))), min(
        map(perplexity, np.geomspace(5, 1e5, 40))
    )


def measure(fitted: list[Row], new: list[Row], folder: Path) -> list[str]:
    write_rows(folder / "fitted.jsonl", fitted)
    flags = ["--pretokenized", "--min-count", 5, "--topics", 0, "--json"]
    cstm = json.loads(run("topicspace", "fit", folder / "fitted.jsonl", "-o", folder / "model", *flags))[
        "cstm"
    ]
    run("topicspace", "export", folder / "model", "-o", folder)
    known = set(read_vocabulary(folder))
    documents = [[token for token in row["text"].split() if token in known] for row in new]
    vectors, sds = infer(folder, documents)
    own, best = perplexities(folder, documents)
    return [
        f"{cstm['alpha0']:.0f}",
        f"{own:.0f}",
        f"{own / best - 1:.1%}",
        f"{np.mean(vectors**2 + sds**2):.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a prepared one")
    parser.add_argument("sizes", type=int, nargs="+", help="how many documents to fit")
    args = parser.parse_args()
    rows = read_rows(args.corpus)
    random.Random(0).shuffle(rows)
    new, others = rows[:NEW_DOCUMENTS], rows[NEW_DOCUMENTS:]
    with tempfile.TemporaryDirectory() as folder:
        results = [[size, *measure(others[:size], new, Path(folder))] for size in args.sizes]
    print(table(["Documents", "α₀", "Perplexity", "Over the best α₀'s", "u² + sd²"], results))


if __name__ == "__main__":
    main()
