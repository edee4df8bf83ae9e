"""The JPEG decoding kernels, on the CPU, against libjpeg on the public files."""

import subprocess

from program import BUILD

LEFT_TO_LIBJPEG = {
    "cmyk-adobe.jpg",
    "gray-progressive.jpg",
    "odd-411.jpg",
    "testimgari.jpg",
    "testorig-progressive-arithmetic.jpg",
    "testorig-progressive.jpg",
    "testorig12.jpg",
    "ycck-adobe.jpg",
}


def test_every_sound_baseline_file_is_decoded(shared):
    files = [
        path
        for folder in ("jpeg", "libjpeg-turbo", "orientation", "broken", "../photos")
        for path in (shared / "formats" / folder).glob("*.jpg")
    ]
    output = subprocess.check_output([BUILD / "tests/test_jpeg_read", *files], text=True)
    decoded = {line.split(" ", 1)[1] for line in output.splitlines() if line.startswith("decoded ")}
    assert decoded
    assert decoded == {
        str(path)
        for path in files
        if path.name not in LEFT_TO_LIBJPEG and path.parent.name != "broken"
    }
