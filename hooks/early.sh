#!/bin/sh
# git-adversary hook, version 1. `git adversary uninstall` removes it.
name=@NAME@
binary=@BINARY@
earlier=@EARLIER@
case $0 in */*) earlier=${0%/*}/$earlier ;; esac

if [ -x "$earlier" ]; then
    "$earlier" "$@" || exit
fi

# An early review only saves time. If the program is gone, the commit will say so.
[ -x "$binary" ] || binary=$(command -v git-adversary) || exit 0
exec "$binary" hook "$name" -- "$@"
