"""A job for spark-submit: fit a model to a sample, infer every document with it, and write Parquet.

Flags after `--` go to `topicspace fit`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pyspark import SparkFiles
from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.types import StringType, StructField, StructType

RESULT = (
    "vector ARRAY<FLOAT>, sd ARRAY<FLOAT>, topics ARRAY<FLOAT>, "
    "keywords ARRAY<STRUCT<word: STRING, lift: FLOAT, occurs: BOOLEAN>>, known_tokens LONG, novelty FLOAT"
)
# By default Spark would turn a malformed row into nulls, and end a CSV row at a quoted line break.
READ_OPTIONS = {
    "parquet": {},
    "json": {"mode": "FAILFAST"},
    "csv": {"mode": "FAILFAST", "header": "true", "multiLine": "true", "escape": '"'},
}


def fit(documents: DataFrame, size: int, command: list[str]) -> None:
    """Fits about `size` documents on the driver. A hash picks them, so partitioning changes nothing."""
    draw = sql.pmod(sql.xxhash64("id", "text"), sql.lit(max(documents.count(), 1)))
    sample = documents.where(draw < size).orderBy(draw, "id", "text")
    seen: set[str] = set()
    with tempfile.TemporaryFile("w+") as lines:
        for row in sample.select(sql.col("id").cast("string"), "text").toLocalIterator():
            # A model's ids must be single lines, and must differ. A table's need not.
            name = " ".join((row.id or "").split())
            while not name or name in seen:
                name += f"#{len(seen)}"
            seen.add(name)
            print(json.dumps({"id": name, "text": row.text}), file=lines)
        lines.seek(0)
        if subprocess.run(command, stdin=lines).returncode:
            raise SystemExit("the fit failed")


def infer(rows: Iterable[Any], program: str, model: str, flags: list[str]) -> Iterator[tuple[Any, str]]:
    """Each id of a partition with its line of JSON. Ids stay out of the text, so they keep their type."""
    with tempfile.TemporaryFile("w+") as lines, tempfile.TemporaryFile("w+", encoding="utf-8") as results:
        ids = []
        for row in rows:
            ids.append(row.id)
            print(json.dumps({"text": row.text}), file=lines)
        if not ids:
            return
        lines.seek(0)
        command = [program, "infer", SparkFiles.get(model), "-", "--format", "jsonl", "--quiet", *flags]
        done = subprocess.run(command, stdin=lines, stdout=results, stderr=subprocess.PIPE, encoding="utf-8")
        if done.returncode:
            raise RuntimeError(done.stderr)
        results.seek(0)
        yield from zip(ids, results, strict=True)


def exists(spark: SparkSession, path: str) -> bool:
    try:
        spark.read.format("binaryFile").load(path)
    except AnalysisException as error:
        # Spark 3.5 has no `getCondition`, and Spark 4 deprecates `getErrorClass`. Both print the name.
        if "[PATH_NOT_FOUND]" in str(error):
            return False
        raise
    return True


def column(name: str) -> Column:
    """The column of this very name. Unquoted, a dot would look into a struct."""
    return sql.col("`" + name.replace("`", "``") + "`")


def arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", help="a file or folder that Spark can read")
    parser.add_argument("output", help="a folder for the Parquet files, which must not exist")
    parser.add_argument("--model", type=Path, required=True, help="the model's file on the driver")
    parser.add_argument("--no-fit", action="store_true", help="use the model that is already there")
    parser.add_argument("--sample", type=int, default=100_000, help="documents to fit (default: 100000)")
    parser.add_argument("--format", choices=READ_OPTIONS, default="parquet", help="json is JSON Lines")
    parser.add_argument("--id-column", default="id")
    parser.add_argument("--text-column", default="text")
    parser.add_argument("--partitions", type=int, help="tasks to spread the documents over")
    parser.add_argument("--draws", type=int, help="HMC draws for each document (default: its mode)")
    parser.add_argument("--program", default="topicspace", help="its path on the driver and each executor")
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    return parser.parse_args(sys.argv[1:end]), sys.argv[end + 1 :]


def main() -> None:
    args, fit_flags = arguments()
    spark = SparkSession.builder.appName("topicspace").getOrCreate()
    # Otherwise the model would be replaced, and no longer be that of the output.
    if exists(spark, args.output):
        raise SystemExit(f"{args.output} exists; remove it, or name another folder")
    table = spark.read.format(args.format).options(**READ_OPTIONS[args.format]).load(args.input)
    documents = table.select(
        column(args.id_column).alias("id"), column(args.text_column).cast("string").alias("text")
    )
    if not args.no_fit:
        command = [args.program, "fit", "-", "--format", "jsonl", "-o", str(args.model), *fit_flags]
        fit(documents, args.sample, command)

    spark.sparkContext.addFile(str(args.model.absolute()))
    flags = ["--threads", spark.conf.get("spark.task.cpus", None) or "1"]
    flags += ["--draws", str(args.draws)] if args.draws else []
    # A CSV file with quoted line breaks cannot be split, and a small table may be one partition.
    least = args.partitions or spark.sparkContext.defaultParallelism
    if args.partitions or documents.rdd.getNumPartitions() < least:
        documents = documents.repartition(least)
    task = partial(infer, program=args.program, model=args.model.name, flags=flags)
    schema = StructType([documents.schema["id"], StructField("line", StringType())])
    lines = spark.createDataFrame(documents.rdd.mapPartitions(task), schema)
    results = lines.select("id", sql.from_json("line", RESULT, {"mode": "FAILFAST"}).alias("result"))
    results.select(sql.col("id").alias(args.id_column), "result.*").write.parquet(args.output)


if __name__ == "__main__":
    main()
