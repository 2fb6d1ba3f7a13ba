#!/bin/sh
# git-adversary forwarder, version 1. `git adversary uninstall --global` removes it.
# core.hooksPath hides a repository's own hooks from git, so this runs the one of the same name.
name=${0##*/}
# git can't answer while it is still creating the repository.
common=$(git rev-parse --git-common-dir 2>/dev/null) || common=${GIT_DIR:-.git}

# Here, the global hook that called us reviews next, so the repository's hook need not.
case ${0%/*} in *.before-adversary) export ADVERSARY_ACTIVE=1 ;; esac
[ -x "$common/hooks/$name" ] && exec "$common/hooks/$name" "$@"

case $name in
push-to-checkout)
    # This hook replaces git's own update of the working tree just by existing, so do as git would.
    head=$(git rev-parse -q --verify HEAD || git hash-object -t tree /dev/null)
    git update-index -q --ignore-submodules --refresh
    git diff-files --quiet --ignore-submodules -- &&
        git diff-index --quiet --cached --ignore-submodules "$head" -- &&
        exec git read-tree -u -m "$1"
    echo "The working tree has uncommitted changes." >&2
    exit 1
    ;;
esac
