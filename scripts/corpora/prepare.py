"""Tokenise a corpus once, so that every tool is timed and scored on the same tokens."""

import argparse
import re
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from scripts.common.exchange import read_rows, write_rows

WORD = re.compile(r"[^\W\d_]{2,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path, help="JSON Lines; text is tokens joined by spaces")
    parser.add_argument("--min-count", type=int, default=5)
    parser.add_argument("--keep-stop-words", action="store_true")
    parser.add_argument("--held-out", type=Path, help="move a random 20%% of the tokens here")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    rows = read_rows(args.corpus)
    stop = frozenset() if args.keep_stop_words else ENGLISH_STOP_WORDS
    random = np.random.default_rng(args.seed)
    kept, held = [], []
    for row in rows:
        words = [w for w in WORD.findall(row["text"].lower()) if w not in stop]
        hide = random.random(len(words)) < (0.2 if args.held_out else 0)
        kept.append([w for w, hidden in zip(words, hide, strict=True) if not hidden])
        held.append([w for w, hidden in zip(words, hide, strict=True) if hidden])

    counts = Counter(word for words in kept for word in words)
    for path, documents in ((args.out, kept), (args.held_out, held)):
        if path:
            texts = (" ".join(w for w in d if counts[w] >= args.min_count) for d in documents)
            write_rows(path, ({**row, "text": text} for row, text in zip(rows, texts, strict=True)))


if __name__ == "__main__":
    main()
