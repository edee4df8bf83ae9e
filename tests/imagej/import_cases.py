#!/usr/bin/env python3
"""Copies cases into a folder of tests/imagej, where test_imagej finds them.

    import_cases.py SOURCE/cases.tsv NAME ID-PREFIX...

NAME/ gets the list and the answers, beside any that it has. All folders share inputs/.
"""

import argparse
import re
import sys
from pathlib import Path

HERE = Path(__file__).parent
HEADER = "id\tinput\tchain\troi\texpected"
INPUT_PATH = re.compile(r"(?:\.\./\w+/)?inputs/([\w.-]+)")


def copy(source, target):
    content = source.read_bytes()
    if target.exists() and target.read_bytes() != content:
        sys.exit(f"{target} exists, and differs from {source}")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content)


def import_case(line, source, folder):
    """Returns the case's line as it reads from its new folder."""
    fields = line.split("\t")[:5]
    copy(source / fields[-1], folder / fields[-1])
    case = "\t".join(fields)
    for path in INPUT_PATH.finditer(case):
        copy(source / path[0], HERE / "inputs" / path[1])
    return INPUT_PATH.sub(r"../inputs/\1", case)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("name")
    parser.add_argument("prefixes", nargs="+")
    options = parser.parse_args()

    listing = HERE / options.name / "cases.tsv"
    lines = listing.read_text().splitlines()[1:] if listing.exists() else []
    for line in options.cases.read_text().splitlines()[1:]:
        if line.startswith(tuple(options.prefixes)):
            lines.append(import_case(line, options.cases.parent, listing.parent))
    if not lines:
        sys.exit("no case has such an id")
    listing.write_text("\n".join([HEADER, *dict.fromkeys(lines)]) + "\n")


if __name__ == "__main__":
    main()
