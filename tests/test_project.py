"""Imports run one way, and the examples in the docs run."""

import ast
import inspect
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from howmanyk.cli import main
from howmanyk.views.sentences import SENTENCES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ORDER = [
    *(
        "aliases",
        "errors",
        "notes",
        "stored",
        "transient",
        "plugins",
        "optional",
        "wording",
        "progress",
        "context",
        "threads",
        "sampling",
    ),
    *("io", "kernels", "preprocessing", "methods", "selection", "model", "diagnostics", "views"),
    *(
        "compiling",
        "curves",
        "sweeps",
        "models",
        "tables",
        "result",
        "estimation",
        "estimator",
        "__init__",
        "cli",
        "__main__",
    ),
]


def test_imports_run_one_way():
    package, upward = ROOT / "src" / "howmanyk", []
    for path in package.rglob("*.py"):
        own = ORDER.index(path.relative_to(package).parts[0].removesuffix(".py"))
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            is_ours = isinstance(node, ast.ImportFrom) and node.module.startswith("howmanyk.")
            if is_ours and ORDER.index(node.module.split(".")[1]) > own:
                upward.append((path.name, node.module))
    assert upward == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_and_links_of_a_page(page, tmp_path, monkeypatch, capsys):
    text = page.read_text("utf-8")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists()
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        for command, shown in re.findall(r"\$ howmanyk (.*)\n([^$]*)", block):
            assert main(shlex.split(command)) == 0
            printed = capsys.readouterr().out
            assert re.sub(r"[\d#]+ *", "", printed).startswith(
                re.sub(r"[\d#]+ *", "", shown)
            )  # figures vary by processor
    if blocks := re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        (tmp_path / "example.py").write_text("\n".join(blocks), "utf-8")
        done = subprocess.run([sys.executable, "example.py"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


def test_every_note_has_a_sentence_that_takes_its_facts():
    written = set()
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Note":
                for kind in (part.value for part in ast.walk(node.args[0]) if isinstance(part, ast.Constant)):
                    inspect.signature(SENTENCES[kind]).bind(**dict.fromkeys(fact.arg for fact in node.keywords))
                    written.add(kind)
    assert written == set(SENTENCES)
