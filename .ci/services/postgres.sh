# Starts an empty PostgreSQL that offers TLS. Exports LUGGER_TEST_POSTGRES (a URL without a database),
# LUGGER_TEST_POSTGRES_CA (the root of its certificate) and LUGGER_TEST_POSTGRES_BIN (its programs).

start_postgres() {
  local home port
  if ! compgen -G '/usr/lib/postgresql/*/bin/postgres' >/dev/null; then
    debian_install postgresql
  fi
  command -v openssl >/dev/null || debian_install openssl
  LUGGER_TEST_POSTGRES_BIN=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
  home=$(service_folder postgres)
  port=$(service_port)
  local as=("${unprivileged[@]}" env --chdir "$home")
  local certify=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2)
  "${as[@]}" "${certify[@]}" -subj /CN=root -keyout ca.key -out ca.crt 2>/dev/null
  "${as[@]}" "${certify[@]}" -subj /CN=server -keyout server.key -out server.crt -CA ca.crt -CAkey ca.key \
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE 2>/dev/null
  "${as[@]}" "$LUGGER_TEST_POSTGRES_BIN/initdb" -D data -U postgres -A trust -E UTF8 --no-locale --no-sync >/dev/null
  service_start postgres env --chdir "$home" "$LUGGER_TEST_POSTGRES_BIN/postgres" -D data -p "$port" \
    -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=300 \
    -c ssl=on -c "ssl_cert_file=$home/server.crt" -c "ssl_key_file=$home/server.key"
  export LUGGER_TEST_POSTGRES=postgres://postgres@127.0.0.1:$port
  export LUGGER_TEST_POSTGRES_BIN LUGGER_TEST_POSTGRES_CA=$home/ca.crt
  service_await postgres psql "$LUGGER_TEST_POSTGRES/postgres" -c 'SELECT 1'
}
start_postgres
