"""How many planted copies are found, and a sample of findings to be labelled."""

import json
import os
import random
import re
import sys
from pathlib import Path

from .corpus import Language, sources
from .harness import Bench, Entrant, Row

COPIES = 150
JSCPD_FUZZY = ["--ignore-identifiers", "--ignore-literals", "--max-gap-lines", "3", "--similarity"]


def functions(lines: list[str], lang: Language) -> list[range]:
    """Find top-level functions of 15 to 60 lines that are nearly all code."""
    found = []
    for start in (i for i, line in enumerate(lines) if re.match(lang.opener, line)):
        end = next((i for i in range(start + 1, len(lines)) if re.match(r"[^\s)]", lines[i])), len(lines))
        if lang.suffix != ".py" and lines[end : end + 1] != ["}"]:
            continue
        end += lang.suffix != ".py"
        while not lines[end - 1].strip():
            end -= 1
        code = sum(bool(re.match(r"\s*[^\s#/*]", line)) for line in lines[start:end])
        if code >= 15 and end - start <= min(60, code * 1.25) and not re.search("\"\"\"|'''", "".join(lines[start:end])):
            found.append(range(start, end))
    return found


def disguise(lines: list[str], lang: Language, rng: random.Random) -> list[str]:
    """Rename the locals, change the numbers, add a statement: each with even odds."""
    text = "\n".join(lines)
    if rng.random() < 0.5:
        for name in set(re.findall(r"^\s+(?:const |let )?([a-z]\w*) :?= ", text, re.M)):
            text = re.sub(rf"(?<![\w.\\]){name}\b", name + "Copy", text)
    if rng.random() < 0.5:
        text = re.sub(r"(?<![\w.\\])\d+(?![\w.])", lambda m: m[0] + "1", text)
    lines = text.split("\n")
    places = [
        i
        for i in range(2, len(lines) - 2)
        if re.match(r"\s+(if|for|return) ", lines[i]) and not lines[i - 1].endswith(tuple(",([\\"))
    ]
    if rng.random() < 0.5 and places:
        at = rng.choice(places)
        lines.insert(at, re.match(r"\s+", lines[at])[0] + lang.statement)
    return lines


def recall(b: Bench, lang: Language, corpus: Path, seed: int) -> Row:
    """Plant disguised copies of real functions, and count those that a finding covers to 70% on both sides."""
    rng, root, planted = random.Random(seed), b.work / f"recall{lang.suffix}", []
    files = [p for p in sources(corpus, lang.suffix) if not re.search(r"test|spec|vendor|\.d\.ts", str(p.relative_to(corpus)))]
    rng.shuffle(files)
    for file in files:
        if len(planted) == COPIES:
            break
        text = file.read_text(encoding="utf-8", errors="replace")
        lines = text.split("\n")
        found = functions(lines, lang)
        if not found or re.search("generated", text[:2000], re.I):
            continue
        span, folder = rng.choice(found), root / str(len(planted))
        copy = ["package p"] * (lang.suffix == ".go") + disguise(lines[span.start : span.stop], lang, rng)
        folder.mkdir(parents=True)
        (folder / f"original{lang.suffix}").write_text(text, encoding="utf-8")
        (folder / f"copy{lang.suffix}").write_text("\n".join(copy) + "\n", encoding="utf-8")
        planted.append(
            [
                (f"{folder.name}/original{lang.suffix}", span.start + 1, span.stop),
                (f"{folder.name}/copy{lang.suffix}", 1, len(copy)),
            ]
        )

    if not planted:
        sys.exit(f"the {lang.name} corpus has no function that is fit to be copied; give a larger one, or leave out recall")

    def share(groups: list[list[tuple[str, int, int]]]) -> float:
        def covers(group, path, first, last):
            return any(
                p == path and min(end, last) - max(start, first) + 1 >= 0.7 * (last - first + 1) for p, start, end in group
            )

        return sum(any(all(covers(group, *side) for side in sides) for group in groups) for sides in planted) / len(planted)

    ours = share(
        [
            [(at["path"], at["startLine"], at["endLine"]) for at in f["locations"]]
            for f in b.findings(root, "clone")
            if f["actionable"]
        ]
    )
    jscpd = [b.peers.jscpd, ".", "-k", "50", "-l", "5", "-m", "weak", *JSCPD_FUZZY]
    b.once(Entrant([*jscpd, "--absolute", "-r", "json", "-o", b.work], root))
    pairs = json.loads((b.work / "jscpd-report.json").read_text(encoding="utf-8"))["duplicates"]
    theirs = share(
        [
            [(os.path.relpath(side["name"], root), side["start"], side["end"]) for side in (p["firstFile"], p["secondFile"])]
            for p in pairs
        ]
    )
    measure = f"clone recall, {lang.name} ({len(planted)} copies)"
    return Row(measure, f"{ours:.2f}", "jscpd", f"{theirs:.2f} with its fuzzy options", f"{ours - theirs:+.2f}")


def sample(b: Bench, projects: list[Path], seed: int) -> dict[str, list[dict]]:
    drawn = {}
    for family in ("clone", "complexity", "fragmentation"):
        found = [f | {"project": p.name} for p in projects for f in b.findings(p, family) if f["actionable"]]
        drawn[family] = random.Random(seed).sample(found, min(30, len(found)))
    return drawn
