"""Check and time the wgpu backend, beside two CPU cores and NumPyro on the same GPU.

It needs a `topicspace` that was built with `--features wgpu`, and JAX with its GPU plugin.
It fails if any result disagrees.
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scripts.common.exchange import read_rows, read_vocabulary, write_rows
from scripts.common.workbench import first_lines, run, script, table, timed
from scripts.corpora.synthetic import Synthetic

BACKENDS = {"cpu": ["--backend", "cpu", "--threads", "2"], "wgpu": ["--backend", "wgpu"]}
SOFTWARE = ["llvmpipe", "swiftshader", "basic render"]
# What is measured, its value on two CPU cores, on the GPU and in NumPyro, and whether they agree.
Row = tuple[str, float, float, float | None, bool]


def devices() -> tuple[str, str]:
    """What wgpu and JAX run on."""
    wgpu = next(it for it in json.loads(run("topicspace", "backends", "--json")) if it["name"] == "wgpu")
    if not wgpu["available"]:
        raise SystemExit(wgpu["detail"])
    return wgpu["detail"], script("peers.posterior", "device").strip()


def kernels() -> Iterator[Row]:
    found = json.loads(run("topicspace", "backends", "--bench", "--json", "--threads", 2))
    cpu, gpu = ([it for it in found if it["backend"] == name] for name in BACKENDS)
    for ours, theirs in zip(cpu, gpu, strict=True):
        yield f"{ours['operation']}, {ours['unit']}", ours["rate"], theirs["rate"], None, theirs["agrees"]


def training(corpus: Path, dim: int) -> Iterator[Row]:
    fits, embeddings, perplexities, vectors = [], [], [], []
    for name, flags in BACKENDS.items():
        model, read = corpus.with_name(name), [corpus, "--pretokenized", "--dim", dim, *flags]
        fits.append(60 / timed("topicspace", "fit", *read, "--holdout", 0.1, "-o", model).seconds)
        embeddings.append(
            60 / timed("topicspace", "embed", *read, "--epochs", 5, "-o", f"{model}.txt").seconds
        )
        vectors.append(
            np.loadtxt(f"{model}.txt", skiprows=1, usecols=range(1, dim + 1), comments=None, encoding="utf-8")
        )
        perplexities.append(json.loads(run("topicspace", "eval", model, "--json"))["perplexity"])
    yield "`fit`, runs a minute", fits[0], fits[1], None, abs(perplexities[1] / perplexities[0] - 1) < 0.02
    # Both backends draw the same random numbers, so their vectors differ by rounding only.
    gap = np.linalg.norm(vectors[1] - vectors[0]) / np.linalg.norm(vectors[0])
    yield "`embed`, runs a minute", embeddings[0], embeddings[1], None, bool(gap < 0.01)


def sampling(model: Path, corpus: Path, documents: int) -> Row:
    some, folder = first_lines(corpus, documents), corpus.with_name("export")
    reference = folder / "numpyro.npy"
    run("topicspace", "export", model, "-o", folder)
    # The model lacks the words whose every token was held out.
    known = set(read_vocabulary(folder))
    texts = [filter(known.__contains__, row["text"].split()) for row in read_rows(some)]
    write_rows(some, ({"text": " ".join(words)} for words in texts))
    numpyro = json.loads(script("peers.posterior", "numpyro", folder, some, reference))
    judged = []
    for flags in BACKENDS.values():
        cost = timed("topicspace", "sample", model, some, "--chains", 1, "--draws", 400, "-o", folder, *flags)
        judge = ["judge", folder, folder / "draws.npy", "--seconds", cost.seconds, "--reference", reference]
        judged.append(json.loads(script("peers.posterior", *judge)))
    agrees = all(
        max(it["mean_z"], it["variance_z"]) < 1.3 and abs(it["sd_ratio"] - 1) < 0.03 for it in judged
    )
    cpu, gpu, peer = (it["ess_per_second"] for it in [*judged, numpyro])
    return f"HMC on {documents} documents, ESS a second", cpu, gpu, peer, agrees


def cells(row: Row) -> list[str]:
    name, cpu, gpu, peer, agrees = row
    against_peer = ["", ""] if peer is None else [f"{peer:.4g}", f"{gpu / peer:.2g}"]
    return [name, f"{cpu:.4g}", f"{gpu:.4g}", f"{gpu / cpu:.2g}", *against_peer, "yes" if agrees else "NO"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help="a prepared one (default: a made-up one)")
    parser.add_argument("--dim", type=int, default=100)
    parser.add_argument("--documents", type=int, nargs="+", default=[32, 512], help="how many to sample")
    parser.add_argument("--allow-software", action="store_true", help="run even if there is no real GPU")
    args = parser.parse_args()
    adapter, platform = devices()
    print(f"wgpu runs on {adapter}, and JAX on {platform}.\n")
    if platform == "cpu" or any(name in adapter.lower() for name in SOFTWARE):
        if not args.allow_software:
            raise SystemExit("Both must run on a real GPU. --allow-software checks the results all the same.")
        print("These are not the figures of a GPU.\n")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if args.corpus:
            corpus = Path(shutil.copy(args.corpus, folder / "corpus.jsonl"))
        else:
            corpus = Synthetic(documents=20_000, length=150, words=25_000).write(folder)
        rows = [*kernels(), *training(corpus, args.dim)]
        rows += [sampling(folder / "cpu", corpus, documents) for documents in args.documents]
    header = ["", "2 CPU cores", "wgpu", "Times the CPU", "NumPyro", "Times NumPyro", "Agrees"]
    print(table(header, map(cells, rows)), end="")
    if not all(agrees for *_, agrees in rows):
        raise SystemExit("The backends disagree.")


if __name__ == "__main__":
    main()
