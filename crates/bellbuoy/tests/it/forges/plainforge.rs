//! A strict fake of Plainforge v1, and what is peculiar to that forge.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, Mutex};

use axum::extract::{Query, State};
use axum::http::{Method, StatusCode, Uri};
use axum::{Json, Router};
use contract::Code;
use contract::x1::{self, Work};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::benches::{Bench, Plain, call, site};
use super::hosted::{proposal, result};
use super::{deliver, settle};
use crate::harness::{failure, listen, task};

#[derive(Default)]
pub struct Plainforge {
    pub tasks: Vec<Task>,
    changes: BTreeMap<(String, String), Value>,
}

#[derive(Serialize)]
pub struct Task {
    id: String,
    repo: String,
    key: String,
    title: String,
    body: String,
    pub occurrences: u64,
    pub open: bool,
}

type Params = BTreeMap<String, String>;

pub fn start() -> (String, Arc<Mutex<Plainforge>>) {
    let fake = Arc::<Mutex<Plainforge>>::default();
    (listen(Router::new().fallback(serve).with_state(fake.clone())), fake)
}

async fn serve(
    State(fake): State<Arc<Mutex<Plainforge>>>,
    method: Method,
    uri: Uri,
    Query(params): Query<Params>,
    body: String,
) -> (StatusCode, Json<Value>) {
    let body = serde_json::from_str(&body).unwrap_or_default();
    let answer = fake.lock().unwrap().answer(method.as_str(), uri.path(), &params, &body);
    let (status, body) = answer.unwrap_or_else(|status| {
        let code = if matches!(status, 404 | 422) { Code::NeedsSubtool } else { Code::Parse };
        (status, json!({"code": code, "message": "refused"}))
    });
    (StatusCode::from_u16(status).unwrap(), Json(body))
}

impl Plainforge {
    fn answer(
        &mut self,
        method: &str,
        path: &str,
        params: &Params,
        body: &Value,
    ) -> Result<(u16, Value), u16> {
        let require = |condition: bool, status: u16| condition.then_some(()).ok_or(status);
        let (repo, call) =
            path.strip_prefix("/v1/repos/").and_then(|it| it.split_once('/')).ok_or(404_u16)?;
        require(["trawl", "clearedstack.com"].contains(&repo), 404)?;
        let only = |known: &[&str]| {
            let mut keys = body.as_object().into_iter().flat_map(|fields| fields.keys());
            require(keys.all(|key| key == "repo" || known.contains(&key.as_str())), 400)
        };
        let text = |key: &str, limit: usize| {
            let text = body[key].as_str().filter(|it| it.len() <= limit && !it.contains('\r'));
            text.map(str::to_owned).ok_or(400_u16)
        };
        let mut open = self.tasks.iter_mut().filter(|task| task.repo == repo && task.open);
        match (method, call) {
            ("GET", "tasks") => {
                require(params.len() == 2 && params["open"] == "true", 400)?;
                let task = open.find(|task| task.key == params["key"]);
                Ok((
                    200,
                    task.map_or(
                        json!({"found": false}),
                        |task| json!({"found": true, "task": task}),
                    ),
                ))
            }
            ("POST", "tasks") => {
                only(&["key", "title", "body"])?;
                let id = format!(
                    "{repo}#{}",
                    self.tasks.iter().filter(|it| it.repo == repo).count() + 1
                );
                let (key, title, body) =
                    (text("key", 256)?, text("title", 512)?, text("body", 32 << 10)?);
                require(!title.contains('\n'), 400)?;
                self.tasks.push(Task {
                    id,
                    repo: repo.into(),
                    key,
                    title,
                    body,
                    occurrences: 1,
                    open: true,
                });
                Ok((201, json!(self.tasks.last())))
            }
            ("POST", "tasks/occurrence") => {
                only(&["id"])?;
                let task = open.find(|task| body["id"] == task.id).ok_or(400_u16)?;
                task.occurrences += 1;
                Ok((200, json!(task)))
            }
            ("POST", "changes") => {
                only(&["branch", "path", "content", "title", "message"])?;
                let branch = text("branch", 256)?;
                require(branch != "main" && !text("path", 4096)?.contains(".."), 400)?;
                text("content", 128 << 10)?;
                let old = self.changes.get(&(repo.into(), branch.clone()));
                require(old.is_none_or(|old| old == body), 409)?;
                let created =
                    self.changes.insert((repo.into(), branch.clone()), body.clone()).is_none();
                Ok((
                    200 + u16::from(created),
                    json!({"created": created, "branch": branch, "commit": "0"}),
                ))
            }
            ("POST", "mirror") => {
                only(&["content"])?;
                let kinds = body["content"].as_array().ok_or(400_u16)?;
                require(kinds.iter().all(|kind| kind == "source" || kind == "task"), 422)?;
                Ok((200, json!({"status": "ok"})))
            }
            _ => Err(405),
        }
    }
}

#[test]
fn a_task_that_clearedstacks_bellbuoy_opened_keeps_counting() {
    let bench = Plain::new();
    let theirs = json!({"key": task(1).fingerprint, "title": "trawl", "body": "Worker: trawl"});
    call(Method::POST, &format!("{}/v1/repos/trawl/tasks", bench.url), "", Some(&theirs));
    bench.fake.lock().unwrap().tasks[0].occurrences = 40;
    settle(&bench.site, &mut task(3));
    assert_eq!(bench.tasks(), [(43, true)]);
}

