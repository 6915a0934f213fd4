//! The manifests of `deploy/`, against a real API server. No pod runs: its program is run here instead.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Ended, Running, Site, eventually, spare_address, text};

const DEPLOY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../deploy");
const DRY_RUN: &str = "apply --server-side --force-conflicts --dry-run=server --validate=strict \
                       --warnings-as-errors --filename -";

fn variable(name: &str) -> String {
    std::env::var(name).expect(name)
}

fn kubectl(line: &str, input: &str) -> Ended {
    let home = tempfile::tempdir().expect("a temporary folder");
    let mut command = Command::new(variable("LUGGER_TEST_KUBECTL"));
    command.args(line.split(' ')).current_dir(DEPLOY).env_clear().env("HOME", home.path());
    for (flag, name) in [("server", ""), ("certificate-authority", "_CA"), ("token", "_TOKEN")] {
        command.arg(format!("--{flag}={}", variable(&format!("LUGGER_TEST_KUBERNETES{name}"))));
    }
    let mut running = Running::start(&mut command);
    running.feed(input);
    running.wait()
}

fn apply(objects: &Value) {
    kubectl("apply --server-side --filename -", &objects.to_string()).succeeded();
}

fn token(namespace: &str, account: &str, flags: &str) -> String {
    kubectl(&format!("create token {account} --namespace {namespace}{flags}"), "").succeeded()
}

/// An overlay's objects, as the server would store them.
struct Overlay(Vec<Value>);

impl Overlay {
    /// Its namespace enforces Pod Security `restricted`, and any warning is a failure.
    fn admitted(name: &str) -> Self {
        kubectl("apply --server-side --filename base/namespace.yaml", "").succeeded();
        let manifests = kubectl(&format!("kustomize overlays/{name}"), "").succeeded();
        let list = kubectl(&format!("{DRY_RUN} --output json"), &manifests).succeeded();
        let mut list: Value = serde_json::from_str(&list).expect("a list");
        let mut objects: Vec<Value> = serde_json::from_value(list["items"].take()).expect("items");
        // With the uid that the dry run made up, an object could not be applied again.
        for metadata in objects.iter_mut().map(|object| &mut object["metadata"]) {
            *metadata = json!({"name": metadata["name"], "namespace": metadata["namespace"]});
        }
        Self(objects)
    }

    fn all(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |object| object["kind"] == kind)
    }

    fn pod(&self, name: &str) -> &Value {
        let deployment = self.all("Deployment").find(|it| it["metadata"]["name"] == name);
        &deployment.expect(name)["spec"]["template"]["spec"]
    }

    /// A folder that stands for its pods' file systems, with its settings and its hub's account.
    fn site(&self) -> Site {
        let mut site = Site::new("");
        let settings = self.all("ConfigMap").next().expect("settings");
        let cluster = format!(
            "[hub.kubernetes]\napi = '{}'\nca_file = '{}'\ntoken_file = 'hub.token'\n",
            variable("LUGGER_TEST_KUBERNETES"),
            variable("LUGGER_TEST_KUBERNETES_CA")
        );
        let settings = text(&settings["data"]["lugger.toml"])
            .replace("[hub.kubernetes]\n", &cluster)
            .replace("0.0.0.0:7870", "127.0.0.1:0")
            .replace("0.0.0.0:7871", "127.0.0.1:0")
            .replace("/var/", "var/");
        site.write("lugger.toml", settings);
        site.set("DATABASE_URL", "postgres://127.0.0.1/unused");
        site.set("FORGE_TOKEN", "unused");
        site
    }

    /// Really creates its accounts and their rights.
    fn create_accounts(&self, site: &Site) {
        for kind in ["ServiceAccount", "ClusterRole", "ClusterRoleBinding"] {
            self.all(kind).for_each(apply);
        }
        site.write(
            "hub.token",
            token("cs-workers", text(&self.pod("hub")["serviceAccountName"]), ""),
        );
    }

    /// Starts a worker with its pod's arguments and token, and waits until its probes pass.
    fn start_worker(&self, site: &Site, name: &str) -> Running {
        let (pod, container) = (self.pod(name), &self.pod(name)["containers"][0]);
        let volumes = pod["volumes"].as_array().expect("volumes");
        let projected = volumes.iter().find(|volume| volume["name"] == "token").expect("a token");
        let audience = &projected["projected"]["sources"][0]["serviceAccountToken"]["audience"];
        let flags = format!(" --audience {}", text(audience));
        let token = token("cs-workers", text(&pod["serviceAccountName"]), &flags);
        site.write(&format!("{name}/run/secrets/lugger/token"), token);

        let free = spare_address();
        let arguments: Vec<_> =
            container["args"].as_array().expect("arguments").iter().map(text).collect();
        let line = format!("{name} {}", arguments.join(" "))
            .replace(" --config=/etc/lugger/lugger.toml", "")
            .replace("=/var/", &format!("={name}/"))
            .replace(
                &format!("0.0.0.0:{}", container["ports"][0]["containerPort"]),
                &free.to_string(),
            );
        let worker = Running::start(site.command(&line).env("MUSTER_URL", site.hub()));
        for probe in ["livenessProbe", "readinessProbe"] {
            let url = format!("http://{free}{}", text(&container[probe]["httpGet"]["path"]));
            eventually(probe, || status(&url, &[]) == "200");
        }
        worker
    }
}

