"""Whole repositories with default settings: the commit hook, a cold audit and the editor."""

import math
import shutil
import time
from pathlib import Path

from .editor import Editor
from .harness import Bench, Cost, Entrant, Row, duration, faster
from .repository import Edit, Repository

BASELINE = "baseline"
EDITS_PER_RUN = 4
PAUSE = 1.5  # seconds between two edits in the editor


def race_hooks(b: Bench, repo: Repository, edit: Edit, *entrants: Entrant) -> list[Cost]:
    repo.stage(edit)
    for entrant in entrants:
        b.once(entrant)  # which fills its cache
    costs = b.race(*entrants, prepare=lambda: repo.stage(edit))
    repo.git("reset", "--quiet", "--hard")
    return costs


def hook(b: Bench, repo: Repository, binary: Path | None = None) -> Entrant:
    return Entrant(b.audit("--staged", "--only-actionable", binary=binary), repo.root)


def hook_against_baseline(b: Bench, repo: Repository, what: str, edit: Edit) -> Row:
    ours, theirs = race_hooks(b, repo, edit, hook(b, repo), hook(b, repo, b.baseline))
    return faster(f"hook, {repo.name}, {what}", ours, BASELINE, theirs)


def hook_against_git(b: Bench, repo: Repository) -> Row:
    ours, theirs = race_hooks(b, repo, repo.comment(), hook(b, repo), Entrant(["git", "status"], repo.root))
    result = f"{ours.seconds / theirs.seconds:.1f}x the time"
    return Row(f"hook, {repo.name}, a comment", ours, "git status", duration(theirs.seconds), result)


def race_cold(b: Bench, repo: Repository, binaries: list[Path], *flags: str) -> list[Cost]:
    """Each run starts with an empty cache and writes it, as a first run does."""

    def forget() -> None:
        for binary in binaries:
            shutil.rmtree(b.cache(binary), ignore_errors=True)

    return b.race(*(Entrant(b.audit(*flags, binary=binary), repo.root) for binary in binaries), prepare=forget)


def memory(b: Bench, repo: Repository, baseline: Path) -> Row:
    ours, theirs = race_cold(b, repo, [b.binary, baseline])
    result = f"{ours.megabytes / theirs.megabytes:.2f} of the memory, {ours.seconds / theirs.seconds:.1f}x the time"
    return Row(f"all families, cold, {repo.name}", ours, BASELINE, theirs, result)


def doc_drift(b: Bench, repo: Repository, baseline: Path) -> Row:
    ours, theirs = race_cold(b, repo, [b.binary, baseline], "--family", "doc-drift")
    return faster(f"doc-drift, cold, {repo.name}", ours, BASELINE, theirs)


def editor_latency(b: Bench, repo: Repository) -> Row:
    [cold] = race_cold(b, repo, [b.binary])
    edits = [repo.statement(), repo.sentence(), repo.rename()]
    waits: list[float] = []
    with Editor([b.binary, "lsp"], repo.root, b.env(b.binary)) as editor:
        for file, text in {edit.file: edit.original for edit in edits}.items():
            editor.open(file, text)
        for i in range(EDITS_PER_RUN * b.runs):
            time.sleep(PAUSE)
            edit = edits[i % len(edits)]
            waits.append(editor.change(edit.file, edit.next()))
    slow = sorted(waits)[math.ceil(0.95 * len(waits)) - 1]
    ours = f"{duration(slow)} at the 95th percentile of {len(waits)} edits"
    return Row(
        f"edit to diagnostics, {repo.name}",
        ours,
        "a cold audit",
        duration(cold.seconds),
        f"1/{cold.seconds / slow:.0f} of the time",
    )
