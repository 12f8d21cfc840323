"""Print the macro-F1 of sublinear TF-IDF with a linear SVM, the usual baseline for a text classifier."""

import argparse
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from scripts.common.exchange import read_rows


def texts_and_labels(path: Path) -> tuple[list[str], list[str]]:
    rows = read_rows(path)
    return [row["text"] for row in rows], [row["label"] for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    args = parser.parse_args()

    model = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(random_state=0))
    model.fit(*texts_and_labels(args.train))
    texts, labels = texts_and_labels(args.test)
    print(f"{100 * f1_score(labels, model.predict(texts), average='macro'):.1f}")


if __name__ == "__main__":
    main()
