"""`imgfilter check` finds each fault of the wrong plugins, and none in the shipped ones."""

import json

import pytest

CPU = ("--device", "cpu")


def plugin(imgfilter, name):
    return imgfilter.test_plugin(f"check/{name}")


def verdict(imgfilter, filter_path, *options, status=1, **more):
    (found,) = imgfilter.json("check", filter_path, *options, status=status, **more)["filters"]
    return found


def only_finding(found):
    assert found["status"] == "failed"
    (finding,) = found["findings"]
    pixel = finding["pixel"] and (finding["pixel"]["x"], finding["pixel"]["y"])
    return finding["kind"], finding["kernel"], pixel


@pytest.mark.parametrize(
    ("name", "expected", "words"),
    [
        ("skips-pixel", ("unwritten", "copy_all_but_one", (70, 50)), "never written"),
        ("skips-float-pixel", ("unwritten", "copy_all_but_one", (70, 50)), "never written"),
        ("overruns", ("out-of-bounds", "write_at", (0, 109)), "past the end"),
        ("underruns", ("out-of-bounds", "write_at", (-1, 0)), "before the start"),
        ("overruns-host-memory", ("out-of-bounds", None, None), "100 bytes"),
        ("changes-input", ("changed-input", "spoil_input", (65, 54)), "its input"),
        ("reads-outside", ("unrepeatable", "add_row_below", (0, 108)), "two runs differ"),
        ("counts-calls", ("unrepeatable", "copy", None), "Calls in row 1 is 1, then 2"),
        ("peeks", ("device-memory", None, None), "crashes on a GPU"),
        ("lacks-reach", ("unrepeatable", None, (0, 0)), "how many slices it is given"),
        ("scan-goes-on", ("unrepeatable", None, (0, 0)), "does not start afresh"),
        ("scan-changes-input", ("changed-input", "spoil_input", (65, 54)), "its input"),
        ("not-reentrant", ("changed-state", None, None), "IMF_PLAN_REENTRANT"),
        ("wrong-launch", ("launch", "copy", None), "takes 2 arguments, and was given 3"),
        ("crashes", ("crash", "write_far_away", None), "Segmentation fault"),
        ("quits", ("crash", None, None), "ended the process"),
        ("wrong-example", ("error", None, None), "did you mean 'size'"),
    ],
)
def test_finds_the_fault(imgfilter, name, expected, words):
    found = verdict(imgfilter, f"{plugin(imgfilter, 'faults')}:{name}", *CPU)
    assert only_finding(found) == expected
    assert words in found["findings"][0]["message"]


def test_a_filter_may_touch_pixels_once_it_has_asked_for_the_device(imgfilter):
    found = verdict(imgfilter, f"{plugin(imgfilter, 'faults')}:peeks-on-cpu", *CPU, status=0)
    assert found["status"] == "passed"


def test_a_call_of_the_c_library_needs_a_tolerance(imgfilter):
    def edit(name, old, new):
        file = imgfilter.folder / "tint" / name
        file.write_text(file.read_text().replace(old, new))

    imgfilter("new", "tint")
    edit("kernels.c", "/* a gray", "/* powf(x):\n a gray")
    edit("kernels.c", "amount * (", "expf(-amount) * (")
    (finding,) = verdict(imgfilter, "./tint", *CPU)["findings"]
    assert finding["kind"] == "inexact"
    assert finding["message"].startswith("tint/kernels.c:12 calls expf")
    assert "use imf_expf" in finding["message"]
    edit("filter.c", ".setup", ".tolerance = 1, .setup")
    assert verdict(imgfilter, "./tint", *CPU, status=0)["status"] == "passed"


def test_ends_a_hang(imgfilter):
    found = verdict(imgfilter, f"{plugin(imgfilter, 'faults')}:hangs", *CPU, "--timeout", "0.4")
    assert only_finding(found) == ("hang", None, None)


