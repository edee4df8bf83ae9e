"""Runs the small Java programs beside this file, with ImageJ on their class path."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

JAR = Path(os.environ.get("IJ_JAR", "/usr/share/java/ij.jar"))


def run_in_imagej(program, *arguments):
    if not shutil.which("javac") or not JAR.exists():
        pytest.skip("needs a JDK and ImageJ (libij-java, or IJ_JAR)")
    source = Path(__file__).with_name(f"{program}.java")
    subprocess.run(["java", "-Djava.awt.headless=true", "-cp", JAR, source, *arguments], check=True)
