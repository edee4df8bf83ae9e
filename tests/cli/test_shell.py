"""The installed man page, and completion in bash and zsh."""

import contextlib
import os
import shutil
import subprocess

import pytest


def test_the_man_page_has_every_command_and_option(installed):
    page = installed.prefix / "share" / "man" / "man1" / "imgfilter.1"
    text = installed.shell(f"groff -ww -man -Tascii -P-cbou -rLL=200n {page} 2>&1")
    assert "warning" not in text
    for command in installed.json("help")["commands"]:
        assert command["summary"] in text
        assert all(option["help"] in text for option in command["options"])


COMPLETIONS = {
    "doc": "doctor",
    "run gaus": "gaussian",
    "run gaussian sig": "sigma=",
    "run gaussian sigma=2 --device cpu + threshold method=ots": "method=otsu",
    "batch median --devi": "--device",
    "run invert --module=cu": "--module=cubin",
    "run invert --format ti": "tiff",
    "run invert pict": "picture.png",
    "run calculate with=pict": "with=picture.png",
    "run keep as=nuclei + calculate with=@n": "with=@nuclei",
}

SHELL_SETUP = {
    "bash --norc": "source {share}/bash-completion/completions/imgfilter",
    "zsh -f": "fpath+={share}/zsh/site-functions; autoload compinit; compinit -uD",
}


@pytest.mark.parametrize("shell", SHELL_SETUP)
def test_completion(installed, shell):
    """Types each line and a tab into a real shell, whose `imgfilter` records its arguments."""
    if not shutil.which(shell.split()[0]):
        pytest.skip(f"{shell.split()[0]} is not installed")
    (installed.folder / "picture.png").touch()
    lines = [
        SHELL_SETUP[shell].format(share=installed.prefix / "share"),
        'imgfilter() { echo "${@: -1}" >>typed; }',
        *(f"imgfilter {typed}\t" for typed in COMPLETIONS),
        "exit\n",
    ]
    keyboard, terminal = os.openpty()
    options = {"cwd": installed.folder, "env": installed.env | {"TERM": "xterm"}}
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen(["setsid", "-cw", *shell.split()], **options, **streams):
        os.close(terminal)
        os.write(keyboard, "\n".join(lines).encode())
        with contextlib.suppress(OSError):  # which is how a terminal ends
            while os.read(keyboard, 4096):
                pass
    os.close(keyboard)
    assert (installed.folder / "typed").read_text().split() == list(COMPLETIONS.values())
