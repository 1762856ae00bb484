"""One family on one corpus, beside the tools that do the same job."""

import json
import random
import re
from pathlib import Path

from .corpus import Language, size, sources
from .harness import EVERYTHING, Bench, Entrant, Row, faster


def cold(b: Bench, family: str, folder: Path) -> Entrant:
    return Entrant(b.audit("--family", family, "--no-cache", *EVERYTHING), folder)


def against_jscpd(b: Bench, lang: Language, folder: Path) -> Row:
    jscpd = [b.peers.jscpd, ".", "-k", "50", "-l", "5", "-z", "1000mb", "-m", "weak", "-r", "silent"]
    ours, theirs = b.race(cold(b, "clone", folder), Entrant(jscpd, folder))
    result = f"{theirs.seconds / ours.seconds:.1f}x the speed, {ours.megabytes / theirs.megabytes:.2f} of the memory"
    return Row(f"clone, {lang.name} ({size(sources(folder, *lang.suffixes)) / 1e6:.0f} MB)", ours, "jscpd", theirs, result)


def against_ruff(b: Bench, folder: Path) -> Row:
    ruff = [b.peers.ruff, "check", "--isolated", "--no-cache", "--config", "exclude = []", "--select", "C901"]
    ours, theirs = b.race(cold(b, "complexity", folder), Entrant([*ruff, "--output-format", "concise", "."], folder))
    return faster("complexity, Python", ours, "ruff", theirs)


def against_oxlint_and_fallow(b: Bench, folder: Path) -> list[Row]:
    settings = b.work / "oxlint.json"
    only_complexity = {"plugins": [], "categories": {"correctness": "off"}, "rules": {"complexity": ["warn", 20]}}
    settings.write_text(json.dumps(only_complexity), encoding="utf-8")
    oxlint = Entrant([b.peers.oxlint, "--config", settings, "--format", "unix", "."], folder)
    fallow = Entrant([b.peers.fallow, "health", "--complexity", "--report-only", "--max-crap", "0", "--no-cache"], folder)
    warm = Entrant(b.audit("--family", "complexity", *EVERYTHING), folder)
    b.once(warm)
    ours, ours_warm, by_oxlint, by_fallow = b.race(cold(b, "complexity", folder), warm, oxlint, fallow)
    return [
        faster("complexity, TypeScript", ours, "oxlint", by_oxlint),
        faster("complexity, TypeScript", ours, "fallow", by_fallow),
        faster("complexity, TypeScript, warm", ours_warm, "fallow", by_fallow),
    ]


def against_gocyclo(b: Bench, folder: Path) -> Row:
    gocyclo = Entrant([b.peers.gocyclo, "-over", "20", "."], folder, keep_output=True)
    ours, theirs = b.race(cold(b, "complexity", folder), gocyclo)
    return faster("complexity, Go", ours, "gocyclo", theirs)


def agreement(b: Bench, folder: Path, gocyclo_output: str) -> Row:
    scores = {}
    for finding in b.findings(folder, "complexity", *EVERYTHING):
        at = finding["locations"][0]
        scores[at["path"], at["startLine"]] = finding["metrics"]["cyclomatic"]
    listed = re.findall(r"^(\d+) .* (\S+):(\d+):\d+$", gocyclo_output, re.M)
    same = sum(scores.get((path, int(line))) == int(score) for score, path, line in listed)
    share = f"{same / len(listed):.1%}" if listed else "none to compare"
    return Row("cyclomatic scores equal to gocyclo's", str(same), "gocyclo", f"{len(listed)} functions over 20", share)


def scaling(b: Bench, lang: Language, folder: Path) -> list[Row]:
    """Compare a corpus with a tenth of its bytes, in files drawn at random."""
    files = sources(folder, *lang.suffixes)
    random.Random(1).shuffle(files)
    room, chosen = size(files) // 10, []
    for file in files:
        if file.stat().st_size <= room:
            room -= file.stat().st_size
            chosen.append(file)
    if not chosen:
        return []
    tenth, rows = b.copy("tenth", folder, chosen), []
    for family in ("clone", "complexity"):
        large, small = b.race(cold(b, family, folder), cold(b, family, tenth))
        result = f"{large.seconds / small.seconds:.1f}x the time, {large.megabytes / small.megabytes:.1f}x the memory"
        rows.append(Row(f"{family}, ten times the {lang.name}", large, "a tenth", str(small), result))
    return rows
