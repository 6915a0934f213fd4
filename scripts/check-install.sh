#!/usr/bin/env bash
# Installs HEAD outside the checkout, from the release archive and by `cargo install --git`,
# and has each of the three programs do its main job. Arguments, such as `--debug`, go to `cargo install`.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT

# expect TEXT COMMAND...: the command succeeds and prints the text.
expect() {
  local output
  output=$("${@:2}")
  [[ $output == *"$1"* ]] || { echo "\`${*:2}\` did not print \`$1\`" >&2 && return 1; }
}

# check BIN: runs the example with a hub and two separate workers, all from the folder BIN.
check() {
  local PATH=$1:$PATH program hub
  cd "$(mktemp -d -p "$scratch")"
  cp -r "$scratch"/archive/examples/. .
  sed -i -e '/^\[hub\]/a listen = "127.0.0.1:0"' -e '/^listen/d' lugger.toml
  grep -q '^\[portal\]' lugger.toml || echo '[portal]' >>lugger.toml
  sed -i '/^\[portal\]/a listen = "127.0.0.1:0"' lugger.toml
  for program in lugger trawl bellbuoy; do
    expect "$1/" command -v $program
    expect "$program " $program --version
    expect "_$program" bash -c "source <($program completions bash) && complete -p $program"
    [[ $program == lugger ]] || lugger token issue $program >$program.token
  done

  lugger hub >/dev/null &
  until hub=$(cat .lugger/hub.url 2>/dev/null); do kill -0 $! && sleep 0.1; done
  trawl work --once --config lugger.toml --muster-url "$hub" --token-file trawl.token --spool trawl.spool
  bellbuoy serve --once --config lugger.toml --muster-url "$hub" --token-file bellbuoy.token --spool bellbuoy.spool
  expect PA-0007 lugger items --json
  expect task/ git --git-dir .lugger/repos/trawl.git branch
  kill $! && wait $!
  echo "The programs in $1 work."
}

mkdir "$scratch/archive"
tar -xf "$("$checkout/scripts/release.sh")" -C "$scratch/archive" --strip-components 1
check "$scratch/archive/bin"
grep -oP '\]\(\K[^):#]+(?=[)#])' "$scratch/archive/README.md" | while read -r file; do
  [[ -e $scratch/archive/$file ]] || { echo "The README links to $file, which the archive lacks." >&2; exit 1; }
done

cd "$scratch"
# In the checkout's folder, cargo could take another commit's crates for this one's.
cargo install --locked --git "file://$checkout" --root "$scratch/cargo" --target-dir "$scratch/target" "$@" \
  lugger trawl bellbuoy
check "$scratch/cargo/bin"
