# Starts a Kubernetes API server and its etcd, with no nodes. Exports LUGGER_TEST_KUBERNETES (its URL),
# LUGGER_TEST_KUBERNETES_CA, LUGGER_TEST_KUBERNETES_TOKEN (an administrator's) and LUGGER_TEST_KUBECTL.

start_kubernetes() {
  local etcd apiserver home port store peers
  etcd=$(service_program etcd etcd)
  apiserver=$(service_program kubernetes-server kube-apiserver)
  LUGGER_TEST_KUBECTL=$(service_program kubernetes-client kubectl)
  command -v openssl >/dev/null || debian_install openssl
  home=$(service_folder kubernetes)

  store=http://127.0.0.1:$(service_port)
  peers=http://127.0.0.1:$(service_port)
  service_start etcd "$etcd" --data-dir "$home/etcd" --listen-peer-urls "$peers" \
    --listen-client-urls "$store" --advertise-client-urls "$store"
  service_await etcd curl --fail --noproxy '*' "$store/health"

  port=$(service_port)
  LUGGER_TEST_KUBERNETES_TOKEN=$(openssl rand -hex 16)
  echo "$LUGGER_TEST_KUBERNETES_TOKEN,admin,admin,system:masters" >"$home/tokens.csv"
  "${unprivileged[@]}" openssl genrsa -out "$home/accounts.key" 2048
  # Without its etcd it would take a minute to obey SIGTERM, and nothing of it is kept anyway.
  service_start kubernetes timeout --kill-after 1 1d "$apiserver" --etcd-servers "$store" \
    --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" --cert-dir "$home/certs" \
    --endpoint-reconciler-type none --service-cluster-ip-range 10.96.0.0/24 \
    --token-auth-file "$home/tokens.csv" --authorization-mode RBAC \
    --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$home/accounts.key" --service-account-signing-key-file "$home/accounts.key"
  export LUGGER_TEST_KUBERNETES=https://127.0.0.1:$port LUGGER_TEST_KUBERNETES_CA=$home/certs/apiserver.crt
  export LUGGER_TEST_KUBERNETES_TOKEN LUGGER_TEST_KUBECTL
  service_await kubernetes curl --fail --noproxy '*' --cacert "$LUGGER_TEST_KUBERNETES_CA" \
    --oauth2-bearer "$LUGGER_TEST_KUBERNETES_TOKEN" "$LUGGER_TEST_KUBERNETES/readyz"
}
start_kubernetes
