"""Rerun both papers' experiments, and write their tables to results.md. `topicspace` must be on PATH."""

import argparse
from pathlib import Path

from scripts.common.workbench import Workbench
from scripts.papers import cstm, tmsa

PAPERS = {"TMSA": tmsa.sections, "CSTM": cstm.sections}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that corpora/download.py filled")
    parser.add_argument("folder", type=Path, help="for the results; a second run goes on from those in it")
    parser.add_argument("--only", nargs="+", choices=PAPERS, default=list(PAPERS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[10, 20, 50, 100], help="for perplexity")
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    with (args.folder / "results.md").open("w", encoding="utf-8") as results:
        for paper in args.only:
            for title, content in PAPERS[paper](Workbench(args.corpora, args.folder, args.sizes)):
                print(f"## {paper}, {title}\n\n{content}", file=results, flush=True)


if __name__ == "__main__":
    main()
