#!/bin/sh
# Downloads, checks and unpacks one library of libraries.txt into CACHE/NAME: fetch-library.sh CACHE NAME
set -eu
cache=$1
name=$2
[ -e "$cache/$name/.complete" ] && exit 0
mkdir -p "$cache"
work=$(mktemp -d "$cache/download.XXXXXX")
trap 'rm -rf "$work"' EXIT

# Asking apt for its mirror, and downloading through it, honours the machine's own sources and proxy.
debian_mirror() {
  command -v apt-get >/dev/null || return 0
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(REPO_URI) $(ORIGIN)' | awk '$2 == "Debian" && $1 !~ /security/ {print $1; exit}'
}

download() {
  case $1 in
  debian)
    mirror=$(debian_mirror)
    [ -n "$mirror" ] && /usr/lib/apt/apt-helper -qq -o APT::Sandbox::User="$(id -un)" \
      download-file "${mirror}pool/main/$2" "$work/archive"
    ;;
  makers) curl --fail --silent --show-error --location --output "$work/archive" "$2" ;;
  esac
}

sha256() {
  node -p 'crypto.createHash("sha256").update(fs.readFileSync(process.argv[1])).digest("hex")' "$1"
}

echo "Fetching $name into $cache" >&2
grep "^$name " "$(dirname "$0")/libraries.txt" >"$work/sources"
while read -r _ source hash place; do
  rm -f "$work/archive"
  download "$source" "$place" </dev/null || continue
  if [ "$(sha256 "$work/archive")" != "$hash" ]; then
    echo "error: $place does not have the pinned SHA-256" >&2
    exit 1
  fi
  mkdir "$work/tree"
  tar -xf "$work/archive" -C "$work/tree" --strip-components=1 --no-same-owner
  touch "$work/tree/.complete"
  rm -rf "${cache:?}/$name"
  mv "$work/tree" "$cache/$name"
  exit 0
done <"$work/sources"
echo "error: could not download $name; tools/libraries.txt lists its sources" >&2
exit 1
