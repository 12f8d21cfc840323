"""Lay each kind of noise over labelled corpora, and score the topics, as a Markdown table."""

import argparse
import json
import random
import shlex
import string
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from scripts.common.exchange import read_rows, write_rows
from scripts.common.workbench import run, table

NOTICES = [
    "Copyright 2021 Harbour Wire Service. All rights reserved. This story may not be broadcast or rewritten.",
    "You receive this digest because you joined our readers' circle. To stop it, change your preferences.",
    "Sent from my pocket phone, so excuse typos.",
]
SIGNATURE_WORDS = """north river stone maple cedar bright summit delta beacon meadow granite willow falcon
    copper lantern orchard quarry tundra velvet wharf""".split()
STOCK_ANSWERS = ["No idea", "Nothing to add", "Not applicable", "All good, thanks", "See my earlier answer"]
Noise = Callable[[list[str], random.Random], list[str]]


def code(chance: random.Random) -> str:
    return "".join(chance.choices(string.ascii_letters + string.digits, k=8))


def notices(texts: list[str], chance: random.Random) -> list[str]:
    return [f"{text} {chance.choice(NOTICES)}" for text in texts]


def signatures(texts: list[str], chance: random.Random) -> list[str]:
    def signature() -> str:
        first, second, third, fourth = (word.title() for word in chance.sample(SIGNATURE_WORDS, 4))
        return f"{first} {second} Partners, {third} House\n{chance.randrange(99)} {fourth} Street, open daily"

    senders = [signature() for _ in range(30)]
    return [f"{text}\n--\n{chance.choice(senders)}" for text in texts]


def templates(texts: list[str], chance: random.Random) -> list[str]:
    forms = [
        "Ticket {number} was opened by {name} through the support portal. Description follows. {text}",
        "{text} Logged by agent {name} on day {number} under the weekend rota, priority normal.",
    ]
    return [
        chance.choice(forms).format(text=it, name=code(chance), number=chance.randrange(999)) for it in texts
    ]


def markup(texts: list[str], chance: random.Random) -> list[str]:
    forms = [
        '<div class="post"><style>p {{ color: red }}</style><p>{text}</p>&nbsp;<img src="/{code}.png"></div>',
        "@desk_{number} {text} https://example.org/story/{code}?from=feed&amp;page=2 [.](/notes/{code}.md)",
        "{text}",
    ]
    return [
        chance.choice(forms).format(text=it, code=code(chance), number=chance.randrange(4)) for it in texts
    ]


def mail_headers(texts: list[str], chance: random.Random) -> list[str]:
    def header() -> str:
        sender, host, client = (chance.choice(SIGNATURE_WORDS[:5]) for _ in range(3))
        return (
            f"From: {sender.title()} Desk <{sender}@{host}.example>\nTo: list@example.org\nSubject:\n"
            f"Date: Mon, {chance.randint(1, 28)} Feb 2021\nX-Mailer: {client}mail\n"
            f"Message-ID: <{code(chance)}@{host}.example>\n\n"
        )

    return [header() + text for text in texts]


def reposts(texts: list[str], chance: random.Random) -> list[str]:
    def edited(text: str) -> str:
        words = [code(chance) if chance.random() < 0.02 else word for word in text.split()]
        return chance.choice(["", "RT ", "Wow: "]) + " ".join(words)

    viral = chance.sample(texts, 8)
    return texts + [edited(chance.choice(viral)) for _ in range(len(texts) // 2)]


def stock_answers(texts: list[str], chance: random.Random) -> list[str]:
    return texts + chance.choices(STOCK_ANSWERS, k=len(texts) // 2)


NOISES: dict[str, Noise] = {
    "None": lambda texts, _: texts,
    "One of three notices": notices,
    "One of thirty signatures": signatures,
    "Templates with slots": templates,
    "HTML, links and handles": markup,
    "Mail headers": mail_headers,
    "Edited reposts": reposts,
    "Stock answers": stock_answers,
}


def nmi(texts: list[str], labels: list[str], seed: int, flags: list[str]) -> float:
    """Of the labelled documents, which come first, when the model reads them as new ones."""
    with tempfile.TemporaryDirectory() as name:
        corpus, model = Path(name, "corpus.jsonl"), Path(name, "model")
        write_rows(corpus, ({"text": text} for text in texts))
        topics = len(set(labels))
        run("topicspace", "fit", corpus, "--no-cstm", "--topics", topics, "--seed", seed, "-o", model, *flags)
        shares = [
            json.loads(line)["topics"] for line in run("topicspace", "infer", model, corpus).splitlines()
        ]
    return float(normalized_mutual_info_score(labels, np.argmax(shares[: len(labels)], axis=1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="JSON Lines with raw text and labels")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--flags", type=shlex.split, default=[], help="further flags for fit")
    args = parser.parse_args()

    corpora = [read_rows(path) for path in args.corpora]

    def cell(noise: Noise, texts: list[str], labels: list[str]) -> str:
        runs = [nmi(noise(texts, random.Random(it)), labels, it, args.flags) for it in range(args.seeds)]
        return f"{np.mean(runs):.3f}"

    columns = [([row["text"] for row in rows], [row["label"] for row in rows]) for rows in corpora]
    rows = ([name, *(cell(noise, *column) for column in columns)] for name, noise in NOISES.items())
    print(table(["Noise", *(path.stem for path in args.corpora)], rows), end="")


if __name__ == "__main__":
    main()
