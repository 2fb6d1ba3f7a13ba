# Turns a tag such as v1.2.3 into a draft release, which a person then publishes.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Match the tag to the manifest
        run: |
          version=$(cargo metadata --no-deps --format-version 1 | jq --raw-output '.packages[0].version')
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "The tag is $GITHUB_REF_NAME, but Cargo.toml has $version. Change one of them." >&2
            exit 1
          fi
      - run: cargo test --locked

  build:
    needs: check
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - name: Build the binary and its wheel
        run: pipx run maturin==1.17.0 build --release --target "$TARGET" --out dist
      - name: Block a commit, with no model
        run: |
          PATH=$PWD/target/$TARGET/release:$PATH
          cd "$(mktemp -d)"
          git init --quiet
          git adversary install
          printf '%s\n' '<<<<<<< ours' a ======= b '>>>>>>> theirs' >conflict.txt
          git add conflict.txt
          if said=$(git -c user.name=Test -c user.email=test@example.com commit --message conflict 2>&1); then
            echo "The commit went through: $said" >&2
            exit 1
          fi
          echo "$said"
          grep --quiet needs-attention <<<"$said"
      - name: Pack
        run: |
          name=git-adversary-$GITHUB_REF_NAME-$TARGET
          mkdir -p "$name/schemas"
          cp -R README.md LICENSE-* completions docs man "$name"
          cp schemas/config.schema.json schemas/report.schema.json "$name/schemas"
          if [[ $RUNNER_OS == Windows ]]; then
            cp "target/$TARGET/release/git-adversary.exe" "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp "target/$TARGET/release/git-adversary" "$name"
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/
          if-no-files-found: error

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Write the checksums
        run: sha256sum git?adversary-* >SHA256SUMS
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes git?adversary-* SHA256SUMS
