"""The CSTM paper's Tables 2, 3 and 6, and its Figure 2."""

import json
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import ttest_rel
from sklearn.preprocessing import normalize

from scripts.common.exchange import count_matrix, read_rows, read_vocabulary, write_rows
from scripts.common.workbench import Workbench, mean_word_vectors, run, table
from scripts.peers import rbf_svm

SWEEPS = (3, 10, 30, 100)
MODELS = {
    "default": ("--topics", 0),
    "cstm-paper": ("--config", "cstm-paper"),
    "cstm-original": ("--config", "cstm-original"),
}
PEERS = {"ETM (topica)": "topica-etm", "LDA (tomotopy)": "tomotopy-lda"}
# The paper's Japanese corpora are not public. Samples stand in, of the sizes of its speech corpus
# and of the part of that which has labels.
DOCUMENTS, CLASSIFIED = 3302, 1465


def held_out(corpus: Path) -> Path:
    return corpus.with_stem(f"{corpus.stem}-held")


def sample(bench: Workbench, name: str, size: int) -> Path:
    path = bench.folder / f"{name}{size}-raw.jsonl"
    write_rows(path, random.Random(0).sample(read_rows(bench.corpora / f"{name}.jsonl.gz"), size))
    return path


def prepare(bench: Workbench, name: str, source: Path) -> Path:
    held = held_out(bench.folder / f"{name}.jsonl")
    return bench.prepare(name, source, "--keep-stop-words", "--held-out", held)


def perplexities(bench: Workbench, name: str, corpus: Path, *flags: object) -> dict:
    model = bench.fit(name, corpus, *flags) / "model"
    command = ("topicspace", "eval", model, "--held-out", held_out(corpus), "--json")
    return bench.once(f"{corpus.stem}-{name}-eval", lambda: json.loads(run(*command)))


def both_forms(scores: dict) -> str:
    return f"{scores['perplexity']:.0f} / {scores['perplexity_polya']:.0f}"


def peer_perplexity(corpus: Path, folder: Path) -> float:
    documents = [row["text"].split() for row in read_rows(held_out(corpus))]
    held = count_matrix(documents, read_vocabulary(folder))
    shares, words = (
        normalize(np.load(folder / f"{it}.npy"), "l1") for it in ("document_topics", "topic_words")
    )
    total = sum(row.data @ np.log(own @ words[:, row.indices]) for row, own in zip(held, shares, strict=True))
    return float(np.exp(-total / held.sum()))


def perplexity_table(bench: Workbench, corpus: Path) -> str:
    rows = []
    for name, flags in MODELS.items():
        scores = [perplexities(bench, f"{name}-{dim}", corpus, *flags, "--dim", dim) for dim in bench.sizes]
        rows.append([name, *map(both_forms, scores)])
    for name, peer in PEERS.items():
        folders = (bench.peer(peer, corpus, "--topics", topics) for topics in bench.sizes)
        rows.append([name, *(f"{peer_perplexity(corpus, folder):.0f}" for folder in folders)])
    rows.append(["u = 0", *[both_forms(scores[0]["without_vectors"])] * len(bench.sizes)])
    return table([f"{corpus.stem}: d or K", *bench.sizes], rows)


def japanese_table(bench: Workbench) -> str:
    """The peers have no segmenter, so topicspace holds out the tokens itself."""
    corpus, model = sample(bench, "ja", CLASSIFIED), bench.folder / "ja.model"

    def score(flags: tuple[object, ...]) -> dict:
        reading = ("--language", "ja", "--keep-stop-words", "--holdout", 0.2)
        run("topicspace", "fit", corpus, *reading, *flags, "-o", model)
        return json.loads(run("topicspace", "eval", model, "--json"))

    scores = {name: bench.once(f"ja-{name}", partial(score, flags)) for name, flags in MODELS.items()}
    scores["u = 0"] = scores["default"]["without_vectors"]
    return table([f"ja{CLASSIFIED}: d", 100], ([name, both_forms(it)] for name, it in scores.items()))


def convergence_figure(bench: Workbench, corpora: list[Path], path: Path) -> None:
    """One seed gives one chain, so a shorter fit is the start of a longer one."""
    figure = Figure((5 * len(corpora), 3.5), layout="constrained")
    for axes, corpus in zip(figure.subplots(1, len(corpora), squeeze=False)[0], corpora, strict=True):
        for name, flags in MODELS.items():
            lengths = [(n, ("--warmup", n - 2, "--draws", 2)) for n in SWEEPS]
            curve = {
                n: perplexities(bench, f"{name}-after-{n}", corpus, *flags, *more) for n, more in lengths
            }
            axes.plot(list(curve), [it["perplexity_polya"] for it in curve.values()], "o-", label=name)
        axes.axhline(
            curve[SWEEPS[0]]["without_vectors"]["perplexity_polya"], color="grey", ls="--", label="u = 0"
        )
        axes.set(title=corpus.stem, xscale="log", yscale="log", xlabel="sweeps", ylabel="Pólya perplexity")
        axes.legend()
    figure.savefig(path, dpi=100)


def classification_tables(bench: Workbench, corpus: Path) -> tuple[str, str]:
    folders = {name: bench.fit(f"{name}-100", corpus, *flags, "--dim", 100) for name, flags in MODELS.items()}
    features = {name: np.load(folder / "document_vectors.npy") for name, folder in folders.items()}
    features["word2vec"] = mean_word_vectors(corpus, folders["cstm-paper"])
    for name in ("cstm-paper", "default"):
        features[f"{name} with word2vec"] = np.hstack([features[name], features["word2vec"]])
    labels = np.array([row["label"] for row in read_rows(corpus)[:CLASSIFIED]])

    def predict(name: str) -> list[str]:
        return rbf_svm.predict(features[name][:CLASSIFIED], labels).tolist()

    predicted = {name: np.array(bench.once(f"svm-{name}", partial(predict, name))) for name in features}
    folds = {name: rbf_svm.fold_accuracies(it, labels) for name, it in predicted.items()}

    def p_value(name: str) -> str:
        baseline = "word2vec" if "word2vec" in name else "cstm-original"
        return "" if name == baseline else f"{ttest_rel(folds[name], folds[baseline]).pvalue:.3f}"

    means = ([name, f"{np.mean(it):.3f}", p_value(name)] for name, it in folds.items())
    by_class = (
        [label, count, *(f"{np.mean(it[labels == label] == label):.2f}" for it in predicted.values())]
        for label, count in zip(*np.unique(labels, return_counts=True), strict=True)
    )
    return table(["Features", "Accuracy", "p"], means), table(["Class", "Count", *features], by_class)


def sections(bench: Workbench) -> Iterator[tuple[str, str]]:
    corpora = [
        prepare(bench, f"20news{DOCUMENTS}", sample(bench, "20news", DOCUMENTS)),
        prepare(bench, "nips", bench.corpora / "nips.jsonl.gz"),
    ]
    tables = [*(perplexity_table(bench, corpus) for corpus in corpora), japanese_table(bench)]
    yield "Table 2: perplexity / Pólya perplexity", "\n".join(tables)
    yield from zip(("Table 3", "Table 6"), classification_tables(bench, corpora[0]), strict=True)
    convergence_figure(bench, corpora, bench.folder / "convergence.png")
    yield "Figure 2", "![Held-out perplexity against sweeps](convergence.png)\n"
