"""The CSTM paper's classifier, a grid-searched RBF SVM, on the features that `export` wrote."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import SVC

from scripts.common.exchange import read_rows

FOLDS = StratifiedKFold(10, shuffle=True, random_state=0)
PENALTIES = (1, 10, 100)
# Times scikit-learn's default, which suits the features' scale.
WIDTHS = (0.1, 0.3, 1)


def predict(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each tenth's labels, by an SVM whose C and gamma are cross-validated on the other nine."""
    gamma = 1 / (features.shape[1] * features.var())
    kernels = [rbf_kernel(features, gamma=width * gamma) for width in WIDTHS]
    grid = [(SVC(C=penalty, kernel="precomputed"), kernel) for penalty in PENALTIES for kernel in kernels]
    predicted = np.empty_like(labels)
    for train, test in FOLDS.split(features, labels):
        seen = np.ix_(train, train)
        scores = [cross_val_score(svm, kernel[seen], labels[train], cv=10).mean() for svm, kernel in grid]
        svm, kernel = grid[int(np.argmax(scores))]
        predicted[test] = svm.fit(kernel[seen], labels[train]).predict(kernel[np.ix_(test, train)])
    return predicted


def fold_accuracies(predicted: np.ndarray, labels: np.ndarray) -> list[float]:
    return [float(np.mean(predicted[test] == labels[test])) for _, test in FOLDS.split(labels, labels)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the labelled JSON Lines that the model was fitted on")
    parser.add_argument("features", type=Path, nargs="+", help=".npy files, which are joined")
    args = parser.parse_args()

    labels = np.array([row["label"] for row in read_rows(args.corpus)])
    predicted = predict(np.hstack([np.load(path) for path in args.features]), labels)
    print(f"accuracy {np.mean(predicted == labels):.3f}")


if __name__ == "__main__":
    main()
