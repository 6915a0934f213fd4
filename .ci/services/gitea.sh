# Starts an empty Gitea with one user, `bell`. Exports LUGGER_TEST_GITEA_URL and LUGGER_TEST_GITEA_TOKEN.

start_gitea() {
  local program home port gitea
  program=$(service_program gitea gitea)
  home=$(service_folder gitea)
  port=$(service_port)
  "${unprivileged[@]}" tee "$home/app.ini" >/dev/null <<INI
WORK_PATH = $home
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = $port
ROOT_URL = http://127.0.0.1:$port/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
INI
  gitea=(env --chdir "$home" "HOME=$home" USER=nobody "$program" --config "$home/app.ini")
  "${unprivileged[@]}" "${gitea[@]}" migrate >/dev/null
  "${unprivileged[@]}" "${gitea[@]}" admin user create --username bell --random-password \
    --email bell@example.invalid --must-change-password=false >/dev/null
  LUGGER_TEST_GITEA_TOKEN=$("${unprivileged[@]}" "${gitea[@]}" admin user generate-access-token \
    --username bell --scopes write:repository,write:issue,write:user,write:organization --raw)
  export LUGGER_TEST_GITEA_TOKEN LUGGER_TEST_GITEA_URL=http://127.0.0.1:$port
  service_start gitea "${gitea[@]}" web
  service_await gitea curl --fail --noproxy '*' "$LUGGER_TEST_GITEA_URL/api/healthz"
}
start_gitea
