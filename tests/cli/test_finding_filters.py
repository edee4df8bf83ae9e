"""Finding a filter without knowing its name."""

import pytest


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("blur", "'gaussian'"),
        ("otsu", "'threshold method=otsu'"),
        ("Despeckle", "'median radius=1'"),
        ("Gaussian Blur...", "'gaussian'"),
        ("Process > Binary > Fill Holes", "'fill-holes'"),
        ("find_edges", "'edges'"),
    ],
)
def test_another_word_leads_to_the_filter_and_runs_nothing(imgfilter, typed, meant):
    told = imgfilter.refusal("run", typed, "in.png", "out.png", status=2)
    assert meant in told.partition("did you mean")[2]


def test_help_shows_the_one_filter_that_a_word_means(imgfilter):
    done = imgfilter("help", "sobel")
    assert done.stderr == "imgfilter: for 'sobel', use 'edges'\n"
    assert done.stdout == imgfilter("help", "edges").stdout
    assert "In ImageJ: Process > Find Edges" in done.stdout
    assert "'gaussian' or " in imgfilter.refusal("help", "blur", status=2)
    imgfilter.refusal("help", "sobel", "--json", status=2)


def test_list_keeps_the_filters_that_match_every_word(imgfilter):
    def found(*words):
        return {entry["name"] for entry in imgfilter.json("list", *words)["filters"]}

    assert {"gaussian", "mean", "unsharp"} <= found("BLUR")
    assert found("blur", "sharpen") == {"unsharp"}
    assert "threshold" in found("otsu")
    assert found("no-such-thing") == set()
    assert "no filter matches" in imgfilter("list", "no-such-thing").stderr


def test_list_groups_by_task(imgfilter):
    lines = imgfilter("list").stdout.splitlines()
    headings = [line for line in lines if not line.startswith(" ")]
    assert headings == imgfilter.json("list")["categories"], "a filter has no category"
    assert lines[0] == "Smoothing"
    assert "linear.so, version" in imgfilter("list", "gaussian", "-v").stdout
