"""The parts of the benchmark that judge and report. Nothing here is timed."""

import importlib
import json
import os
import subprocess
from xml.etree import ElementTree

import pytest
from program import ROOT


@pytest.fixture
def bench_module(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tests" / "bench")
    return importlib.import_module


def measured(rows, figure, unit, **peers):
    row = rows.Row("gaussian sigma=2", must=2, goal=5)
    row.unit = unit
    return rows.Result("gpu", row, figure=figure, others=dict(peers), peers=list(peers))


@pytest.mark.parametrize("unit, slow, fast", [("ms", 100, 30), ("files/s", 1, 10 / 3)])
def test_a_lead_is_over_the_fastest_peer(bench_module, unit, slow, fast):
    result = measured(bench_module("rows"), 10, unit, slow=slow, fast=fast)
    row = bench_module("report").as_json(result)
    assert (row["fastest_peer"], row["lead"]) == ("fast", pytest.approx(3))
    assert [target["met"] for target in row["must"] + row["goal"]] == [True, False]


def test_a_target_with_no_peer_is_neither_met_nor_missed(bench_module):
    result = measured(bench_module("rows"), 10, "ms")
    result.add_peer("broken", lambda: 1 / 0)
    result.others["baseline"] = 9
    row = bench_module("report").as_json(result)
    assert [target["met"] for target in row["must"]] == [None, False]
    assert row["problems"] == {"broken": "division by zero"}


class Fragile:
    name, processes = "fragile", 1

    @staticmethod
    def share_of(tasks, _number):
        return tasks

    def wait(self):
        pass

    def warm_up(self, _tasks):
        return "1.0"

    def time(self, task):
        return task or os._exit(1)


class Absent(Fragile):
    name = "absent"

    def __init__(self):
        raise ImportError("it is not installed")


def test_a_peer_that_is_missing_or_dies_costs_only_its_figure(bench_module):
    peers = bench_module("peers.process").Peers([])
    peers.announce(Fragile)
    peers.announce(Absent)
    peers.warm_up()
    assert peers.missing == {"absent": "ImportError: it is not installed"}
    assert peers.time(Absent, 7) is None
    with pytest.raises(RuntimeError):
        peers.time(Fragile, 0)
    assert peers.time(Fragile, 7) == 7
    peers.close()


def test_the_chart_shows_a_loss_to_the_left_of_a_lead(bench_module, tmp_path):
    results = [measured(bench_module("rows"), 10, "ms", **{"A<B": ms}) for ms in (1000, 1)]
    rows = [bench_module("report").as_json(result) for result in results]
    source, svg = tmp_path / "results.json", tmp_path / "chart.svg"
    source.write_text(json.dumps({"version": 1, "gpu": "H100", "threads": 16, "rows": rows}))
    subprocess.run([ROOT / "tools" / "benchmark-chart", source, svg], check=True)

    chart = ElementTree.parse(svg)
    assert {"100× A<B", "0.1× A<B"} <= {text.text for text in chart.iterfind(".//{*}text")}
    bars = chart.iterfind("{*}g/{*}rect")
    (x, width), (loss_x, loss_width) = [(float(b.get("x")), float(b.get("width"))) for b in bars]
    assert (loss_x + loss_width, 2 * loss_width) == pytest.approx((x, width), abs=0.2)
