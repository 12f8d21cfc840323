"""Leave some labels out of a fit, and see whether `novelty` tells their documents from other new ones."""

import argparse
import json
import random
import tempfile
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

from scripts.common.exchange import read_rows, write_rows
from scripts.common.workbench import run

NEW_DOCUMENTS = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="raw text with labels")
    parser.add_argument("left_out", type=int, help="how many labels")
    parser.add_argument("size", type=int, help="how many documents to fit")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rows = read_rows(args.corpus)
    chance = random.Random(args.seed)
    chance.shuffle(rows)
    left_out = chance.sample(sorted({row["label"] for row in rows}), args.left_out)
    known = [row["text"] for row in rows if row["label"] not in left_out]
    fitted, ordinary = known[: args.size], known[args.size :][:NEW_DOCUMENTS]
    new = ordinary + [row["text"] for row in rows if row["label"] in left_out][:NEW_DOCUMENTS]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_rows(folder / "fitted.jsonl", [{"text": text} for text in fitted])
        write_rows(folder / "new.jsonl", [{"text": text} for text in new])
        run("topicspace", "fit", folder / "fitted.jsonl", "--no-cstm", "-o", folder / "model")
        lines = run("topicspace", "infer", folder / "model", folder / "new.jsonl").splitlines()
    novelty = np.array([json.loads(line)["novelty"] for line in lines])

    weighting = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2).fit(fitted)
    distance = -(weighting.transform(new) @ weighting.transform(fitted).T).max(axis=1).toarray().ravel()
    is_novel = np.arange(len(new)) >= len(ordinary)
    scores = {
        "auc": roc_auc_score(is_novel, novelty),
        "auc_of_tf_idf": roc_auc_score(is_novel, distance),
        "ordinary_over_0.95": np.mean(novelty[~is_novel] > 0.95),
    }
    print(json.dumps({key: round(float(value), 3) for key, value in scores.items()}))


if __name__ == "__main__":
    main()
