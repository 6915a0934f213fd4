use address::RULES_VERSION;
use contract::caller::OWNER;
use contract::x1::{Find, Finds, ListItems, ListTasks, Novelty, Report, Reports};
use contract::{Code, Digest, Name};
use serde_json::json;

use super::rekey;
use crate::{Clock, Hub, Settings};

fn open(folder: &tempfile::TempDir) -> Hub {
    let settings = Settings::read(&settings::File::default()).expect("the defaults");
    Hub::open(folder.path(), settings, Clock::system()).expect("a hub")
}

/// Files links as version `rules` would if it cleaned nothing, and gives each one's verdict and number.
async fn file(hub: &Hub, rules: u32, links: &[&str]) -> Vec<(Novelty, u32)> {
    let find = |link: &&str| -> Find {
        let twin = Digest::of(link.split_once("://").expect("a scheme").1);
        let find = json!({"address": link, "link": link, "twin": twin, "title": "A", "kind": "link", "via": ""});
        serde_json::from_value(find).expect("a find")
    };
    let finds: Vec<_> = links.iter().map(find).collect();
    let id = Digest::of(links.concat());
    let batch =
        json!({"id": id, "source": "add", "origin": "web-sweep", "rules": rules, "finds": finds});
    let batch: Finds = serde_json::from_value(batch).expect("a batch");
    let verdicts = hub.call(OWNER, batch).await.expect("verdicts");
    verdicts.iter().map(|it| (it.verdict, it.id.number())).collect()
}

#[tokio::test]
async fn new_url_rules_add_keys_keep_the_old_ones_and_merge_nothing() {
    upgrade_from(RULES_VERSION - 1).await;
    upgrade_from(RULES_VERSION).await;
}

async fn upgrade_from(rules: u32) {
    let folder = tempfile::tempdir().unwrap();
    let hub = open(&folder);
    let old = [
        "https://a.gov/x?utm_source=mail",
        "http://a.gov/x?utm_source=mail",
        "https://b.gov/y?utm_source=one",
        "https://b.gov/y?utm_source=two",
        "https://localhost/refused-now",
    ];
    file(&hub, rules, &old).await;
    for _ in 0..2 {
        hub.store.write(move |tx| rekey::stored_links(tx, rules + 1)).await.unwrap();
    }

    let known = |ids: &[u32]| ids.iter().map(|id| (Novelty::Known, *id)).collect::<Vec<_>>();
    let new = ["https://a.gov/x", "http://a.gov/x", "https://b.gov/y"];
    assert_eq!(
        file(&hub, rules + 1, &[&old[..], &new].concat()).await,
        known(&[1, 1, 2, 3, 4, 1, 1, 2])
    );
    let items = hub.call(OWNER, ListItems::default()).await.unwrap();
    let links: Vec<_> = items.iter().map(|item| &item.link).collect();
    assert_eq!(links, [new[0], new[2], new[2], old[4]]);
    assert_eq!(items[0].mirrors, [new[1]]);
    let pairs =
        hub.store.read(|tx| tx.all::<(u32, u32)>("SELECT item, other FROM duplicates", &[]));
    assert_eq!(pairs.await.unwrap(), [(2, 3)]);
}

#[tokio::test]
async fn new_masking_rules_mask_a_stored_pattern_and_its_task_goes_on_counting() {
    let folder = tempfile::tempdir().unwrap();
    let message = "cannot reach https://example.gov/private";
    let report =
        || Reports { reports: vec![Report::new(Name::fixed("cron"), Code::Parse, message, None)] };
    let old = Digest(fingerprint::digest("cron", "E_PARSE", message));
    let hub = open(&folder);
    hub.call(OWNER, report()).await.unwrap();
    let age = "DELETE FROM steps; UPDATE failures SET masking = 0";
    hub.store
        .write(move |tx| {
            tx.script(age)?;
            tx.run("UPDATE failures SET pattern = ?1, fingerprint = ?2", &[&message, &old])
        })
        .await
        .unwrap();
    drop(hub);

    let hub = open(&folder);
    let queued = hub.store.read(|tx| tx.all::<String>("SELECT subject FROM steps", &[]));
    assert_eq!(queued.await.unwrap(), [old.to_string()]);
    hub.call(OWNER, report()).await.unwrap();
    let [task] = &hub.call(OWNER, ListTasks::default()).await.unwrap()[..] else {
        panic!("not one task")
    };
    assert_eq!((task.fingerprint, &*task.pattern, task.occurrences), (old, "cannot reach #", 2));
}
