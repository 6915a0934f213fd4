//! Choosing the one sub-tool whose `match.yaml` fits an input.

use anyhow::{Context, ensure};
use contract::Digest;
use contract::x1::Failure;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// A sub-tool, as its worker registers it.
#[derive(Clone, Copy, Debug)]
pub struct SubTool<T> {
    /// Its name in `registry.yaml`.
    pub name: &'static str,
    /// The text of its `match.yaml`.
    pub rules: &'static str,
    /// Whatever the worker needs in order to run it.
    pub logic: T,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listing {
    tools: Vec<String>,
}

/// A worker's sub-tools, each with its `match.yaml` read as an `M`.
#[derive(Debug)]
pub struct Registry<M, T> {
    tools: Vec<(M, SubTool<T>)>,
}

impl<M: DeserializeOwned, T> Registry<M, T> {
    /// Checks `tools` against `listing`, the text of `registry.yaml`, and reads their rules.
    pub fn new(listing: &str, tools: impl IntoIterator<Item = SubTool<T>>) -> anyhow::Result<Self> {
        let listing: Listing = serde_saphyr::from_str(listing).context("registry.yaml")?;
        let read = |tool: SubTool<T>| {
            let rules = serde_saphyr::from_str(tool.rules);
            Ok((rules.with_context(|| format!("match.yaml of {}", tool.name))?, tool))
        };
        let registry = Self { tools: tools.into_iter().map(read).collect::<anyhow::Result<_>>()? };
        ensure!(
            registry.names() == listing.tools,
            "registry.yaml must list {:?}",
            registry.names()
        );
        Ok(registry)
    }

    /// The one sub-tool whose rules pass `fits`. None, or more than one, fails closed.
    ///
    /// `what` names the input for the task that a failure becomes, such as "this HTML document".
    pub fn select(&self, what: &str, fits: impl Fn(&M) -> bool) -> Result<(&M, &T), Failure> {
        let mut fitting = self.tools.iter().filter(|(rules, _)| fits(rules));
        match (fitting.next(), fitting.next()) {
            (Some((rules, tool)), None) => Ok((rules, &tool.logic)),
            (None, _) => Err(Failure::needs_subtool(format!("no sub-tool matches {what}"))),
            (Some(_), Some(_)) => {
                Err(Failure::needs_subtool(format!("two sub-tools match {what}")))
            }
        }
    }

    /// The sub-tools' names, in order.
    pub fn names(&self) -> Vec<String> {
        self.tools.iter().map(|(_, tool)| tool.name.to_owned()).collect()
    }

    /// Identifies this release, these rules and the worker's `settings`, for [`Profile::rules`].
    ///
    /// [`Profile::rules`]: contract::x1::Profile::rules
    pub fn digest(&self, settings: &str) -> Digest {
        let rules = self.tools.iter().flat_map(|(_, tool)| [tool.name, tool.rules]);
        let parts: Vec<_> = rules.chain([env!("CARGO_PKG_VERSION"), settings]).collect();
        Digest::of(parts.join("\0"))
    }
}

#[cfg(test)]
mod tests {
    use contract::Code;

    use super::*;

    fn registry(listing: &str) -> anyhow::Result<Registry<Vec<String>, u8>> {
        let page = SubTool { name: "page", rules: "[html, xml]", logic: 1 };
        let feed = SubTool { name: "feed", rules: "[xml]", logic: 2 };
        Registry::new(listing, [page, feed])
    }

    #[test]
    fn only_a_single_match_is_chosen() {
        let registry = registry("tools: [page, feed]").unwrap();
        let select = |format: &str| {
            let chosen = registry.select("it", |formats| formats.iter().any(|f| f == format));
            chosen.map(|(_, logic)| *logic).map_err(|failure| failure.code)
        };
        assert_eq!(select("html"), Ok(1));
        assert_eq!(select("xml"), Err(Code::NeedsSubtool));
        assert_eq!(select("pdf"), Err(Code::NeedsSubtool));
    }

    #[test]
    fn a_sub_tool_that_is_not_listed_is_noticed() {
        assert!(registry("tools: [page]").is_err());
    }
}