def test_reaches_the_ends_of_ranges_and_the_smallest_image(imgfilter):
    faults = plugin(imgfilter, "faults")
    (at_end,) = verdict(imgfilter, f"{faults}:fails-at-end", *CPU)["findings"]
    assert (at_end["params"], at_end["message"]) == ("size=30000", "too large")
    (tiny,) = verdict(imgfilter, f"{faults}:fails-when-tiny", *CPU)["findings"]
    assert (tiny["kind"], tiny["image"]) == ("unwritten", "1 x 1 gray32")


def test_says_what_it_could_not_try(imgfilter):
    greedy = verdict(imgfilter, f"{plugin(imgfilter, 'faults')}:greedy", *CPU, status=0)
    assert greedy["status"] == "passed"
    assert [gap["what"] for gap in greedy["untried"]] == ["GPU", "size=30000"]
    assert verdict(imgfilter, "keep", status=0)["status"] == "untried"
    gpu_only = verdict(imgfilter, f"{plugin(imgfilter, 'rung_faults')}:misdeclared", *CPU, status=0)
    assert (gpu_only["status"], gpu_only["cases"]) == ("untried", 0)
    assert "kernel clear runs only on a GPU" in gpu_only["untried"][1]["why"]


def test_holds_rungs_to_the_declared_tolerance(imgfilter):
    if not imgfilter.json("doctor")["avx2"]:
        pytest.skip("without AVX2 the CPU has one rung")
    faults = plugin(imgfilter, "rung_faults")
    found = verdict(imgfilter, f"{faults}:differs-on-avx2", *CPU)
    assert only_finding(found) == ("rungs-differ", "nudge", (9, 4))
    assert verdict(imgfilter, f"{faults}:tolerated", *CPU, status=0)["status"] == "passed"


def test_goes_on_after_a_crash_and_prints_text(imgfilter):
    faults = plugin(imgfilter, "faults")
    words = ("check", f"{faults}:crashes", f"{faults}:skips-pixel", "invert", *CPU)
    lines = imgfilter(*words, status=1).stdout.splitlines()
    heads = [line.split(";")[0] for line in lines if not line.startswith(" ")]
    assert heads == ["crashes: failed", "skips-pixel: failed", "invert: passed"]
    assert "    kernel copy_all_but_one, pixel (70, 50) of plane 0; 131 x 109 gray8; cpu" in lines
    assert "invert" not in imgfilter(*words, "-q", status=1).stdout


def test_refusals(imgfilter):
    assert "usage: imgfilter check" in imgfilter.refusal("check", status=2)
    assert "did you mean 'invert'" in imgfilter.refusal("check", "invret", status=2)
    assert "missing.so" in imgfilter.refusal("check", "missing.so", status=5)
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    assert "GPU" in imgfilter.refusal("check", "invert", "--device", "cuda", status=6, env=hidden)


def test_every_shipped_filter_passes(imgfilter):
    if imgfilter.is_sanitized():
        pytest.skip("it takes many minutes under a sanitizer, where the C suites run every filter")
    listed = imgfilter.json("list")["filters"]
    names = [entry["name"] for entry in listed if entry["plugin"] != "built-in"]
    done = imgfilter("check", *names, *CPU, "--json", status=None, timeout=1800)
    found = json.loads(done.stdout)["filters"]
    assert [(f["name"], f["status"], f["findings"]) for f in found] == [
        (name, "passed", []) for name in names
    ]


@pytest.mark.usefixtures("gpu")
def test_finds_the_faults_that_only_a_gpu_shows(imgfilter):
    report = imgfilter.json("check", plugin(imgfilter, "rung_faults"), status=1)
    found = {entry["name"]: entry for entry in report["filters"]}
    assert only_finding(found["differs-on-gpu"]) == ("rungs-differ", "nudge", (9, 4))
    assert only_finding(found["overruns-on-gpu"]) == ("out-of-bounds", "stray_on_gpu", (3, 109))
    assert only_finding(found["faults-on-gpu"]) == ("crash", "stray_on_gpu", None)
    assert only_finding(found["misdeclared"]) == ("launch", "clear", None)
    assert found["tolerated"]["status"] == "passed"
    assert any(rung.startswith("ptx:") for rung in found["tolerated"]["rungs"])
