#!/usr/bin/env python3
"""Measures the refuter alone: it is given claims whose truth is known, as if a finder had made them.

    eval/refuter.py CLAIMS REPOSITORY RELAY_DIR

CLAIMS has a JSON object on each line, with `case` (a revision of REPOSITORY), `truth` and `finding`.
Answer the prompts that it leaves in RELAY_DIR with a model, and run it again until it prints the table.
"""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

PENDING = 3


def review(case: str, repository: Path, relay: Path) -> dict[str, Any]:
    command = ["git-adversary", "--commit", case, "--provider", "relay", "--relay-dir", str(relay), "--json", "--fresh"]
    return dict(json.loads(subprocess.run(command, cwd=repository, capture_output=True, check=False).stdout))


def rulings(case: str, findings: list[Any], repository: Path, relay: Path) -> dict[str, str] | None:
    """Each claim's status by its text, or None while a reply is missing."""
    report = review(case, repository, relay)
    if report["verdict"] == "pending" and not report["findings"]:
        prompt = report["reason"]["message"].splitlines()[1]
        Path(prompt.replace(".prompt.md", ".reply.json")).write_text(json.dumps({"findings": findings}))
        report = review(case, repository, relay)
    if report["verdict"] == "pending":
        return None
    if report["reason"]:
        sys.exit(f"{case}: {report['reason']['message']}")
    return {finding["claim"]: finding["status"] for finding in report["findings"]}


def main() -> int:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    claims_file, repository, relay = (Path(argument).resolve() for argument in sys.argv[1:])
    by_case = defaultdict(list)
    for line in claims_file.read_text().splitlines():
        claim = json.loads(line)
        by_case[claim["case"]].append(claim)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    waiting = 0
    for case, claims in by_case.items():
        ruled = rulings(case, [claim["finding"] for claim in claims], repository, relay)
        waiting += ruled is None
        if ruled is None:
            continue
        for claim in claims:
            counts[claim["truth"]][ruled[claim["finding"]["claim"]]] += 1
    if waiting:
        print(f"{waiting} prompts wait for replies in {relay}")
        return PENDING
    for truth, statuses in sorted(counts.items()):
        print(f"{truth:14}{statuses.total():3} claims: " + ", ".join(f"{n} {name}" for name, n in statuses.items()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
