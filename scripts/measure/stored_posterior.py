"""Compare the means and standard deviations that `fit` stored with those of a long `sample` run."""

import argparse
import json
from pathlib import Path

import numpy as np

from scripts.common.exchange import read_rows


def rms(values: np.ndarray) -> float:
    return round(float(np.sqrt((values**2).mean())), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the exported model")
    parser.add_argument("corpus", type=Path, help="some of the fitted documents, with their ids")
    parser.add_argument("draws", type=Path, help="reference draws of those documents")
    args = parser.parse_args()

    ids = (args.folder / "document_ids.txt").read_text(encoding="utf-8").split("\n")
    rows = [ids.index(str(row["id"])) for row in read_rows(args.corpus)]
    draws = np.load(args.draws).astype(float)
    mean, sd = draws.mean(axis=(0, 1)), draws.std(axis=(0, 1))
    mean_errors = (np.load(args.folder / "document_vectors.npy")[rows] - mean) / sd
    sd_errors = np.load(args.folder / "document_sd.npy")[rows] / sd - 1
    scores = {
        "mean_error_in_sd": rms(mean_errors),
        "sd_error": rms(sd_errors),
        "worst_document_mean_error": max(map(rms, mean_errors)),
        "worst_document_sd_error": max(map(rms, sd_errors)),
    }
    print(json.dumps(scores))


if __name__ == "__main__":
    main()
