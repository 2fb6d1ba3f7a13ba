#!/bin/sh
# git-adversary hook, version 1. `git adversary uninstall` removes it.
name=@NAME@
binary=@BINARY@
earlier=@EARLIER@
case $0 in */*) earlier=${0%/*}/$earlier ;; esac

# Both hooks need git's input, and it can be read only once. The dot keeps the last newline.
input=
if [ "$name" = pre-push ] && [ ! -t 0 ]; then
    input=$(cat && echo .) || exit
    input=${input%.}
fi

if [ -x "$earlier" ]; then
    printf %s "$input" | "$earlier" "$@" || exit
fi

if [ ! -x "$binary" ] && ! binary=$(command -v git-adversary); then
    [ "$ADVERSARY_SKIP" = 1 ] && exit 0
    echo "git-adversary is not installed any more, so nothing was reviewed." >&2
    if [ -n "$CLAUDECODE$CODEX_THREAD_ID$GEMINI_CLI$COPILOT_CLI" ]; then
        echo "Ask the user to install it again." >&2
    else
        echo "Install it again, or set ADVERSARY_SKIP=1 to go on without a review." >&2
    fi
    exit 1
fi
printf %s "$input" | "$binary" hook "$name" -- "$@" || exit
