"""The manual's `sh` and `python` blocks run as written; a `cuda` or `toml` block is the file that it names."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from warpsim.cli.app import app, invoke

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXECUTED = ["getting-started", "commands", "api", "reports", "tuning", "machines", "experiments"]


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{page}.md" for page in EXECUTED)])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("validation").symlink_to(ROOT / "validation")
    blocks = re.findall(r"^```(sh|python|cuda|toml)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    for language, text in blocks:
        if language in ("cuda", "toml"):
            Path(text.split()[1]).write_text(text)
        elif language == "python":
            exec(text, {})
        else:
            for program, *arguments in (shlex.split(line, comments=True) for line in text.splitlines()):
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


def test_commands_that_are_too_slow_to_run_or_need_a_gpu_are_still_valid(monkeypatch):
    monkeypatch.chdir(ROOT)
    text = "".join(page.read_text() for page in PAGES).replace("\\\n", "")
    commands = typer.main.get_command(app).commands
    lines = re.findall(r"^\$ (?:.* && )?warpsim (.*)", text, re.MULTILINE)
    assert lines
    for name, *arguments in (shlex.split(line, comments=True) for line in lines):
        commands[name].make_context(name, arguments.copy())
        assert all(Path(word).exists() for word in arguments if re.fullmatch(r"[\w/]+/\w+\.\w+", word)), arguments


def test_the_recipe_for_an_instruction_is_the_real_code():
    (recipe,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.DOTALL)
    assert recipe in (ROOT / "src/warpsim/execute/instructions/bits.py").read_text()
