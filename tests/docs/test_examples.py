"""Runs the examples of each page in order, in one folder.

The words after a block's language say how: `file=NAME` saves it under that name instead, `needs=X`
names a program or a module that it takes, and `shown` marks one that other tests cover.
"""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import BUILD, EXAMPLES, ROOT, WATER, command

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    for heading, text in re.findall(r"(?ms)^```(\w[^\n]*)\n(.*?)^```$", page.read_text()):
        language, *words = heading.split()
        if "shown" not in words:
            yield language, dict(word.split("=") for word in words), text


@pytest.mark.parametrize("page", [p for p in PAGES if any(blocks(p))], ids=lambda page: page.stem)
def test_the_examples_run(page):
    shutil.copy(WATER, ".")
    if page.stem == "results":
        command(
            "run", EXAMPLES / "water.ini", "--beam.energy", "9 keV", "--output.file", "water.h5"
        )
    environment = os.environ | {
        "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
        "PYTHONPATH": str(BUILD / "lib/scatterborn/python"),
    }
    for language, options, text in blocks(page):
        needed = options.get("needs")
        if needed and not shutil.which(needed) and not importlib.util.find_spec(needed):
            assert "SCATTERBORN_REQUIRE_EXAMPLES" not in os.environ
            pytest.skip(f"no {needed}")
        if "file" in options:
            Path(options["file"]).write_text(text)
            continue
        runner = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}[language]
        reply = subprocess.run([*runner, text], env=environment, capture_output=True, text=True)
        assert reply.returncode == 0, text + reply.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower()
