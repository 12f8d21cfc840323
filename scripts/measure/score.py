"""Score an exported model with code that shares nothing with the tool that made it."""

import argparse
import json
import re
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from scipy.special import gammaln
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score, normalized_mutual_info_score
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from scripts.common.exchange import Cstm, Row, read_rows, read_vocabulary

PIECE = r"[^\W_]+"
WORD_SIMILARITY = ("ws353", "ws353-rel", "mturk287", "simlex999", "rw")


def topic_scores(topics: list[list[str]], rows: list[Row]) -> dict[str, float]:
    """NPMI of each topic's ten top words over whole documents, and their share of unique words."""
    vectorizer = CountVectorizer(token_pattern=PIECE, binary=True)
    present = vectorizer.fit_transform(row["text"] for row in rows).tocsc()

    def documents_with(word: str) -> np.ndarray:
        columns = [vectorizer.vocabulary_.get(p) for p in re.findall(PIECE, word.lower())]
        if not columns or None in columns:
            return np.zeros(len(rows))
        return present[:, columns].toarray().min(axis=1).astype(float)

    scores = []
    for words in topics:
        if len(set(words[:10])) < 10:
            raise ValueError(f"a topic needs ten different words: {words}")
        occurs = np.array([documents_with(word) for word in words[:10]])
        joint = occurs @ occurs.T / len(rows)
        for i, j in zip(*np.triu_indices(len(occurs), 1), strict=True):
            p = joint[i, j]
            inside = 0 < p < 1
            scores.append(np.log(p / (joint[i, i] * joint[j, j])) / -np.log(p) if inside else p - 1)
    shown = [word for words in topics for word in words[:10]]
    return {"topics": len(topics), "npmi": np.mean(scores), "diversity": len(set(shown)) / len(shown)}


def macro_f1(features: np.ndarray | sp.csr_matrix, rows: list[Row]) -> float:
    """A linear SVM (C = 1) on unit-length features, on the corpus's own split."""
    labels = np.array([row["label"] for row in rows])
    train = np.array([row["split"] == "train" for row in rows])
    features = normalize(features)
    predicted = LinearSVC(random_state=0).fit(features[train], labels[train]).predict(features[~train])
    return f1_score(labels[~train], predicted, average="macro")


def word_scores(vocabulary: list[str], vectors: np.ndarray, sets: Path) -> dict[str, float]:
    """Spearman correlation over the pairs in the vocabulary, and how many those are."""
    unit = dict(zip(vocabulary, normalize(vectors), strict=True))
    scores = {}
    for name in WORD_SIMILARITY:
        lines = (sets / f"{name}.tsv").read_text(encoding="utf-8").lower().splitlines()
        pairs = [p for p in (line.split("\t") for line in lines) if p[0] in unit and p[1] in unit]
        if len(pairs) >= 20:
            cosines = [unit[a] @ unit[b] for a, b, _ in pairs]
            scores[name] = spearmanr(cosines, [float(p[2]) for p in pairs]).statistic
            scores[f"{name}_pairs"] = len(pairs)
    return scores


def perplexities(model: Cstm, u: np.ndarray, seen: sp.csr_matrix, held: sp.csr_matrix) -> dict[str, float]:
    """Held-out perplexity at the exported document vectors, normalised over the whole vocabulary."""
    totals = dict.fromkeys(("perplexity", "perplexity_polya", "perplexity_unigram"), 0.0)
    for n, vector in enumerate(u):
        alpha = model.alpha0 * model.base * np.exp((model.psi @ vector).astype(float))
        words, t = held[n].indices, held[n].data
        posterior = alpha + seen[n].toarray()[0]
        totals["perplexity"] += t @ np.log(posterior[words] / posterior.sum())
        totals["perplexity_polya"] += gammaln(alpha.sum()) - gammaln(alpha.sum() + t.sum())
        totals["perplexity_polya"] += (gammaln(alpha[words] + t) - gammaln(alpha[words])).sum()
        totals["perplexity_unigram"] += t @ np.log(model.base[words] / model.base.sum())
    return {name: np.exp(-total / held.sum()) for name, total in totals.items()}


def score(corpus: Path, folder: Path, held_out: Path | None, word_sets: Path | None) -> dict[str, float]:
    rows = read_rows(corpus)
    labelled = all("label" in row and "split" in row for row in rows)
    scores: dict[str, float] = {}
    if (path := folder / "topics.json").exists():
        scores |= topic_scores(json.loads(path.read_text(encoding="utf-8")), rows)
    if labelled and (path := folder / "document_topics.npy").exists():
        labels = [row["label"] for row in rows]
        scores["nmi"] = normalized_mutual_info_score(labels, np.load(path).argmax(axis=1))
    for name in ("document_vectors", "document_features"):
        if labelled and (path := folder / f"{name}.npy").exists():
            features = np.load(path)
            scores |= {f"f1_{name}": macro_f1(features, rows), f"width_{name}": features.shape[1]}
    if word_sets and (path := folder / "word_vectors.npy").exists():
        scores |= word_scores(read_vocabulary(folder), np.load(path), word_sets)
    if held_out:
        model = Cstm(folder)
        u = np.load(folder / "document_vectors.npy")
        scores |= perplexities(model, u, model.counts(corpus), model.counts(held_out))
    return {name: round(float(value), 4) for name, value in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the documents that the model was fitted on, in order")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--held-out", type=Path, help="held-out tokens, from corpora/prepare.py")
    parser.add_argument("--word-sets", type=Path, help="folder of word-similarity sets")
    args = parser.parse_args()
    print(json.dumps(score(args.corpus, args.folder, args.held_out, args.word_sets)))


if __name__ == "__main__":
    main()
