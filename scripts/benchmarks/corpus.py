"""The languages that are measured, and their files."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: tuple[str, ...]
    comment: str
    opener: str  # the first line of a top-level function
    statement: str

    @property
    def suffix(self) -> str:
        return self.suffixes[0]


LANGUAGES = {
    "ts": Language("TypeScript", (".ts", ".tsx"), "//", r"(?:export )?(?:async )?function \w", "probe.hit(1);"),
    "python": Language("Python", (".py",), "#", r"def \w", "probe.hit(1)"),
    "go": Language("Go", (".go",), "//", r"func .*\{$", "probe.hit(1)"),
}


def sources(corpus: Path, *suffixes: str) -> list[Path]:
    files = (p for p in corpus.rglob("*") if p.suffix in suffixes and p.is_file())
    return sorted(p for p in files if not {"testdata", "node_modules"} & set(p.relative_to(corpus).parts))


def size(files: list[Path]) -> int:
    return sum(p.stat().st_size for p in files)
