#!/usr/bin/env bash
# A small open model on this machine, for the demo and the live suite.
#
#   scripts/local-model.sh MODEL               download Ollama and the model, if they are missing
#   scripts/local-model.sh MODEL COMMAND...    also serve the model while COMMAND runs
#
# MODEL is SmolLM2-1.7B-Instruct or SmolLM2-135M-Instruct. COMMAND gets the variables that make
# git-adversary use it. Needs curl, and one of micromamba, mamba and conda. Everything is kept in
# target/local-model, or in $LOCAL_MODEL_DIR: delete that folder to undo it all.
set -euo pipefail

ollama_version=0.24.0
window=8192
folder=${LOCAL_MODEL_DIR:-$(cd "$(dirname "$0")/.." && pwd)/target/local-model}
prefix=$folder/ollama-$ollama_version

fail() {
    echo "error: $*" >&2
    exit 1
}

[[ $folder == /* ]] || fail "LOCAL_MODEL_DIR must be an absolute path."
model=${1:-}
case $model in
SmolLM2-1.7B-Instruct) size="3.4 GB" ;;
SmolLM2-135M-Instruct) size="270 MB" ;;
*) fail "usage: $0 SmolLM2-1.7B-Instruct|SmolLM2-135M-Instruct [COMMAND...]" ;;
esac
shift
weights=$folder/weights/$model
mkdir -p "$weights" "$folder/home"

install_ollama() {
    [[ -e $prefix/installed ]] && return
    local manager
    manager=$(command -v micromamba || command -v mamba || command -v conda) ||
        fail "installing Ollama needs micromamba, mamba or conda on PATH. Install one, then run this again."
    echo "Downloading Ollama $ollama_version (about 25 MB) from conda-forge into $folder" >&2
    rm -rf "$prefix"
    # With a home of its own, the package manager leaves no cache or list of environments elsewhere.
    HOME=$folder/home MAMBA_ROOT_PREFIX=$folder/conda CONDA_PKGS_DIRS=$folder/conda/pkgs \
        "$manager" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        "ollama=$ollama_version=cpu*" >&2 || fail "$manager could not install Ollama. Check the network, then run this again."
    touch "$prefix/installed"
}

download_weights() {
    [[ -e $weights/model.safetensors ]] && return
    command -v curl >/dev/null || fail "downloading the model needs curl. Install it, then run this again."
    echo "Downloading HuggingFaceTB/$model ($size) from huggingface.co into $folder" >&2
    local file progress=--silent
    [[ -t 2 ]] && progress=--progress-bar
    # The weights come last and are renamed when whole, so they mark a finished download.
    for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
        curl "$progress" --show-error --fail --location --retry 3 --output "$weights/partial" \
            "https://huggingface.co/HuggingFaceTB/$model/resolve/main/$file" ||
            fail "could not download $file. Check the network, then run this again."
        mv "$weights/partial" "$weights/$file"
    done
}

# A cleared environment keeps the user's own Ollama settings and models out of this.
ollama=(env -i "HOME=$folder/home" "PATH=$PATH" OLLAMA_NO_CLOUD=1)

# Starts a server until this script exits, and sets $address.
start_server() {
    local log=$folder/server.log
    : >"$log"
    # Port 0 asks for a free one, so a server that is already running is never mistaken for this one.
    "${ollama[@]}" OLLAMA_HOST=127.0.0.1:0 "$prefix/bin/ollama" serve >"$log" 2>&1 &
    server=$!
    trap 'kill "$server" 2>/dev/null && wait "$server" || true' EXIT
    for _ in {1..300}; do
        address=$(sed -n 's/.*Listening on \(127\.0\.0\.1:[0-9]*\).*/\1/p' "$log")
        [[ -n $address ]] && return
        kill -0 "$server" 2>/dev/null || break
        sleep 0.2
    done
    fail "Ollama did not start. See $log"
}

import_model() {
    # Greedy decoding gives the same reply each time. Without the penalty, so small a model repeats itself for ever.
    local recipe='FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER temperature 0
PARAMETER seed 1
PARAMETER repeat_penalty 1.15
PARAMETER repeat_last_n 256'
    [[ -e $weights/imported && $(<"$weights/imported") == "$recipe" ]] && return
    echo "Importing $model into Ollama" >&2
    echo "$recipe" >"$weights/Modelfile"
    "${ollama[@]}" "OLLAMA_HOST=$address" "$prefix/bin/ollama" create "$model" --quantize q8_0 \
        --file "$weights/Modelfile" >"$folder/import.log" 2>&1 || fail "the import failed. See $folder/import.log"
    mv "$weights/Modelfile" "$weights/imported"
}

install_ollama
download_weights
if (($# > 0)); then
    start_server
    import_model
    # Two cores read about 40 tokens a second, so the usual deadline is too short.
    ADVERSARY_PROVIDER=ollama ADVERSARY_MODEL=$model ADVERSARY_WINDOW=$window ADVERSARY_TIMEOUT=1800 \
        OLLAMA_HOST=$address "$@"
fi
