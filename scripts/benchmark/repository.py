"""Seeded repositories, and git with none of the user's settings."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from . import source


@dataclass
class Repository:
    root: Path
    files: int

    @classmethod
    def seeded(cls, folder: Path, files: int, *, packed: bool = True) -> "Repository":
        """One commit of so many modules, checked out, with nothing staged. One that is in `folder` is reused."""
        repository = cls(folder / f"{files}-{'packed' if packed else 'loose'}", files)
        finished = repository.root / ".git/seeded"
        if not finished.exists():
            shutil.rmtree(repository.root, ignore_errors=True)
            repository.root.mkdir(parents=True)
            repository.git("init", "--initial-branch=main")
            repository.fill(packed)
            finished.touch()
        repository.git("reset", "--quiet", "--hard", "seed")
        return repository

    def fill(self, packed: bool) -> None:
        stream = [b"commit refs/tags/seed\ncommitter Bench <bench@example.com> 0 +0000\ndata 4\nSeed\n"]
        for module in range(self.files):
            text = source.text(module, self.files).encode()
            stream.append(b"M 644 inline %b\ndata %d\n%b\n" % (source.path(module).encode(), len(text), text))
        # Below this many objects, git unpacks what it has imported.
        limit = 0 if packed else 10 * self.files
        self.git("-c", f"fastimport.unpackLimit={limit}", "fast-import", "--quiet", stdin=b"".join(stream))

    def variables(self) -> dict[str, str]:
        return {"PATH": os.environ["PATH"], "HOME": str(self.root / ".git/home"), "GIT_CONFIG_NOSYSTEM": "1"}

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        command = ["git", *arguments]
        return subprocess.check_output(command, input=stdin, env=self.variables(), cwd=self.root)

    def stage(self, modules: range, revision: int) -> int:
        """Stages a revision of some modules, and returns the size of the whole staged diff."""
        for module in modules:
            (self.root / source.path(module)).write_text(source.text(module, self.files, revision))
        self.git("add", "--", *map(source.path, modules))
        return len(self.git("diff", "--cached"))

    def forget(self) -> None:
        """Drops remembered replies, so that the next review does all of its work."""
        shutil.rmtree(self.root / ".git/adversary", ignore_errors=True)
