"""What the doctor prints, and how it gets answers from probe.py."""

import json
import os
import signal
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

PATIENCE_SECONDS = 60


class Report:
    def __init__(self) -> None:
        self.notes: list[str] = []  # what matters only to some programs
        self.changes: list[str] = []

    def section(self, title: str) -> None:
        print(f"\n{title}")

    def line(self, text: str, depth: int = 1) -> None:
        print(textwrap.indent(text, "  " * depth), flush=True)

    def conclude(self) -> int:
        for title, items in ("Notes", self.notes), ("What to change", self.changes):
            if items:
                self.section(title)
            for item in items:
                self.line("- " + item.replace("\n", "\n  "))
        if not self.changes:
            self.section("Baton works.")
        return 1 if self.changes else 0

    def advise(self, change: str) -> None:
        self.changes.append(change)

    def note(self, note: str) -> None:
        self.notes.append(note)


@dataclass
class Answer:
    rows: list[dict[str, Any]]
    error: Optional[str]
    log: list[str]  # what Baton said on standard error


def probe(*arguments: str, **variables: str) -> Answer:
    command = [sys.executable, "-I", str(Path(__file__).with_name("probe.py")), *arguments]
    environment = {**os.environ, **variables}
    environment.pop("BATON_TRACE", None)  # the user's timeline is not ours to overwrite
    try:
        done = subprocess.run(command, env=environment, capture_output=True, text=True,
                              errors="replace", timeout=PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        return Answer([], f"no answer within {PATIENCE_SECONDS} s", [])

    # Other vendors' libraries print too.
    rows = [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"')]
    error = rows.pop()["error"] if rows and "error" in rows[-1] else None
    if done.returncode < 0:
        error = f"crashed: {signal.strsignal(-done.returncode)}"
    elif done.returncode > 0:
        error = f"exited with status {done.returncode}"
    log = [line.removeprefix("baton: ") for line in done.stderr.splitlines()
           if line.startswith("baton: ")]
    return Answer(rows, error, log)
