"""Install the peers, and time commands side by side."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Command = Sequence[str | Path]

NPM_PEERS = ["jscpd@5", "fallow@3", "oxlint@1"]
GOCYCLO = "github.com/fzipp/gocyclo/cmd/gocyclo@v0.6.0"
QUIET = {
    "DO_NOT_TRACK": "1",
    "FALLOW_TELEMETRY": "off",
    "FALLOW_TELEMETRY_DISABLED": "1",
    "FALLOW_UPDATE_CHECK": "off",
    "NO_COLOR": "1",
}
EVERYTHING = ["--include-tests", "--include-generated", "--include-vendored"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    runs: int = 1
    output: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.megabytes:.0f} MB"


@dataclass(frozen=True)
class Row:
    measure: str
    ours: Cost | str
    peer: str
    theirs: Cost | str
    result: str


@dataclass(frozen=True)
class Entrant:
    command: Command
    folder: Path
    keep_output: bool = False


class Peers:
    """The other tools, installed into a folder unless they are there already."""

    def __init__(self, folder: Path):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.gocyclo = self.folder / "gocyclo"
        self.ruff = self.folder / "python" / "bin" / "ruff"
        self.oxlint = self.folder / "node_modules" / ".bin" / "oxlint"
        if not self.gocyclo.exists():
            self.install("go", "install", GOCYCLO)
        if not self.ruff.exists():
            self.install(sys.executable, "-m", "pip", "install", "--quiet", "--target", "python", "ruff")
        if not self.oxlint.exists():
            self.install("npm", "install", "--silent", "--prefix", ".", *NPM_PEERS)
        self.jscpd = self.native("jscpd-*", "jscpd")
        self.fallow = self.native("@fallow-cli/*", "fallow")

    def install(self, *command: str) -> None:
        subprocess.run(command, cwd=self.folder, env=os.environ | QUIET | {"GOBIN": str(self.folder)}, check=True)

    def native(self, package: str, name: str) -> Path:
        """Find a peer's own binary, so that Node's start-up does not count against it."""
        found = sorted(p for p in (self.folder / "node_modules").glob(f"{package}/**/{name}") if p.is_file())
        if not found:
            sys.exit(f"npm installed no native {name} for this platform")
        return found[0]

    def versions(self) -> str:
        named = []
        for tool in (self.jscpd, self.fallow, self.oxlint, self.ruff):
            done = subprocess.run([tool, "--version"], env=os.environ | QUIET, capture_output=True, text=True, check=True)
            named.append(f"{tool.name} {done.stdout.splitlines()[0].split()[-1]}")
        return ", ".join([*named, "gocyclo " + GOCYCLO.split("@v")[1]])


@dataclass(frozen=True)
class Bench:
    work: Path
    peers: Peers
    binary: Path
    baseline: Path | None
    runs: int
    patience: float  # the seconds after which a race starts no further round

    def cache(self, program: str | Path) -> Path:
        """Each binary has a cache of its own, since one build discards another's."""
        return self.work / ("baseline-cache" if program == self.baseline else "cache")

    def env(self, program: str | Path) -> dict[str, str]:
        return os.environ | QUIET | {"AUDIT_CACHE_DIR": str(self.cache(program))}

    def audit(self, *flags: str, binary: Path | None = None) -> Command:
        return [binary or self.binary, "--workspace", ".", "--no-write", *flags]

    def findings(self, folder: Path, family: str, *flags: str) -> list[dict]:
        command = self.audit("--family", family, "--format", "json", *flags)
        return json.loads(self.once(Entrant(command, folder, keep_output=True)).output)["findings"]

    def once(self, entrant: Entrant) -> Cost:
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            env = self.env(entrant.command[0])
            start = time.perf_counter()
            child = subprocess.Popen(entrant.command, cwd=entrant.folder, env=env, stdout=output, stderr=errors)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            if child.returncode not in (0, 1):  # 1 means findings
                errors.seek(0)
                said = errors.read().decode(errors="replace")[-400:]
                sys.exit(f"{' '.join(map(str, entrant.command))} ended with {child.returncode} in {entrant.folder}: {said}")
            output.seek(0)
            text = output.read().decode(errors="replace") if entrant.keep_output else ""
        return Cost(seconds, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10), output=text)

    def race(self, *entrants: Entrant, prepare: Callable[[], None] = lambda: None) -> list[Cost]:
        """Run the commands in turn, round after round, and return the median run of each."""
        start = time.perf_counter()
        rounds: list[list[Cost]] = []
        while not rounds or len(rounds) < self.runs and time.perf_counter() - start < self.patience:
            prepare()
            rounds.append([self.once(entrant) for entrant in entrants])
        medians = [sorted(costs, key=lambda c: c.seconds)[(len(costs) - 1) // 2] for costs in zip(*rounds, strict=True)]
        return [Cost(c.seconds, c.megabytes, len(rounds), c.output) for c in medians]

    def copy(self, name: str, corpus: Path, files: list[Path]) -> Path:
        for file in files:
            target = self.work / name / file.relative_to(corpus)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
        return self.work / name


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.2 else f"{seconds * 1000:.0f} ms"


def faster(measure: str, ours: Cost, peer: str, theirs: Cost) -> Row:
    return Row(measure, ours, peer, theirs, f"{theirs.seconds / ours.seconds:.1f}x the speed")
