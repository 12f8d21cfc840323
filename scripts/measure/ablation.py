"""Score the word spaces and the parts of TMSA's loop over several seeds, as a Markdown table."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from scripts.measure.score import WORD_SIMILARITY, score

VARIANTS = {
    "The whole loop": "",
    "No topic guidance": 'autoencoder.guidance = "none"',
    "No feedback to the topics": "autoencoder.feedback = false",
    "The paper's guidance term": 'autoencoder.guidance = "paper"\nautoencoder.guidance_weight = 0.1',
    "No spelling": "autoencoder.spelling = false",
    "The paper's input": 'autoencoder.input = "paper"',
    "A random start": 'autoencoder.start = "random"',
    "`--words svd`": 'words = "svd"',
    "`--words cbow`": 'words = "cbow"',
}


def fit_and_score(config: str, seed: int, args: argparse.Namespace) -> list[float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "config.toml").write_text(config, encoding="utf-8")
        fit = ["fit", args.corpus, "--pretokenized", "--no-cstm", "--config", folder / "config.toml"]
        fit += ["--topics", args.topics, "--seed", seed, "-o", folder / "model"]
        for command in (fit, ["export", folder / "model", "-o", folder]):
            subprocess.run(["topicspace", "--quiet", *map(str, command)], check=True, capture_output=True)
        (folder / "document_features.npy").unlink()
        scores = score(args.corpus, folder, None, args.word_sets)
    return [scores["nmi"], scores["npmi"], float(np.mean([scores[name] for name in WORD_SIMILARITY]))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a labelled corpus from corpora/prepare.py")
    parser.add_argument("word_sets", type=Path, help="folder of word-similarity sets")
    parser.add_argument("--topics", type=int, default=20)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()

    print("| | NMI | NPMI | Word similarity |\n| --- | --- | --- | --- |")
    for name, config in VARIANTS.items():
        runs = np.array([fit_and_score(config, seed, args) for seed in range(args.seeds)])
        cells = (f"{mean:.3f} ± {sd:.3f}" for mean, sd in zip(runs.mean(0), runs.std(0, ddof=1), strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
