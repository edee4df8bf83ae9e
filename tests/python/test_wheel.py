"""The wheel and the git URL, each in a new virtual environment with the checkout gone.

These build everything again, without CUDA, so they run only with `-m wheel`. IMGFILTER_WHEEL names
a wheel to try in place of building one.
"""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from conftest import LAKE, NUCLEI, ROOT, USERS_ENVIRONMENT, command, start

pytestmark = pytest.mark.wheel

ENVIRONMENT = {key: value for key, value in USERS_ENVIRONMENT.items() if key != "PYTHONPATH"}

KMEANS = """
import imgfilter
imgfilter.write("python.tif", imgfilter.kmeans(imgfilter.read("lake.png")))
"""


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    """The environment's bin folder."""
    folder = tmp_path_factory.mktemp(request.param)
    checkout, slow = folder / "checkout", {"env": ENVIRONMENT, "timeout": None}
    start("git", "clone", ROOT, checkout)
    if request.param == "git":
        wanted = [f"git+file://{checkout}", "--config-settings=setup-args=-Dcuda=disabled"]
    elif "IMGFILTER_WHEEL" in os.environ:
        wanted = [os.environ["IMGFILTER_WHEEL"]]
    else:
        built = start(checkout / "packaging" / "build-wheel", folder, "-Dcuda=disabled", **slow)
        wanted = [built.strip()]
    start(sys.executable, "-m", "venv", folder / "venv", **slow)
    start(folder / "venv" / "bin" / "pip", "install", *wanted, **slow)
    shutil.rmtree(checkout)
    return folder / "venv" / "bin"


def shell(installed, script):
    path = f"{installed}:/usr/bin:/bin"
    return start("sh", "-ec", script, env={"PATH": path, "HOME": os.environ["HOME"]})


def test_kmeans_runs_from_python_and_from_the_shell(installed):
    shutil.copy(LAKE, ".")
    command("run", "kmeans", "lake.png", "expected.tif")
    shell(installed, f"imgfilter run kmeans lake.png shell.tif; python -c '{KMEANS}'")
    for name in "shell.tif", "python.tif":
        assert Path(name).read_bytes() == Path("expected.tif").read_bytes()


def test_batch_runs(installed):
    shell(installed, f"imgfilter batch invert '{LAKE.parent}' -o out")
    assert Path("out/lake.png").exists()


def test_package_is_typed(installed):
    (package,) = installed.parent.glob("lib/*/site-packages/imgfilter")
    assert "def kmeans(" in (package / "__init__.pyi").read_text()
    assert (package / "py.typed").exists()


def test_c_program_links_to_the_installed_library(installed):
    script = f"""
        prefix=$(python -c 'import imgfilter; print(*imgfilter.__path__)')
        export PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib
        cc '{ROOT}/samples/library/count.c' $(pkg-config --cflags --libs libimgfilter) -o count
        ./count '{NUCLEI}' mask.png
    """
    assert int(shell(installed, script).split()[0]) > 10


def test_plugin_is_written_against_the_installed_headers(installed):
    shutil.copy(LAKE, ".")
    script = """
        imgfilter new tint
        imgfilter run ./tint lake.png out.png
        prefix=$(python -c 'import imgfilter; print(*imgfilter.__path__)')
        export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
        meson setup tint/build tint && meson compile -C tint/build
        IMGFILTER_PLUGIN_PATH=tint/build python -c '
import imgfilter
assert (imgfilter.tint(imgfilter.read("lake.png")) == imgfilter.read("out.png")).all()'
    """
    shell(installed, script)


@pytest.mark.parametrize("installed", ["wheel"], indirect=True)
def test_wheel_has_its_own_codec_libraries(installed):
    (package,) = installed.parent.glob("lib/*/site-packages/imgfilter")
    codecs = ["libjpeg", "libpng", "libtiff", "libisal"]
    needs = {"bin/imgfilter": codecs, "_core.abi3.so": codecs, "lib/imgfilter/zip.so": ["libzip"]}
    for program, libraries in needs.items():
        lines = start("ldd", package / program).splitlines()
        for library in libraries:
            (line,) = (line for line in lines if line.strip().startswith(library))
            assert str(installed.parent) in line


@pytest.mark.parametrize("installed", ["wheel"], indirect=True)
def test_wheel_has_the_licences_of_what_it_bundles(installed):
    (site,) = installed.parent.glob("lib/*/site-packages")
    texts = {path.name: path.read_text() for path in site.glob("imgfilter-*/licenses/*")}
    assert "nanobind" in texts
    for library in site.glob("imgfilter.libs/*"):
        name = library.name.split("-")[0].lower().replace("libcrypto", "libssl")
        if name == "libjbig":
            assert b"does not read JBIG" in library.read_bytes()
        else:
            assert any(each.startswith(name) for each in texts), name
    cited = re.findall(r"common-licenses/([\w.-]*\w)", "".join(texts.values()))
    assert set(cited) <= texts.keys()
