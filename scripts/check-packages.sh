#!/usr/bin/env bash
# Installs git-adversary in each way that a user can, and has each copy block a commit. Publishes nothing.
#
#   scripts/check-packages.sh [FLAGS]    FLAGS go to `cargo install`: --debug saves two optimised builds
#
# Checks HEAD, not the working tree. Needs Linux or macOS, Rust, git and Python with venv.
# The builds share CARGO_TARGET_DIR, which is target/packages by default.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly SIZE_LIMIT=15000000
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target/packages}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "error: $*" >&2
    exit 1
}

# A user's machine: git, Python's installers and a few POSIX tools, but no Rust, key or agent CLI.
mkdir "$work/bin"
for tool in git sh bash env cat grep dirname uname; do
    ln -s "$(type -P "$tool")" "$work/bin/"
done
python3 -m venv "$work/python"
"$work/python/bin/pip" install --quiet maturin==1.17.0 uv==0.13.15 pre-commit==4.7.0

# A scripted reviewer, which reports the division by zero and upholds that claim.
cat >"$work/reviewer" <<'SCRIPT'
prompt=$(cat)
case $prompt in
*'"rulings"'*) echo '{"rulings": [{"id": "C1", "reason": "traced", "ruling": "upheld", "severity": "high"}]}' ;;
*'1 / 0'*) echo '{"findings": [{"severity": "high", "confidence": "high", "category": "correctness",
    "title": "divides by zero", "claim": "It raises.", "reproduction": "import it", "recommendation": "Mend it.",
    "evidence": [{"path": "bug.py", "side": "new", "line": 1, "quote": "x = 1 / 0"}]}]}' ;;
*) echo '{"findings": []}' ;;
esac
SCRIPT

# new_user NAME: enters the new repository of a user whose programs go in $home/bin.
new_user() {
    home=$work/$1
    mkdir -p "$home/repo"
    cd "$home/repo"
    printf '[user]\nname = Test\nemail = test@example.com\n' >"$home/.gitconfig"
    as_user git init --quiet --initial-branch main
}

as_user() {
    env -i HOME="$home" PATH="$home/bin:$work/bin:$work/python/bin" GIT_CONFIG_NOSYSTEM=1 PIP_NO_INDEX=1 \
        ADVERSARY_PROVIDER=command ADVERSARY_COMMAND="sh '$work/reviewer'" "$@"
}

# gates NAME: a sound commit passes, and the reviewer's finding stops another.
gates() {
    local said
    echo 'x = 1' >sound.py
    as_user git add --all
    said=$(as_user git commit --message sound 2>&1) || fail "$1 blocked a sound commit: $said"
    echo 'x = 1 / 0' >bug.py
    as_user git add --all
    if said=$(as_user git commit --message bug 2>&1); then
        fail "$1 let a bug through: $said"
    fi
    [[ $said == *needs-attention*"divides by zero"* ]] || fail "$1 blocked for another reason: $said"
    echo "ok: $1 passes a sound commit and blocks a bug"
}

# Drops this package's own build. Cargo takes copies of one version for the same, and would install the last one again.
forget_build() {
    cargo clean --quiet --manifest-path "$work/clone/Cargo.toml" --package git-adversary --profile dev
    cargo clean --quiet --manifest-path "$work/clone/Cargo.toml" --package git-adversary --profile release
}

# cargo_install SOURCE...: installs for the current user, and fails unless that source was really compiled.
cargo_install() {
    local said
    forget_build
    said=$(cargo install --color never --locked --root "$home" "$@" 2>&1) || fail "cargo install failed: $said"
    [[ $said == *"Compiling git-adversary"* ]] || fail "cargo install $* reused another build: $said"
}

git clone --quiet . "$work/clone"
cd "$work/clone"
cargo package --quiet --locked --no-verify --target-dir "$work/packed"
crate=$(echo "$work"/packed/package/*.crate)
mkdir "$work/unpacked"
tar -xzf "$crate" -C "$work/unpacked" --strip-components 1
forget_build
"$work/python/bin/maturin" build --quiet --release --out "$work/wheels"
wheel=$(echo "$work"/wheels/*.whl)

new_user uv
python=$(python3 -c 'import sys; print(sys.executable)')
as_user env UV_TOOL_BIN_DIR="$home/bin" uv tool install --quiet --offline --no-index --python "$python" "$wheel"
as_user git adversary install >/dev/null
gates "the wheel, installed by uv,"
size=$(($(wc -c <"$home/bin/git-adversary")))

new_user pre-commit
cat >.pre-commit-config.yaml <<YAML
repos:
  - repo: local
    hooks:
      - id: adversary
        name: adversarial review
        entry: git-adversary hook pre-commit
        language: python
        additional_dependencies: ["$wheel"]
        pass_filenames: false
        always_run: true
YAML
# pre-commit builds a placeholder package of its own, for which pip needs setuptools.
"$work/python/bin/pip" download --quiet --dest "$work/wheels" setuptools
printf '[global]\nfind-links = %s\n' "$work/wheels" >"$home/pip.conf"
as_user env PIP_CONFIG_FILE="$home/pip.conf" pre-commit install --install-hooks >&2
gates "the wheel, installed by pre-commit,"

new_user crate
cargo_install --path "$work/unpacked" "$@"
as_user git adversary install >/dev/null
gates "the crate"

new_user git
cargo_install --git "file://$work/clone" "$@"
as_user git adversary install >/dev/null
gates "the git URL"

echo "Bytes: binary $size, wheel $(($(wc -c <"$wheel"))), crate $(($(wc -c <"$crate")))"
((size < SIZE_LIMIT)) || fail "the binary is over $SIZE_LIMIT bytes"
