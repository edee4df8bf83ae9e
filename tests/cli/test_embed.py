"""imgfilter-embed, which compiles and embeds a plugin's kernels."""

import subprocess

import pytest
from program import ROOT


def test_embed_joins_headers_once_and_leaves_the_systems(plain):
    (plain.prefix / "include" / "math.h").write_text("the system's own\n")
    (plain.folder / "a.h").write_text("#pragma once\nstruct only_once {};\n")
    (plain.folder / "k.cu").write_text('#include <math.h>\n#include "a.h"\n#include "a.h"\n')
    try:
        plain.shell("imgfilter-embed -o modules.c k.cu")
    finally:
        (plain.prefix / "include" / "math.h").unlink()
    text = (plain.folder / "modules.c").read_text()
    assert (text.count("only_once"), text.count("#include <math.h>")) == (1, 1)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("-o out.c no.c", "no.c: No such file or directory"),
        ("-o no/out.c k.c", "no/out.c: No such file or directory"),
        ("-o k.c ./k.c", "k.c: the output would replace an input"),
        ("-o out.c k.ptx", "k.ptx: not PTX: it has no .target line"),
        ("-o out.c k.cubin", "k.cubin: not a cubin"),
        ("-o out.c k.c --nvcc true", "true: not nvcc: it lists no architectures"),
        ("-o out.c k.c --nvcc false", "with --no-nvcc, the plugin carries only its source"),
    ],
)
def test_embed_names_the_file_and_the_cause(tmp_path, words, cause):
    names = ["k.c", "k.cubin", "k.ptx"]
    for name in names:
        (tmp_path / name).write_text("mine")
    command = [ROOT / "tools" / "imgfilter-embed", "--no-nvcc", *words.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.splitlines()[-1].endswith(cause)) == (1, True), done.stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == dict.fromkeys(
        names, "mine"
    )
