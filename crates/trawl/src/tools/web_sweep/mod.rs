//! The links on one web page that look like tools.

mod title;

use std::collections::{HashMap, HashSet};

use address::{Address, Rules};
use contract::x1::Failure;
use contract::{Digest, LinkKind};
use percent_encoding::percent_decode_str;
use url::Url;
use worker::SubTool;

use super::Extract;
use crate::config::Source;
use crate::document::Document;
use crate::filter::Words;
use crate::harvest::Harvest;
use crate::html::{self, Page};
use crate::{Refusal, clean, furniture};

pub(super) const TOOL: SubTool<Extract> =
    SubTool { name: "web-sweep", rules: include_str!("match.yaml"), logic: read };

/// Schemes that ask the browser to do something, and lead to no document.
const ACTIONS: &[&str] =
    &["about", "blob", "callto", "data", "fax", "javascript", "mailto", "sms", "tel", "whatsapp"];

/// What is left in an `href` when a script was to fill it in.
const PLACEHOLDERS: &[&str] = &["{{", "${", "<%", "<?"];

const CALCULATOR_WORDS: &str = "calculator, calc, estimator";

fn read(document: Document<'_>, harvest: &mut Harvest<'_>) -> Result<(), Failure> {
    let (page, ended) = html::read(document.bytes, document.encoding);
    match screen::marking(&page.text) {
        Some(marking) => harvest.refuse(Refusal::Marked(marking)),
        None => sweep(&page, harvest),
    }
    ended
}

fn sweep(page: &Page, harvest: &mut Harvest<'_>) {
    let (rules, source) = (harvest.rules, harvest.source);
    let own = source.base.clone().or_else(|| Url::parse(page.canonical.as_ref()?).ok());
    let declared = Url::options().base_url(own.as_ref());
    let base = page.base.as_ref().and_then(|base| declared.parse(base).ok());
    let base = base.filter(|base| !base.cannot_be_a_base()).or_else(|| own.clone());
    let own = own.and_then(|own| rules.normalize(own.as_str()).ok());
    let via = own.as_ref().map_or_else(|| file_name(source), |own| own.link().to_owned());

    // A card links to one place by its picture, its name and a "Read more". The name is wanted.
    let mut titles = HashMap::new();
    for anchor in &page.anchors {
        if let Some(title) = title::of(anchor) {
            titles.entry(&anchor.href).or_insert(title);
        }
    }
    let calculators = Words::listed(CALCULATOR_WORDS);
    let (mut taken, mut used_titles) = (HashSet::new(), HashSet::new());
    for anchor in page.anchors.iter().filter(|anchor| is_candidate(&anchor.href)) {
        let address = match resolve(&anchor.href, base.as_ref(), rules) {
            Ok(address) if taken.contains(&address.key()) => continue,
            Ok(address) => address,
            Err(refusal) => {
                harvest.refuse(refusal);
                continue;
            }
        };
        let title = title::of(anchor).or_else(|| titles.get(&anchor.href).cloned());
        let title = title.unwrap_or_default();
        let path = percent_decode_str(furniture::path(&address)).decode_utf8_lossy();
        let has = |words: &Words| words.admit(&title) || words.admit_path(&path);
        let objection = if own.as_ref().is_some_and(|own| own.twin() == address.twin()) {
            Some("the page itself")
        } else {
            furniture::anywhere(&address)
                .or_else(|| furniture::on_page(&address, &anchor.text))
                .or_else(|| furniture::on_page(&address, &title).filter(|_| !title.is_empty()))
                .or_else(|| {
                    (!has(&source.words)).then_some("none of `words` is in its text or path")
                })
        };
        if let Some(why) = objection {
            harvest.leave_out(&address, why);
        } else {
            taken.insert(address.key());
            let kind = if has(&calculators) { LinkKind::Calculator } else { LinkKind::Link };
            // Two links called "Forms" must be told apart in a list.
            let title = if title.is_empty() || used_titles.insert(Digest::of(&title)) {
                title
            } else {
                format!("{title} ({})", clean::label(&address))
            };
            harvest.offer(&address, &title, kind, &via);
        }
    }
}

/// Stands for the address of a saved page that has none. Its folders are nobody's business.
fn file_name(source: &Source) -> String {
    let name = source.file.as_ref().and_then(|path| path.file_name());
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn is_candidate(href: &str) -> bool {
    let scheme = href.split_once(':').map_or("", |(scheme, _)| scheme.trim());
    let forgot_mailto = href.contains('@') && !href.contains('/');
    !(matches!(href, "" | "null" | "undefined")
        || href.starts_with('#')
        || forgot_mailto
        || ACTIONS.iter().any(|action| action.eq_ignore_ascii_case(scheme))
        || PLACEHOLDERS.iter().any(|placeholder| href.contains(placeholder)))
}

fn resolve(href: &str, base: Option<&Url>, rules: &Rules) -> Result<Address, Refusal> {
    // A browser would look for `www.sba.gov` on this site, but that is not what the author meant.
    if href.starts_with("www.") || base.is_none() && href.starts_with("//") {
        return Ok(rules.normalize_typed(href)?);
    }
    match Url::options().base_url(base).parse(href) {
        Ok(url) => Ok(rules.normalize(url.as_str())?),
        Err(url::ParseError::RelativeUrlWithoutBase) => Err(Refusal::NoBase),
        Err(_) => Err(rules.normalize(href).err().unwrap_or(address::Refusal::Host).into()),
    }
}