#[test]
fn a_long_count_is_added_over_several_steps() {
    let (bench, mut task) = (Plain::new(), task(300));
    for shown in [1, 201, 300] {
        let delivery = task.delivery.insert(deliver(&bench.site, &task.clone()));
        assert_eq!((delivery.occurrences, bench.tasks()), (shown, vec![(shown, true)]));
    }
}

#[test]
fn an_edit_with_a_pointer_becomes_one_task_since_no_file_can_be_read() {
    let bench = Plain::new();
    for created in [true, false] {
        let result = result(&bench.site.serve([proposal("DATA")]).ends[0]);
        assert_eq!(
            (&result["task"]["id"], &result["task"]["created"]),
            (&json!("trawl#1"), &json!(created))
        );
    }
    assert_eq!(bench.tasks(), [(1, true)]);
    assert_eq!(bench.fake.lock().unwrap().tasks[0].key, "proposal-EP-0001");
}

#[test]
fn a_whole_file_is_one_change_and_another_on_its_branch_is_held() {
    let bench = Plain::new();
    let ends = bench.site.serve(["{\"a\": 1}", "{\"a\": 1}", "{\"a\": 2}"].map(whole_file)).ends;
    assert_eq!([0, 1].map(|n| result(&ends[n])["change"]["created"].clone()), [true, false]);
    assert_eq!(failure(&ends[2]).code, Code::Parse);
}

fn whole_file(contents: &str) -> Work {
    let mut work = proposal("CONFIG");
    if let Work::Proposal { proposal, pointer, .. } = &mut work {
        (proposal.change, *pointer) = (contents.into(), None);
    }
    work
}

#[test]
fn an_unknown_repository_pauses_the_step() {
    let task = x1::Task { repo: "other".parse().unwrap(), ..task(1) };
    let run = Plain::new().site.serve([Work::Task(task.into())]);
    assert_eq!(failure(&run.ends[0]).code, Code::NeedsSubtool);
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Exchange {
    name: String,
    method: String,
    path: String,
    body: Option<String>,
    want_status: u16,
    want_body: String,
}

fn exchanges() -> Vec<Exchange> {
    let data = std::env::var("LUGGER_CONFORMANCE_DIR").expect("LUGGER_CONFORMANCE_DIR");
    let file = std::fs::read(Path::new(&data).join("plainforge-v1/forge_exchange.json"));
    serde_json::from_slice(&file.unwrap()).unwrap()
}

#[test]
#[ignore = "reads the samples in LUGGER_CONFORMANCE_DIR"]
fn the_fake_gives_plainforges_recorded_answers() {
    let (exchanges, (url, _)) = (exchanges(), start());
    assert_eq!(exchanges.len(), 15);
    // A refusal's wording is theirs, and a commit's id depends on their repository.
    let essence = |mut answer: Value| {
        for key in ["message", "commit"] {
            answer[key] = answer[key].is_string().into();
        }
        answer
    };
    for Exchange { name, method, path, body, want_status, want_body } in exchanges {
        let body = body.map(|body| serde_json::from_str(&body).unwrap());
        let (status, answer) =
            call(method.parse().unwrap(), &format!("{url}{path}"), "", body.as_ref());
        let wanted = essence(serde_json::from_str(&want_body).unwrap());
        assert_eq!((status, essence(answer)), (want_status, wanted), "{name}");
    }
}

#[test]
#[ignore = "reads the samples in LUGGER_CONFORMANCE_DIR"]
fn the_client_makes_the_recorded_calls_and_reads_their_answers() {
    // Bellbuoy has no cause to make the calls that are refused for their form.
    let all = exchanges();
    let script = Arc::new(Mutex::new([0, 1, 2, 3, 5, 6, 7].map(|n| all[n].clone()).into_iter()));
    let replay = async move |method: Method, uri: Uri, body: String| {
        let next = script.lock().unwrap().next().unwrap();
        let keys = |body: &str| {
            serde_json::from_str::<contract::Object>(body)
                .ok()
                .map(|it| it.keys().filter(|key| *key != "repo").cloned().collect::<BTreeSet<_>>())
        };
        let path = uri.to_string().replace(&task(1).fingerprint.to_string(), "fp-abc123");
        assert_eq!(
            (method.as_str(), path, keys(&body)),
            (&*next.method, next.path, next.body.as_deref().and_then(keys))
        );
        (StatusCode::from_u16(next.want_status).unwrap(), next.want_body)
    };
    let site = site("'plainforge'", &listen(Router::new().fallback(replay)), "token");
    let mut task = task(2);
    assert_eq!(settle(&site, &mut task).location, "plainforge trawl#1");
    assert_eq!(task.delivery.unwrap().memo["shown"], 2);
    let ends = site.serve(["{\"a\": 1}"; 3].map(whole_file)).ends;
    assert_eq!([0, 1].map(|n| result(&ends[n])["change"]["created"].clone()), [true, false]);
    assert_eq!(failure(&ends[2]).code, Code::Parse);
}
