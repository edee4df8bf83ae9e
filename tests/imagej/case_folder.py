"""What the makers of random cases share: their options, their folder, and asking ImageJ."""

import argparse
import random
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Row(NamedTuple):
    """One case. Without a macro, ImageJ is given the chain."""

    id: str
    input: str
    chain: str
    roi: str
    expected: str
    macro: str = ""


def option_parser(description, count):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--oracle", required=True, help="the program that runs cases in ImageJ")
    parser.add_argument("--count", type=int, default=count)
    parser.add_argument("--seed", type=int, default=0)
    return parser


def start(options):
    """Clears the folder of earlier answers, and returns the generator of pixels."""
    shutil.rmtree(options.folder / "expected", ignore_errors=True)
    for part in ("inputs", "expected"):
        (options.folder / part).mkdir(parents=True, exist_ok=True)
    random.seed(options.seed)
    return np.random.default_rng(options.seed)


def write_rows(path, rows, columns):
    lines = [columns, *([getattr(row, column) for column in columns] for row in rows)]
    path.write_text("".join("\t".join(line) + "\n" for line in lines))


def ask_imagej(options, rows, check=True):
    """Has the oracle write the rows' expected files. With `check`, it must answer them all."""
    questions = options.folder / "questions.tsv"
    write_rows(questions, rows, Row._fields)
    with (options.folder / "oracle.log").open("w") as log:
        command = [options.oracle, "--cases", questions, options.folder]
        subprocess.run(command, check=check, stdout=log, stderr=log)


def write_cases(options, rows):
    """Lists the cases that have an answer."""
    answered = [row for row in rows if (options.folder / row.expected).exists()]
    write_rows(options.folder / "cases.tsv", answered, Row._fields[:-1])
    print(f"{len(answered)} of {len(rows)} cases have an answer; oracle.log says why any has none")
