#!/usr/bin/env bash
# Builds git-adversary, installs its hooks in a scratch repository, and commits a bug and a key through them.
#
# The reviewer is the first provider that git-adversary detects. With none, it is a small local model,
# for which scripts/local-model.sh needs curl, and one of micromamba, mamba and conda.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)

step() {
    printf '\n== %s\n' "$*"
}

commit() {
    git --no-pager diff --staged --stat
    echo "\$ git commit -m '$1'"
    if git commit --quiet -m "$1"; then
        echo "-> The commit went through."
    else
        echo "-> The commit was stopped."
        git reset --quiet --hard
    fi
}

commit_both() {
    step "Committing a bug: an empty cart now divides by zero"
    git --no-pager diff --staged
    commit "Simplify the average"

    step "Committing a made-up key, which is blocked whatever the model says"
    echo "GITHUB_TOKEN = \"ghp_$(git hash-object cart.py | cut -c 1-36)\"" >settings.py
    git add settings.py
    commit "Add the settings"
}

for program in git cargo; do
    if ! command -v "$program" >/dev/null; then
        echo "error: the demo needs $program on PATH. Install it, then run this again." >&2
        exit 1
    fi
done

step "Building git-adversary"
(cd "$project" && cargo build --locked --target-dir target)
PATH=$project/target/debug:$PATH

# No variable or setting may point git at one of the user's own repositories, or at their hooks.
unset "${!GIT_@}"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
unset ADVERSARY_SKIP
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

step "Making a scratch repository in $scratch"
git init --quiet --initial-branch main
git config user.name Demo
git config user.email demo@example.com
cat >cart.py <<'PYTHON'
def average_price(prices):
    """The mean price, or 0 for an empty cart."""
    if not prices:
        return 0
    return sum(prices) / len(prices)
PYTHON
git add cart.py
git commit --quiet -m "Add the cart"
cat >cart.py <<'PYTHON'
def average_price(prices):
    """The mean price, or 0 for an empty cart."""
    return sum(prices) / len(prices)
PYTHON
git add cart.py

step "Installing the hooks"
git adversary install

if diagnosis=$(git adversary doctor); then
    commit_both
elif [[ $diagnosis == *"none was found"* ]]; then
    step "Setting up a local model"
    cat <<'TEXT'
With no provider, the demo runs SmolLM2-1.7B-Instruct on this machine, and stops its server afterwards.
The first run downloads Ollama with micromamba, mamba or conda, and 3.4 GB of weights with curl. It
needs 13 GB of disk under target/local-model. A review takes a few minutes on two cores.

So small a model is a weak reviewer: it misses bugs, invents others and misquotes code. It shows that
the gate works, not how well a strong model reviews. The verdicts below are shown as they come.
TEXT
    export -f step commit commit_both
    "$project/scripts/local-model.sh" SmolLM2-1.7B-Instruct bash -euo pipefail -c commit_both
else
    printf '\n%s\nerror: fix what is marked as a problem above, then run this again.\n' "$diagnosis" >&2
    exit 1
fi

step "Done. For real use, run 'cargo install --locked --path .' here, then 'git adversary install' in your repository."
