//! What a visitor's browser would send.

use contract::Digest;
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::harness::{Portal, send};

pub const TARGET: &str = "rates.summary";

/// A proof over three fields that meets the harness's 8 bits, or else one that misses them.
pub fn proof(fields: [&str; 3], valid: bool) -> String {
    let day = jiff::Timestamp::now().strftime("%F").to_string();
    let text = ["muster-pow-v1", &day, &fields.join("\0"), ""].join("\0");
    let nonce = (0..u32::MAX).find(|n| (Digest::of(format!("{text}{n:x}")).0[0] == 0) == valid);
    format!("{day}.{:x}", nonce.expect("a nonce"))
}

pub fn suggestion(address: &str, title: &str) -> Value {
    let pow = proof(["site-form", title, address], true);
    json!({"address": address, "title": title, "pow": pow, "honeypot": ""})
}

pub fn edit(target: &str, change: &str) -> Value {
    let pow = proof([target, change, "It is dated."], true);
    json!({"target": target, "change": change, "reason": "It is dated.", "pow": pow, "honeypot": ""})
}

/// The status and the JSON of an answer.
pub async fn ask(request: RequestBuilder) -> (u16, Value) {
    let response = send(request.header("accept", "application/json")).await;
    (response.status().as_u16(), response.json().await.expect("JSON"))
}

impl Portal {
    /// Posts a form that must be accepted, and returns its receipt's path.
    pub async fn submit(&self, path: &str, form: &Value) -> String {
        let (status, answer) = ask(self.post(path).json(form)).await;
        assert_eq!(status, 202, "{answer}");
        answer["receipt"].as_str().expect("a receipt").to_owned()
    }
}
