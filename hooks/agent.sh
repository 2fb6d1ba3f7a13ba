#!/bin/sh
# Joined into one line for an agent's settings, with the binary as $0 and the agent as $1.
# If the program is gone, only what looks like a commit or a push is refused.
for adversary in "$0" git-adversary; do command -v "$adversary" >/dev/null && exec "$adversary" hook "$1"; done
grep -Eq "git .*(commit|push)" || exit 0
echo "git-adversary is not installed, so nothing can be reviewed. Ask the user to install it." >&2
exit 2
