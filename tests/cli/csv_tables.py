"""Reading the CSV that the program writes."""

import csv
import io


def parse_table(text):
    return list(csv.DictReader(io.StringIO(text)))


def read_table(path):
    return parse_table(path.read_bytes().decode())


def numbers_in(text, column):
    return [float(row[column]) for row in parse_table(text)]
