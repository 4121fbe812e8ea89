"""The manual's `sh` and `python` blocks run as written; a `cuda` block is the file that its first line names."""

import re
import shlex
from pathlib import Path

import pytest

from warpsim.cli.app import invoke

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXECUTED = ["README.md", *(f"docs/{page}.md" for page in ("getting-started", "commands", "api", "reports", "tuning"))]


@pytest.mark.parametrize("page", EXECUTED)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```(sh|python|cuda)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    for language, text in blocks:
        if language == "cuda":
            Path(text.split()[1]).write_text(text)
        elif language == "python":
            exec(text, {})
        else:
            for program, *arguments in map(shlex.split, text.splitlines()):
                assert (program, invoke(arguments)) == ("warpsim", 0), arguments


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
