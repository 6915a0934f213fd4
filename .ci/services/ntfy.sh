# Starts an ntfy that forwards nothing. Exports LUGGER_TEST_NTFY_URL.

start_ntfy() {
  local program home port
  program=$(service_program ntfy ntfy)
  home=$(service_folder ntfy)
  port=$(service_port)
  "${unprivileged[@]}" touch "$home/ntfy.yml"
  export LUGGER_TEST_NTFY_URL=http://127.0.0.1:$port
  service_start ntfy "$program" serve --config "$home/ntfy.yml" --listen-http "127.0.0.1:$port" --web-root disable
  service_await ntfy curl --fail --noproxy '*' "$LUGGER_TEST_NTFY_URL/v1/health"
}
start_ntfy
