"""The manual's shell examples run and print what it shows, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from command import EDGES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```sh" in p.read_text("utf-8")], ids=lambda p: p.name
)
def test_shell_examples(page, tmp_path):
    (tmp_path / "edges.csv").write_text(EDGES)
    printed = ""
    for kind, block in re.findall(r"```(sh|text)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if kind == "text":
            assert set(block.splitlines()) <= set(printed.splitlines())
            continue
        script = f'modmax() {{ "{sys.executable}" -m modmax "$@" 2>&1; }}\n{block}'
        printed = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, text=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / name if name else page).read_text("utf-8")
        headings = re.findall(r"(?m)^#+ (.*)", text.lower())
        assert anchor in ["", *(re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings)], (
            name
        )
