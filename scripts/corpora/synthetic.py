"""Made-up corpora of any size, with subjects, repeats and Zipf's law."""

import itertools
import string
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scripts.common.exchange import write_rows

SUBJECTS = 20
ON_SUBJECT = 0.5
REPEATS = 0.15


def spellings(count: int) -> list[str]:
    syllables = [first + second for first in string.ascii_lowercase[1:] for second in "aeiou"]
    return ["".join(word) for word in itertools.islice(itertools.product(syllables, repeat=3), count)]


@dataclass(frozen=True)
class Synthetic:
    documents: int
    length: int
    words: int

    def write(self, folder: Path) -> Path:
        """Writes JSON Lines in which every word occurs, if there are enough tokens."""
        random = np.random.default_rng(0)
        lengths = np.maximum(random.lognormal(np.log(self.length) - 0.18, 0.6, self.documents), 2).astype(int)
        labels = random.integers(SUBJECTS, size=self.documents)
        shares = 1 / (np.arange(self.words) + 20)
        tokens = random.choice(self.words, lengths.sum(), p=shares / shares.sum())
        # A word belongs to the subject that its rank leaves as a remainder.
        on_subject = (tokens - tokens % SUBJECTS + np.repeat(labels, lengths)) % self.words
        tokens = np.where(random.random(len(tokens)) < ON_SUBJECT, on_subject, tokens)
        tokens = np.where(random.random(len(tokens)) < REPEATS, np.roll(tokens, 3), tokens)
        missing = np.setdiff1d(np.arange(self.words), tokens)[: len(tokens) // 10]
        tokens[random.choice(np.flatnonzero(tokens < self.words // 10), len(missing), replace=False)] = (
            missing
        )

        texts = np.split(np.array(spellings(self.words))[tokens], np.cumsum(lengths)[:-1])
        rows = (
            {"id": str(number), "label": str(label), "text": " ".join(text)}
            for number, (label, text) in enumerate(zip(labels, texts, strict=True))
        )
        path = folder / f"{self.documents}x{self.length}x{self.words}.jsonl"
        write_rows(path, rows)
        return path
