"""What threshold reports of the level it chose."""

import json

import pytest


@pytest.mark.parametrize("dark", ["true", "false"])
@pytest.mark.parametrize(
    "name", ["nuclei_gray8_131x97.png", "nuclei_gray16_89x67.png", "nuclei_float_59x47.tif"]
)
def test_reported_limits_make_the_same_mask(imgfilter, tmp_path, name, dark):
    image = imgfilter.root / "tests" / "imagej" / "inputs" / name
    chain = ["threshold", "method=otsu", f"dark={dark}"]
    done = imgfilter("run", *chain, image, "chosen.png", "-v", "--report", "report.json")
    (chosen,) = json.loads((tmp_path / "report.json").read_text())["steps"][0]["results"]
    assert 0 < chosen["level"] < 255
    assert f"level {chosen['level']}," in done.stderr

    limits = [f"{key}={chosen[key]}" for key in ("lower", "upper") if key in chosen]
    imgfilter("run", "threshold", *limits, image, "fixed.png")
    assert (tmp_path / "fixed.png").read_bytes() == (tmp_path / "chosen.png").read_bytes()
