"""Print what `transformers` makes of some texts, as the reference for the encoder's test."""

import argparse
import json

import torch
from transformers import AutoModel, AutoTokenizer

TEXTS = ["The shuttle reached orbit.", "Soup!", "Unbelievably, the café's goalkeeper saved 3 penalties."]
# Every so many coordinates keep the file small.
STRIDE = 96


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="a model on the Hugging Face Hub")
    name = parser.parse_args().name

    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    for text in TEXTS:
        inputs = tokenizer(text, return_tensors="pt")
        with torch.no_grad():
            states = model(**inputs).last_hidden_state[0, :, ::STRIDE].flatten().tolist()
        row = {"model": name, "text": text, "ids": inputs["input_ids"][0].tolist()}
        print(json.dumps(row | {"states": [round(value, 5) for value in states]}, ensure_ascii=False))


if __name__ == "__main__":
    main()
