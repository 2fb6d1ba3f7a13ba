- id: adversary
  name: adversarial review
  description: Has an independent model attack the staged change.
  entry: git-adversary hook pre-commit
  language: rust
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: adversary-push
  name: adversarial review of the push
  description: Has an independent model attack what the push brings.
  entry: git-adversary hook pre-push
  language: rust
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: adversary-system
  name: adversarial review
  description: Has an independent model attack the staged change. Uses git-adversary from PATH.
  entry: git-adversary hook pre-commit
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: adversary-push-system
  name: adversarial review of the push
  description: Has an independent model attack what the push brings. Uses git-adversary from PATH.
  entry: git-adversary hook pre-push
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
