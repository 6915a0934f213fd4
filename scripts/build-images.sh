#!/usr/bin/env bash
# Usage: scripts/build-images.sh [PREFIX]
# Builds PREFIX/lugger, PREFIX/trawl and PREFIX/bellbuoy for this machine's architecture, and pulls nothing.
# PREFIX is `localhost` unless given. BUILDER names buildah, podman or docker; left out, the first that is here.
set -euo pipefail
cd "$(dirname "$0")/.."

builder=${BUILDER:-$(command -v buildah || command -v podman || command -v docker)} || {
  echo "This needs buildah, podman or docker." >&2
  exit 1
}
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
binaries=$(mktemp -d)
trap 'rm -rf "$binaries"' EXIT

scripts/build-static.sh "$binaries"
for program in trawl bellbuoy lugger; do
  "$builder" build --file Containerfile --build-arg BINARIES=prebuilt --target $program \
    --tag "${1:-localhost}/$program:$version" "$binaries"
done
