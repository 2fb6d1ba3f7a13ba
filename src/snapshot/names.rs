//! What a file's name says about it.

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

fn among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

/// Program text, which is never taken for a binary whatever bytes it holds.
pub fn is_source(path: &str) -> bool {
    among(
        extension(path),
        "asm bash bat c cc cjs clj cmake cmd cpp cs css cxx dart el erl ex exs fs go gradle groovy h hpp hs htm html \
         java jl js jsx kt kts lua m mjs ml mm nim php pl pm proto ps1 psm1 py pyi r rb rs s scala scss sh sql svelte \
         swift tf toml ts tsx vb vue yaml yml zig zsh",
    ) || among(file_name(path), "Dockerfile Makefile Rakefile Gemfile Jenkinsfile")
}

pub fn is_binary(path: &str) -> bool {
    among(
        extension(path),
        "7z a avif bin bmp bz2 class dat db dll docx dylib eot exe gif gz ico jar jpeg jpg mov mp3 mp4 o ogg onnx otf \
         parquet pdf png pyc so sqlite tar tgz tiff ttf wasm wav webm webp whl woff woff2 xlsx xz zip zst",
    )
}
