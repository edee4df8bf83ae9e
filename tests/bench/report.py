"""Prints results as Markdown tables, a row at a time, and keeps them as JSON."""

import json
import time
from collections import Counter
from contextlib import contextmanager

from rows import BASELINE, FASTEST, NO_SLOWER

JSON_VERSION = 1
HEADINGS = ["Work", "Input", "Device", "imgfilter", "Baseline", "Others", "Lead", "Must", "Goal"]
VERDICTS = {True: "met", False: "**missed**", None: "not measured"}


def figure(value):
    """Two or three significant digits."""
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.3g}" if value >= 0.1 else f"{value:.3f}"


def times(ratio):
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.3g}×"


def describe_target(result, target):
    if target == NO_SLOWER:
        wanted = "no worse"
    elif target.lead == 1 and target.over != FASTEST:
        wanted = f"{target.over}:"
    else:
        wanted = f"{target.lead:,g}×" if target.lead >= 1 else f"within {1 / target.lead:g}× of"
        wanted += "" if target.over == FASTEST and target.lead >= 1 else f" {target.over}"
    return f"{wanted} {VERDICTS[result.verdict(target)]}"


def cells(result):
    row = result.row
    named = [f"`{row.work}`", row.input, row.device]
    if result.why_skipped:
        return [*named, f"skipped: {result.why_skipped}", *[""] * 5]
    if result.figure is None:
        return [*named, "not measured" if result.is_sound else "**failed**", *[""] * 5]
    others = dict(result.others)
    baseline, fastest = others.pop(BASELINE, None), result.fastest_peer()
    return [
        *named,
        f"{figure(result.figure)} {row.unit}",
        f"{figure(baseline)} ({times(result.lead(BASELINE))})" if baseline else "",
        ", ".join(f"{name} {figure(others[name])}" for name in sorted(others, key=result.lead)),
        f"{times(result.lead(fastest))} {fastest}" if fastest else "",
        "; ".join(describe_target(result, target) for target in result.musts),
        "; ".join(describe_target(result, target) for target in result.goals),
    ]


def as_json(result):
    def judged(targets):
        return [
            {
                "over": target.over,
                "wanted": target.lead,
                "lead": result.lead(target.over),
                "met": result.verdict(target),
            }
            for target in targets
        ]

    return {
        "section": result.section,
        "work": result.row.work,
        "input": result.row.input,
        "device": result.row.device,
        "unit": result.row.unit,
        "skipped": result.why_skipped,
        "imgfilter": result.figure,
        "others": result.others,
        "fastest_peer": result.fastest_peer(),
        "lead": result.lead(FASTEST),
        "must": judged(result.musts),
        "goal": judged(result.goals),
        "problems": result.problems,
    }


def print_row(row_cells):
    print("| " + " | ".join(row_cells) + " |", flush=True)


class Report:
    def __init__(self, bench, json_path):
        self.bench, self.json_path = bench, json_path
        self.results, self.seconds = [], {}
        print(f"{bench.product.gpu or 'No GPU'}; {bench.cores} threads", flush=True)

    @contextmanager
    def timing(self, part):
        start = time.monotonic()
        yield
        self.seconds[part] = round(time.monotonic() - start, 1)
        print(f"\n({part}: {self.seconds[part]} s)", flush=True)

    def add(self, result):
        if not self.results or self.results[-1].section != result.section:
            print(f"\n## {result.section}\n")
            print_row(HEADINGS)
            print("|---" * len(HEADINGS) + "|")
        print_row(cells(result))
        self.results.append(result)
        self.save()

    def save(self):
        if not self.json_path:
            return
        bench = self.bench
        everything = {
            "version": JSON_VERSION,
            "gpu": bench.product.gpu,
            "threads": bench.cores,
            "imgfilter": bench.product.machine["version"],
            "baseline": bench.baseline and bench.baseline.machine["version"],
            "peers": bench.peers.versions,
            "seconds": self.seconds,
            "rows": [as_json(result) for result in self.results],
        }
        partial = self.json_path.with_name(self.json_path.name + ".partial")
        partial.write_text(json.dumps(everything, indent=1) + "\n")
        partial.replace(self.json_path)

    def sum_up(self, seconds):
        self.save()
        peers = self.bench.peers
        print("\n## Summary\n")
        print("Peers:", ", ".join(f"{name} {number}" for name, number in peers.versions.items()))
        for name, why in peers.missing.items():
            print(f"- {name} is missing: {why}")
        for result in self.results:
            for name, why in result.problems.items():
                print(f"- {name} failed on {result.title}: {why}")

        skipped = Counter((each.section, each.why_skipped) for each in self.results)
        for (section, why), count in skipped.items():
            if why:
                print(f"- {count} rows of {section} were skipped: {why}")

        musts = [(result, target) for result in self.results for target in result.musts]
        for result, target in musts:
            if result.verdict(target) is False:
                lead = times(result.lead(target.over))
                print(f"- {result.title}: {describe_target(result, target)}, at {lead}")
        verdicts = [result.verdict(target) for result, target in musts]
        counts = [f"{verdicts.count(verdict)} {word}" for verdict, word in VERDICTS.items()]
        print(f"\nMusts: {', '.join(counts)}. It took {seconds:.0f} s.")
