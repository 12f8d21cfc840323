"""The Spark job in local mode. `topicspace`, `spark-submit` and `java` must be on PATH."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

JOB = Path(__file__).parents[2] / "scripts" / "spark_job.py"
ODD_TEXTS = [None, "", "qqqq", 'soup,\n"bread"\u2028crème \\', "\t planet\r\norbit"]


def submit(folder, line):
    command = ["spark-submit", "--master", "local[2]", "--conf", "spark.ui.enabled=false", JOB, *line.split()]
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


def topicspace(folder, line):
    return subprocess.check_output(["topicspace", "--quiet", *line.split()], cwd=folder, encoding="utf-8")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One corpus in three formats, and a first run of the job on it."""
    folder = tmp_path_factory.mktemp("spark")
    topicspace(folder, "demo -o .")
    with (folder / "demo.csv").open(encoding="utf-8", newline="") as demo:
        texts = [row["text"] for row in csv.DictReader(demo)][:400] + ODD_TEXTS
    rows = [{"id": 2**60 + number, "text": text} for number, text in enumerate(texts)]
    (folder / "all.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    with (folder / "all.csv").open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows([["key", "the.body"], *(row.values() for row in rows)])
    pq.write_table(pa.Table.from_pylist(rows), folder / "all.parquet")
    done = submit(folder, "all.parquet first --model m --sample 150 --partitions 5 -- --dim 8 --topics 3")
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


def assert_same_as_one_process(folder, output, key, flags=""):
    expected = [json.loads(line) for line in topicspace(folder, f"infer m all.jsonl {flags}").splitlines()]
    found = pq.read_table(folder / output).sort_by(key).to_pylist()
    assert [str(row[key]) for row in found] == [row["id"] for row in expected]
    for ours, theirs in zip(found, expected, strict=True):
        assert ours["known_tokens"] == theirs["known_tokens"]
        assert ours["keywords"] == [word | {"lift": np.float32(word["lift"])} for word in theirs["keywords"]]
        for column in ["vector", "sd", "topics"]:
            assert ours[column] == list(np.float32(theirs[column])), column


def test_partitions_give_the_very_result_of_one_process(folder):
    assert len(list((folder / "first").glob("*.parquet"))) == 5
    assert pq.read_table(folder / "first").schema.field("id").type == pa.int64()
    assert_same_as_one_process(folder, "first", "id")


def test_the_model_is_of_a_sample_that_format_and_partitions_do_not_change(folder):
    assert 110 < json.loads(topicspace(folder, "info m --json"))["documents"] < 190
    done = submit(folder, "all.jsonl second --format json --model m2 --sample 150 -- --dim 8 --topics 3")
    assert done.returncode == 0, done.stdout + done.stderr
    assert (folder / "m2").read_bytes() == (folder / "m").read_bytes()


def test_a_fitted_model_draws_for_a_csv_file_with_other_columns(folder):
    columns = "--id-column key --text-column the.body"
    done = submit(folder, f"all.csv third --format csv {columns} --model m --no-fit --draws 4")
    assert done.returncode == 0, done.stdout + done.stderr
    assert_same_as_one_process(folder, "third", "key", "--draws 4")


def test_a_failure_on_an_executor_fails_the_job_with_its_message(folder):
    done = submit(folder, "all.parquet fourth --model all.csv --no-fit")
    assert done.returncode != 0
    assert "is not a topicspace model" in done.stdout + done.stderr
    assert not list(folder.glob("fourth/*.parquet"))


def test_repeated_and_missing_ids_are_kept_and_an_output_is_never_replaced(folder):
    texts = pq.read_table(folder / "all.parquet")["text"][:60].cast(pa.binary())
    ids = ["1", "1", None, "a\nb"] * 15
    pq.write_table(pa.table({"id": ids, "text": texts}), folder / "odd.parquet")
    done = submit(folder, "odd.parquet fifth --model m5 -- --dim 4 --topics 2")
    assert done.returncode == 0, done.stdout + done.stderr
    assert sorted(pq.read_table(folder / "fifth")["id"].to_pylist(), key=str) == sorted(ids, key=str)

    model = (folder / "m5").read_bytes()
    again = submit(folder, "odd.parquet fifth --model m5 -- --dim 4 --topics 3")
    assert again.returncode != 0 and "fifth exists" in again.stdout + again.stderr
    assert (folder / "m5").read_bytes() == model
