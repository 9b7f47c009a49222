#!/bin/sh
# Installs a pinned program into the cache, unless it is there: fetch-toolchain.sh CACHE emscripten|protoc
set -eu
cache=$1

install_prefix() {
  prefix=$cache/$1
  shift
  [ -e "$prefix/.complete" ] && return
  if ! command -v micromamba >/dev/null; then
    echo "error: $missing" >&2
    echo "Or install micromamba (https://mamba.readthedocs.io), and the build fetches it for you." >&2
    exit 1
  fi
  echo "Installing $* into $prefix" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --root-prefix "$cache/mamba" --prefix "$prefix" \
    --override-channels --channel conda-forge "$@" >&2
  touch "$prefix/.complete"
}

mkdir -p "$cache"
case $2 in
emscripten)
  missing="the build needs emcc 4.0 or later on PATH (https://emscripten.org/docs/getting_started)."
  install_prefix emscripten-4.0.9 emscripten=4.0.9
  # Emscripten's package pins binaryen 117, with which -O2 and -O3 fail to link.
  install_prefix binaryen-121 binaryen=121
  ;;
protoc)
  missing="the build needs protoc and protoc-gen-c on PATH (Debian: protobuf-c-compiler, protobuf-compiler)."
  install_prefix protobuf-c-1.5.2 protobuf-c=1.5.2
  ;;
*)
  echo "error: unknown program $2" >&2
  exit 2
  ;;
esac
