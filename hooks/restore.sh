#!/bin/bash
# Gemini CLI empties core.hooksPath through one of git's numbered variables. This line goes before its commits and
# pushes. It renames that one setting, so Gemini CLI's other overrides stay.
for git_key in ${!GIT_CONFIG_KEY_*}; do test "${!git_key}" != core.hooksPath || export "$git_key=adversary.unused"; done
