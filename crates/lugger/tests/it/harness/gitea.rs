//! A new repository on the Gitea that `.ci/services/gitea.sh` starts.

use serde_json::{Value, json};

use super::runtime;

pub struct Gitea {
    pub url: String,
    pub token: String,
    owner: String,
    repo: &'static str,
}

impl Gitea {
    /// A repository with a first commit.
    pub fn with_repo(repo: &'static str) -> Self {
        Self::create(repo, &json!({"name": repo, "auto_init": true}))
    }

    /// A private repository, for a first push.
    pub fn with_empty_repo(repo: &'static str) -> Self {
        Self::create(repo, &json!({"name": repo, "private": true}))
    }

    /// The repository has an owner of its own, so that tests can run side by side.
    fn create(repo: &'static str, fields: &Value) -> Self {
        let [url, token] = ["LUGGER_TEST_GITEA_URL", "LUGGER_TEST_GITEA_TOKEN"]
            .map(|name| std::env::var(name).expect(name));
        let gitea = Self { url, token, owner: format!("o{}", worker::random_name()), repo };
        let Self { owner, .. } = &gitea;
        gitea.call("orgs", Some(&json!({"username": owner}))).expect("an organisation");
        gitea.call(&format!("orgs/{owner}/repos"), Some(fields)).expect("a repository");
        gitea
    }

    /// A `[forge]` that reaches it at `url`, with the token in `FORGE_TOKEN`.
    pub fn settings(&self, url: &str) -> String {
        let owner = &self.owner;
        format!(
            "[forge]\nkind = 'gitea'\nurl = '{url}'\nowner = '{owner}'\ntoken_env = 'FORGE_TOKEN'\n"
        )
    }

    /// Where git reaches its owner's repository of this name.
    pub fn remote(&self, repo: &str) -> String {
        format!("{}/{}/{repo}.git", self.url, self.owner)
    }

    pub fn get(&self, path: &str) -> Value {
        serde_json::from_str(&self.call_repo(path, None).expect(path)).expect(path)
    }

    /// A file of the default branch, if it is there.
    pub fn file(&self, path: &str) -> Option<String> {
        self.call_repo(&format!("raw/{path}"), None)
    }

    /// Says whether Gitea took it.
    pub fn post(&self, path: &str, body: &Value) -> bool {
        self.call_repo(path, Some(body)).is_some()
    }

    fn call_repo(&self, path: &str, body: Option<&Value>) -> Option<String> {
        self.call(&format!("repos/{}/{}/{path}", self.owner, self.repo), body)
    }

    fn call(&self, path: &str, body: Option<&Value>) -> Option<String> {
        let http = worker::http_client().tls_certs_only([]).build().expect("a client");
        let url = format!("{}/api/v1/{path}", self.url);
        let request = body.map_or_else(|| http.get(&url), |body| http.post(&url).json(body));
        runtime().block_on(async {
            let response = request.bearer_auth(&self.token).send().await.expect("an answer");
            response.error_for_status().ok()?.text().await.ok()
        })
    }
}
