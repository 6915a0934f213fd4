# What the service scripts share. Source this first, then one script for each service.
# Each starts its service on loopback and exports the variables that its tests read.
# When the sourcing shell exits, the services stop and their data is removed.

# Programs are kept between runs, outside the checkout, where a user without rights can run them.
services_cache=${LUGGER_SERVICES_CACHE:-/var/tmp/lugger-services-$EUID}
services_data=$(mktemp -d)
chmod 755 "$services_data"
services_pids=()

stop_services() {
  if ((${#services_pids[@]})); then
    kill "${services_pids[@]}" 2>/dev/null || true
    wait "${services_pids[@]}" 2>/dev/null || true
  fi
  rm -rf "$services_data"
}
trap stop_services EXIT

# Some services refuse to run as root. Put "${unprivileged[@]}" before a command.
unprivileged=()
((EUID != 0)) || unprivileged=(setpriv --reuid=65534 --regid=65534 --clear-groups)

# debian_install PACKAGE...: installs Debian packages.
debian_install() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "$@" >&2
}

# service_program PACKAGE PROGRAM: prints the program's path, installing its package if need be.
service_program() {
  command -v "$2" && return
  local prefix=$services_cache/$1
  if [[ ! -x $prefix/bin/$2 ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "The tests need $2, or micromamba to install it." >&2
      return 1
    fi
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$1" >&2 || return
  fi
  echo "$prefix/bin/$2"
}

# service_folder NAME: prints a new folder that the unprivileged user owns.
service_folder() {
  mkdir "$services_data/$1"
  ((EUID != 0)) || chown 65534:65534 "$services_data/$1"
  echo "$services_data/$1"
}

# Prints a port that nothing has, below the range from which the system hands them out.
service_port() {
  local port
  while port=$((20000 + RANDOM % 10000)) && grep -qs "$(printf ':%04X ' "$port")" /proc/net/tcp{,6}; do :; done
  echo "$port"
}

# service_start NAME COMMAND...: runs the command unprivileged until this shell exits.
service_start() {
  "${unprivileged[@]}" "${@:2}" >"$services_data/$1.log" 2>&1 &
  services_pids+=($!)
}

# service_await NAME COMMAND...: waits until the command succeeds, or shows the service's log.
service_await() {
  for _ in {1..240}; do
    "${@:2}" >/dev/null 2>&1 && return
    sleep 0.5
  done
  echo "$1 did not start:" >&2
  cat "$services_data/$1.log" >&2
  return 1
}