fn status(url: &str, flags: &[&str]) -> String {
    let mut curl = Command::new("curl");
    curl.args(["-so", "/dev/null", "--noproxy", "*", "-w", "%{http_code}", url]).args(flags);
    String::from_utf8_lossy(&curl.output().expect("curl").stdout).into_owned()
}

#[test]
#[ignore = "needs an API server: see .ci/services/kubernetes.sh"]
fn every_overlay_is_admitted_and_its_settings_are_valid() {
    for entry in std::fs::read_dir(format!("{DEPLOY}/overlays")).unwrap() {
        let overlay = Overlay::admitted(&entry.unwrap().file_name().to_string_lossy());
        overlay.site().run("lugger check").succeeded();
        // Pod Security does not ask for these.
        for deployment in overlay.all("Deployment") {
            let name = text(&deployment["metadata"]["name"]);
            let container = &overlay.pod(name)["containers"][0];
            let memory = if name == "hub" { "48Mi" } else { "30Mi" };
            assert_eq!(container["resources"]["limits"]["memory"], memory);
            assert_eq!(container["securityContext"]["readOnlyRootFilesystem"], true);
            for mount in container["volumeMounts"].as_array().unwrap() {
                let is_spool = text(&mount["mountPath"]).starts_with("/var/spool/cs");
                assert!(is_spool || mount["readOnly"] == true, "{mount}");
            }
        }
    }
}

#[test]
#[ignore = "needs an API server: see .ci/services/kubernetes.sh"]
fn the_dry_run_refuses_a_pod_that_may_gain_privileges() {
    let mut trawl = Overlay::admitted("k3s").all("Deployment").last().unwrap().clone();
    kubectl(DRY_RUN, &trawl.to_string()).succeeded();
    let container = &mut trawl["spec"]["template"]["spec"]["containers"][0];
    container["securityContext"]["allowPrivilegeEscalation"] = true.into();
    kubectl(DRY_RUN, &trawl.to_string()).failed(1, &["PodSecurity", "allowPrivilegeEscalation"]);
}

#[test]
#[ignore = "needs an API server: see .ci/services/kubernetes.sh"]
fn the_workers_accounts_are_accepted_and_no_others() {
    let overlay = Overlay::admitted("k3s");
    let site = overlay.site();
    overlay.create_accounts(&site);
    let _hub = site.serve("lugger hub");
    let _workers = ["trawl", "bellbuoy"].map(|name| overlay.start_worker(&site, name));
    site.run("lugger report --worker cron broke").succeeded();
    eventually("the task is written", || site.run("lugger tasks").succeeded().contains("task/"));
    assert!(site.path("var/spool/cs/repos/cron.git").is_dir());

    let stranger = json!({"name": "trawl", "namespace": "default"});
    apply(&json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": stranger}));
    for (namespace, account, flags, expected) in [
        ("cs-workers", "trawl", " --audience lugger", "200"),
        ("default", "trawl", " --audience lugger", "401"),
        ("cs-workers", "hub", " --audience lugger", "401"),
        ("cs-workers", "trawl", " --audience another", "401"),
        ("cs-workers", "trawl", "", "401"),
    ] {
        let token = token(namespace, account, flags);
        let answer = status(&format!("{}/x1", site.hub()), &["--oauth2-bearer", token.trim()]);
        assert_eq!(answer, expected, "{namespace}/{account}{flags}");
    }
}
