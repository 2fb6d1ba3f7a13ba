#!/usr/bin/env python3
"""Pick the commits of hard.jsonl by a fixed rule, never by how findable a bug looks.

Usage: eval/pick.py CLONES, a folder with a full clone of each repository in REPOS
under its own name. Prints one unlabelled case a line.

History is read from the pinned tips, newest commit date first. No pick is a merge
or a commit of corpus.jsonl. Size is lines added plus lines removed, over all files.
"Source" is a file in the repository's language outside tests, docs, examples,
benchmarks and build tools.

Regressions: newest fix first, each commit whose hash a later message gives as a
cause (CAUSE), if the two change a common source file and the cause's size is at
most 400. A fix gives one pick, and those in DROPPED are passed over. Repositories
take turns, with at most 6 each, until there are 22.

Ordinary: in each repository, the 3 newest commits at least 60 days older than the
tip that change source, have a size of 5 to 400, and that no later message mentions
by hash or pull-request number, or reverts by subject.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path

REPOS = [
    ("caddyserver/caddy", "go", "0cf03d32f7d99cf160d5375e8a40fbe3d910d515"),
    ("curl/curl", "c", "5c61e168698a72b87437d58ed728bcdea6d5db42"),
    ("eslint/eslint", "javascript", "c27bc926e496985eb7911c09eb60914b2e4b5d0f"),
    ("fastify/fastify", "javascript", "83e69762aff047940b376fc2a266d143499ef727"),
    ("jj-vcs/jj", "rust", "9d905d5432869c7aa9539e6e5c7fece5842bed37"),
    ("jhy/jsoup", "java", "46b620860af930eedc193a705eaf7cea5aec89a6"),
    ("pytest-dev/pytest", "python", "df87db7b0462fb764ef73fa00561adf8ad047572"),
    ("nodejs/undici", "javascript", "7eb7c8ec8f23acd9c3da93a286162f8c1dc68326"),
]

# Matches of the rule that, on reading, caused no defect.
DROPPED: dict[str, str] = {
    "curl-021e786": "the later commit removes unused debug code",
    "curl-3089e7e": "its cap is sound; the later commit adds a second one elsewhere",
    "curl-f65f750": "a misspelt macro name, used consistently",
    "jj-3967f63": "intended behaviour, changed after a design discussion",
    "jj-b970939": "an unused `mut`, with no effect on behaviour",
    "jsoup-f4d00c2": "an equivalent rewrite; its parent has the same bug",
}

MIN_SIZE, MAX_SIZE = 5, 400
REGRESSIONS, REGRESSIONS_EACH, ORDINARY_EACH = 22, 6, 3
SETTLED_SECONDS = 60 * 24 * 60 * 60

SUFFIXES = {
    "c": (".c", ".h"),
    "go": (".go",),
    "java": (".java",),
    "javascript": (".js", ".cjs", ".mjs"),
    "python": (".py",),
    "rust": (".rs",),
}
NOT_SOURCE = re.compile(
    r"(^|/)(tests?|testing|testutils|caddytest|docs?|examples?|bench\w*|scripts|tools"
    r"|build|CMake)/|[._]test\.\w+$|(^|/)(Makefile|[\w.]+\.config)\.\w+$"
)
HASH = r"\b([0-9a-f]{7,40})\b"
CAUSE = re.compile(
    r"\b(?:(?:regress\w*|broken?|bug)(?:\s+(?:from|in|since|by|with|of))?"
    r"|(?:introduced|caused)\s+(?:in|by|with)|fix(?:es)?)"
    rf"[:\s]+(?:(?:the\s+)?(?:commit|change\s+in)\s+|\S+/commit/)?{HASH}"
    rf"|{HASH}\s+(?:which\s+)?"
    r"(?:broke|caused|regressed|introduced\s+an?\s+(?:bug|regression))\b",
    re.IGNORECASE,
)
OWN_PULL = re.compile(r"\A.*\(#(\d+)\)$|^(?:Closes|PR-URL):? (?:#|\S+/pull/)(\d+)", re.MULTILINE)

Case = dict[str, str]


@dataclass
class Commit:
    hash: str
    time: int
    merge: bool
    message: str


class Repo:
    def __init__(self, clones: Path, slug: str, language: str, tip: str) -> None:
        self.slug, self.language = slug, language
        self.name = slug.split("/")[1]
        self.path = clones / self.name
        self.log: list[Commit] = []
        log = self.git("log", "-z", "--date-order", "--format=%H %ct %P%n%B", tip)
        for entry in log.split("\0")[:-1]:
            head, _, message = entry.partition("\n")
            full, time, *parents = head.split()
            self.log.append(Commit(full, int(time), len(parents) > 1, message))

    def git(self, *args: str) -> str:
        command = ["git", "-C", str(self.path), *args]
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode:
            sys.exit(f"{done.stderr.decode(errors='replace')}Put a full, current clone of {self.slug} at {self.path}.")
        return done.stdout.decode(errors="replace").replace("\r\n", "\n")

    def change(self, commit: Commit) -> tuple[int, set[str]]:
        """The commit's size and source files. A merge has neither."""
        flags = ("-r", "-z", "--numstat", "--no-commit-id")
        stat = self.git("diff-tree", *flags, commit.hash)
        rows = [row.split("\t", 2) for row in stat.split("\0")[:-1]]
        size = sum(int(n) for row in rows for n in row[:2] if n != "-")
        return size, {
            path for _, _, path in rows if path.endswith(SUFFIXES[self.language]) and not NOT_SOURCE.search(path)
        }

    def case(self, commit: Commit, kind: str) -> Case:
        return {
            "id": f"{self.name}-{commit.hash[:7]}",
            "repo": self.slug,
            "commit": commit.hash,
            "language": self.language,
            "kind": kind,
        }

    def regressions(self, known: set[str]) -> Iterator[Case]:
        seen = set(known)
        for at, fix in enumerate(self.log):
            names = tuple((a or b).lower() for a, b in CAUSE.findall(fix.message))
            if not names:
                continue
            for cause in (c for c in self.log[at + 1 :] if c.hash.startswith(names)):
                case = self.case(cause, "regression")
                if cause.merge or cause.hash in seen or case["id"] in DROPPED:
                    continue
                size, source = self.change(cause)
                if size <= MAX_SIZE and source & self.change(fix)[1]:
                    seen.add(cause.hash)
                    yield case | {"fixed_by": fix.hash}
                    break

    def ordinary(self, known: set[str]) -> Iterator[Case]:
        latest = self.log[0].time - SETTLED_SECONDS
        for at, commit in enumerate(self.log):
            if commit.time > latest or commit.merge or commit.hash in known:
                continue
            size, source = self.change(commit)
            fits = MIN_SIZE <= size <= MAX_SIZE
            if source and fits and not mentioned(commit, self.log[:at]):
                yield self.case(commit, "ordinary")


def mentioned(commit: Commit, later: list[Commit]) -> bool:
    subject = commit.message.partition("\n")[0]
    forms = [rf"\b{commit.hash[:7]}", re.escape(f'Revert "{subject}')]
    forms += [rf"(#|/pull/){a or b}\b" for a, b in OWN_PULL.findall(commit.message)]
    mention = re.compile("|".join(forms), re.IGNORECASE)
    return any(mention.search(c.message) for c in later)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, metavar="CLONES")
    clones = parser.parse_args().clones
    corpus = Path(__file__).with_name("corpus.jsonl").read_text("utf-8-sig")
    known = {json.loads(line)["commit"] for line in corpus.split("\n") if line.strip()}
    repos = [Repo(clones, *repo) for repo in REPOS]
    turns = zip_longest(*(islice(r.regressions(known), REGRESSIONS_EACH) for r in repos))
    cases = list(islice(filter(None, chain.from_iterable(turns)), REGRESSIONS))
    for repo in repos:
        cases += islice(repo.ordinary(known), ORDINARY_EACH)
    for case in sorted(cases, key=lambda case: case["id"]):
        print(json.dumps(case))


if __name__ == "__main__":
    main()
