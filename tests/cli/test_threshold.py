"""What threshold reports of the level it chose."""

import json

import numpy as np
import pytest
import tifffile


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


def test_each_frame_of_a_movie_reports_its_own_limits_and_count(imgfilter, tmp_path):
    counts = [2, 1, 0, 0, 4, 0]
    movie = np.zeros((len(counts), 8, 40), np.uint16)
    for frame, count in enumerate(counts):
        movie[frame] = 1000 * frame
        movie[frame, 2, : 4 * count : 4] += 500
        movie[frame, 5:7, 30:32] = 1000 * frame + 400  # too large to be counted
    tifffile.imwrite(tmp_path / "movie.tif", movie, imagej=True, metadata={"axes": "TYX"})
    chain = ["threshold", "method=mean", "+", "particles", "max-size=1"]
    imgfilter("run", *chain, "movie.tif", "--table", "t.csv", "--report", "report.json")
    threshold, particles = json.loads((tmp_path / "report.json").read_text())["steps"]
    assert [result["lower"] // 1000 for result in threshold["results"]] == list(range(len(counts)))
    assert [result["count"] for result in particles["results"]] == counts
