"""The TMSA paper's Tables 1 to 5."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from scripts.common.exchange import read_rows, read_vocabulary
from scripts.common.workbench import Workbench, mean_word_vectors, table
from scripts.measure.score import WORD_SIMILARITY, word_scores

# A word from each topic of the paper's Table 4.
THEMES = ("god", "email", "language", "manufacturing")


def word_spaces(bench: Workbench, corpus: Path, topics: int) -> dict[str, Path]:
    return {
        "tmsa-paper": bench.fit("tmsa-paper", corpus, "--config", "tmsa-paper", "--topics", topics),
        "default": bench.fit("default", corpus, "--no-cstm", "--topics", topics),
        "CBOW (gensim)": bench.peer("gensim-cbow", corpus, "--epochs", 20),
    }


def classification_table(corpus: Path, spaces: dict[str, Path], lda: Path) -> str:
    rows = read_rows(corpus)
    labels = np.array([row["label"] for row in rows])
    train = np.array([row["split"] == "train" for row in rows])
    features = {f"{name}, mean word vector": mean_word_vectors(corpus, it) for name, it in spaces.items()}
    features["default, document features"] = np.load(spaces["default"] / "document_features.npy")
    features["LDA (tomotopy), topic shares"] = np.load(lda / "document_topics.npy")

    def scores(values: np.ndarray) -> list[str]:
        predicted = LinearSVC(random_state=0).fit(values[train], labels[train]).predict(values[~train])
        found = precision_recall_fscore_support(labels[~train], predicted, average="macro", zero_division=0)
        return [f"{100 * score:.1f}" for score in found[:3]]

    lines = ([name, *scores(normalize(values))] for name, values in features.items())
    return table([corpus.stem, "Precision", "Recall", "F1"], lines)


def similarity_table(spaces: dict[str, Path], sets: Path) -> str:
    def line(name: str, folder: Path) -> list[str]:
        scores = word_scores(read_vocabulary(folder), np.load(folder / "word_vectors.npy"), sets)
        return [name, *(f"{scores[it]:.3f} ({scores[f'{it}_pairs']})" for it in WORD_SIMILARITY)]

    return table(["Spearman (pairs)", *WORD_SIMILARITY], (line(*space) for space in spaces.items()))


def topics_table(models: dict[str, Path]) -> str:
    def line(theme: str, name: str, folder: Path) -> list[str]:
        topic = np.load(folder / "topic_words.npy")[:, read_vocabulary(folder).index(theme)].argmax()
        words = json.loads((folder / "topics.json").read_text(encoding="utf-8"))[topic]
        return [theme, name, " ".join(words[:6])]

    lines = (line(theme, *model) for theme in THEMES for model in models.items())
    return table(["Likeliest topic for", "Model", "Top words"], lines)


def analogy_table(spaces: dict[str, Path], questions: Path) -> str:
    def line(name: str, folder: Path) -> list[str]:
        words, unit = read_vocabulary(folder), normalize(np.load(folder / "word_vectors.npy"))
        numbers = {word: number for number, word in enumerate(words)}
        asked = (text.split() for text in questions.read_text(encoding="utf-8").lower().splitlines())
        known = [[numbers[word] for word in it] for it in asked if len(it) == 4 and numbers.keys() >= set(it)]
        right = []
        for a, b, c, d in known:
            target = unit[b] - unit[a] + unit[c]
            cosines = unit @ target / np.linalg.norm(target)
            cosines[[a, b, c]] = -1
            if cosines.argmax() == d:
                right.append((cosines[d], f"{words[a]}:{words[b]} = {words[c]}:{words[d]}"))
        best = ", ".join(f"{text} ({cosine:.2f})" for cosine, text in sorted(set(right), reverse=True)[:5])
        return [name, f"{len(right)} of {len(known)}", best]

    return table(["Model", "Right", "The best five, by 3CosAdd"], (line(*space) for space in spaces.items()))


def sections(bench: Workbench) -> Iterator[tuple[str, str]]:
    fitted = {}
    for number, (name, topics, min_count) in enumerate([("20news", 20, 10), ("reuters10", 10, 5)], 1):
        corpus = bench.prepare(name, bench.corpora / f"{name}.jsonl.gz", "--min-count", min_count)
        fitted[name] = (
            word_spaces(bench, corpus, topics),
            bench.peer("tomotopy-lda", corpus, "--topics", topics),
        )
        yield f"Table {number}", classification_table(corpus, *fitted[name])
    (spaces, lda), sets = fitted["20news"], bench.corpora / "wordsim"
    yield "Table 3", similarity_table(spaces, sets)
    yield (
        "Table 4",
        topics_table({it: spaces[it] for it in ("tmsa-paper", "default")} | {"LDA (tomotopy)": lda}),
    )
    yield "Table 5", analogy_table(spaces, sets / "questions-words.txt")
