#!/usr/bin/env bash
# Usage: fuzz/run.sh [SECONDS [TARGET...]]. Needs cargo-fuzz and a C++ compiler.
# An input that fails is saved in artifacts/TARGET/. Keep it as an ordinary test beside its fix.
set -euo pipefail
cd "$(dirname "$0")"

seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]})) || targets=(address alerts document edit envelope form html list markup masker merge robots search spool vocabulary)

# Prints a target's first inputs, one a line, with `\n` for a line break.
seeds() {
  case $1 in
  address) cut -f 1 ../crates/address/tests/it/fixtures/*.tsv ;;
  html) cat ../crates/trawl/src/tools/web_sweep/fixtures/*.html ;;
  masker) cat ../crates/fingerprint/tests/it/fixtures/kinds.txt ;;
  form) cut -f 1 ../crates/prose/tests/it/cited.tsv && cut -f 2 ../crates/prose/tests/it/typed.tsv ;;&
  *) sed -n "s/^$1\t//p" seeds.tsv ;;
  esac
}

# The spool syncs every entry, which is quick only in memory.
TMPDIR=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
export TMPDIR
trap 'rm -r "$TMPDIR"' EXIT

status=0
for target in "${targets[@]}"; do
  mkdir -p "corpus/$target" "artifacts/$target"
  count=0
  while IFS= read -r seed; do
    printf %s "${seed//\\n/$'\n'}" >"corpus/$target/seed-$((count += 1))"
  done < <(seeds "$target")
  case $target in
  document) cp ../crates/trawl/src/tools/*/fixtures/*.{csv,html,json} "corpus/$target" ;;
  list) cp ../crates/sheet/tests/it/fixtures/*.{ods,xls} "corpus/$target" ;;
  esac
  # The code has no `unsafe`, so a sanitizer would only slow it down.
  FUZZ_TARGET=$target cargo fuzz run --sanitizer none --codegen-units 16 parsers "corpus/$target" -- \
    -max_total_time="$seconds" -timeout=10 -artifact_prefix="artifacts/$target/" \
    -verbosity=0 -print_funcs=0 -print_final_stats=1 || status=1
done
exit $status
