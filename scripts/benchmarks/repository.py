"""A copy of a project, and the edits that a developer would make in it."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .corpus import LANGUAGES, sources

NOT_PRODUCT = re.compile(r"test|spec|vendor|example|bench|docs?/|www/|\.d\.ts")
RETURN = re.compile(r"^([ \t]+)return\b", re.M)
FUNCTION = re.compile(r"^(?:export )?(?:async )?(?:def|func|function) (\w+)", re.M)


@dataclass
class Edit:
    """One kind of edit. Its result is new each time, so no cache has seen it."""

    file: Path
    original: str
    change: Callable[[int], str]
    made: int = 0

    def next(self) -> str:
        self.made += 1
        return self.change(self.made)


def read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def first_return(text: str) -> re.Match[str] | None:
    """Find a return statement in a body. One in a docstring's example is documentation."""
    return next((found for found in RETURN.finditer(text) if text.count('"""', 0, found.start()) % 2 == 0), None)


def of_median_size(files: list[Path]) -> Path:
    return sorted(files, key=lambda p: p.stat().st_size)[len(files) // 2]


class Repository:
    """A project's files as one commit."""

    def __init__(self, work: Path, project: Path, name: str):
        self.name, self.root = name, work / "repositories" / name
        shutil.copytree(project, self.root, symlinks=True, ignore=shutil.ignore_patterns(".git", "node_modules"))
        self.git("init", "--quiet")
        self.git("add", "--all")
        self.git("-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "--quiet", "--message", "All")

        by_language = {lang: sources(self.root, *lang.suffixes) for lang in LANGUAGES.values()}
        self.lang = max(by_language, key=lambda lang: len(by_language[lang]))
        own = [p for p in by_language[self.lang] if not NOT_PRODUCT.search(p.relative_to(self.root).as_posix())]
        self.code = [p for p in own if not p.is_symlink() and first_return(read(p))]
        if not self.code:
            sys.exit(f"{name} has no function in Go, Python or TypeScript to edit")

    def git(self, *args: str) -> None:
        env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        # The objects are thrown away, and a repack in the background would take a core.
        settings = ["-c", "core.looseCompression=1", "-c", "gc.auto=0", "-c", "core.safecrlf=false"]
        subprocess.run(["git", *settings, *args], cwd=self.root, env=env, check=True)

    def stage(self, edit: Edit) -> None:
        edit.file.write_text(edit.next(), encoding="utf-8")
        self.git("add", str(edit.file))

    def comment(self) -> Edit:
        return self.line_in_body(lambda n: f"{self.lang.comment} step {n}")

    def statement(self) -> Edit:
        return self.line_in_body(lambda n: self.lang.statement.replace("1", str(n)))

    def line_in_body(self, line: Callable[[int], str]) -> Edit:
        file = of_median_size(self.code)
        text = read(file)
        found = first_return(text)
        assert found  # or the file would not be among the code
        return Edit(file, text, lambda n: f"{text[: found.start()]}{found[1]}{line(n)}\n{text[found.start() :]}")

    def pages(self) -> list[Path]:
        pages = [p for p in sources(self.root, ".md", ".mdx") if not p.is_symlink()]
        return pages or sys.exit(f"{self.name} has no Markdown page")

    def sentence(self) -> Edit:
        page = of_median_size(self.pages())
        text = read(page)
        return Edit(page, text, lambda n: f"{text}\nThis is sentence {n}.\n")

    def rename(self) -> Edit:
        """Rename the top-level function that the pages mention most."""
        mentions = Counter(name for page in self.pages() for name in re.findall(r"`(\w+)(?:\(\))?`", read(page)))
        functions = [(file, found) for file in self.code for found in FUNCTION.finditer(read(file))]
        if not functions:
            sys.exit(f"{self.name} has no top-level function to rename")
        file, found = max(functions, key=lambda function: mentions[function[1][1]])
        text = found.string
        return Edit(file, text, lambda n: f"{text[: found.end()]}{n}{text[found.end() :]}")
