//! Knows the links that are on every site and are never a tool.

use std::collections::HashSet;
use std::sync::LazyLock;

use address::Address;

use super::vocabulary::{Sense, Vocabulary};
use super::words::{path, words_of};

/// Social networks and sharing services. A link to one is a share button or a profile.
const SOCIAL: &str = "addthis.com addtoany.com bsky.app digg.com facebook.com fb.com flickr.com \
    instagram.com linkedin.com pinterest.com reddit.com sharethis.com snapchat.com t.me \
    threads.net tiktok.com tumblr.com twitter.com wa.me whatsapp.com x.com plus.google.com \
    youtube.com/@ youtube.com/c/ youtube.com/channel/ youtube.com/user/";

/// Calls and webinars. The link is over in a day, and often carries a passcode.
const MEETINGS: &str = "gotomeeting.com gotowebinar.com meet.google.com teams.live.com \
    teams.microsoft.com teams.microsoft.us webex.com zoom.us zoomgov.com";

/// Viewers, browsers, translators, app stores and mailing lists.
const HELPERS: &str = "get.adobe.com adobe.com/products/acrobat adobe.com/acrobat/pdf-reader \
    browsehappy.com enable-javascript.com translate.google.com govdelivery.com/accounts/ \
    eepurl.com list-manage.com apps.apple.com itunes.apple.com play.google.com";

/// Path segments, without their punctuation or extension, that lead to a login.
const LOGIN_SEGMENTS: &[&str] =
    &["login", "logon", "logout", "logoff", "signin", "signout", "wplogin"];

/// Path segments of share buttons, and of a content network's own pages.
const WIDGET_SEGMENTS: &[&str] =
    &["sharer", "sharearticle", "sendtofriend", "emailprotection", "printmail"];

/// How the text of a login link starts.
const LOGIN_LABELS: &[&str] =
    &["log in", "login", "log on", "log out", "logout", "sign in", "sign out", "forgot password"];

/// What may follow that start. Any other word makes it a name, as in "Sign-in sheet".
const LOGIN_SEQUELS: &[&str] =
    &["", "as", "for", "gov", "here", "now", "of", "or", "page", "register", "to", "using", "with"];

/// What a share button says that it shares.
const SHARE_SEQUELS: &[&str] = &["", "article", "link", "on", "page", "post", "story", "via"];

/// Extensions of recordings.
const MEDIA_TYPES: &[&str] = &[
    "aac", "avi", "flac", "flv", "m3u8", "m4a", "m4v", "mkv", "mov", "mp3", "mp4", "mpeg", "mpg",
    "oga", "ogg", "ogv", "wav", "webm", "wma", "wmv",
];

/// The whole text of a link in a site's header, footer or pager.
const FRAME_LABELS: &str = "about,about us,about this site,accessibility,accessibility statement,\
    accessibility policy,accessibility section 508,section 508,back,back to top,careers,contact,\
    contact us,cookie policy,copyright,disclaimer,link disclaimer,email,english,español,espanol,en español,\
    contact form,feedback form,report a problem,report a website issue,rss feeds,social media,\
    feedback,first,foia,freedom of information act,home,homepage,home page,information quality,\
    inspector general,last,next,next page,no fear act,no fear act data,open government,open gov,\
    plain language,plain writing,prev,previous,previous page,print,privacy,privacy policy,\
    privacy program,privacy security,privacy and security,privacy act,rss,search,share,site index,\
    site map,sitemap,site policies,subscribe,terms,terms of service,terms of use,web policy,\
    vulnerability disclosure policy,website policies,website policies and notices";

static FRAME: LazyLock<HashSet<&str>> = LazyLock::new(|| FRAME_LABELS.split(',').collect());

/// Each place's domain, the folder that it is confined to, and what it is.
static PLACES: LazyLock<Vec<(&str, &str, &str)>> = LazyLock::new(|| {
    let kinds = [
        (SOCIAL, "a share button or a social profile"),
        (MEETINGS, "an online meeting"),
        (HELPERS, HELPER),
    ];
    let places = kinds.into_iter().flat_map(|(places, what)| {
        places.split_whitespace().map(move |place| {
            let (domain, folder) = place.split_at(place.find('/').unwrap_or(place.len()));
            (domain, folder, what)
        })
    });
    places.collect()
});

pub(crate) const LOGIN: &str = "a login";

const HELPER: &str = "a viewer, translator, app store or mailing list";

/// Why an address is of no use wherever it stands, if it is not.
pub(crate) fn anywhere(address: &Address) -> Option<&'static str> {
    let path = path(address).to_ascii_lowercase();
    if path.rsplit_once('.').is_some_and(|(_, extension)| MEDIA_TYPES.contains(&extension)) {
        return Some("a video or audio file");
    }
    let is_on = |domain| {
        address.host().strip_suffix(domain).is_some_and(|sub| sub.is_empty() || sub.ends_with('.'))
    };
    let place =
        PLACES.iter().find(|(domain, folder, _)| is_on(*domain) && path.starts_with(folder));
    place.map(|&(.., what)| what).or((path == "/" && is_on("adobe.com")).then_some(HELPER))
}

/// Why a link is only part of a page's frame, if it is.
pub(crate) fn on_page(address: &Address, text: &str) -> Option<&'static str> {
    let label = words_of(text).join(" ");
    let word_after = |opening: &str| match label.strip_prefix(opening)? {
        "" => Some(""),
        rest => rest.strip_prefix(' ')?.split(' ').next(),
    };
    let reads =
        |opening, sequels: &[&str]| word_after(opening).is_some_and(|w| sequels.contains(&w));
    if LOGIN_LABELS.iter().any(|opening| reads(opening, LOGIN_SEQUELS))
        || has_segment(address, LOGIN_SEGMENTS)
    {
        Some(LOGIN)
    } else if matches!(word_after("share"), Some("on" | "via"))
        || reads("share this", SHARE_SEQUELS)
        || has_segment(address, WIDGET_SEGMENTS)
    {
        Some("a share button")
    } else {
        let is_frame = FRAME.contains(label.as_str()) && !names_a_tool(address, &label);
        (is_frame || is_pager(address, &label)).then_some("site furniture")
    }
}

/// Whether an address says what its label does not, as when "Search" leads to `/naics-lookup`.
fn names_a_tool(address: &Address, label: &str) -> bool {
    let vocabulary = Vocabulary::default();
    let name = path(address).rsplit('/').next().unwrap_or_default();
    // Behind "Feedback" a form is the site's own, and so is a search behind "Search".
    let is_own = words_of(name).iter().any(|word| word == "form" || word == label);
    (vocabulary.names_tool(name) && !is_own || vocabulary.read(name).has(Sense::Tools))
        && page_number(address).is_none()
}

/// Whether a link is an arrow to another page of a list, or has that page's number as its text.
fn is_pager(address: &Address, label: &str) -> bool {
    let shown = label.trim_start_matches("page ").parse::<u32>();
    // Some sites count their pages from 0, and show them from 1.
    let agrees = |page: u32| label.is_empty() || shown.is_ok_and(|shown| shown.abs_diff(page) <= 1);
    page_number(address).is_some_and(agrees)
}

fn page_number(address: &Address) -> Option<u32> {
    let (_, query) = address.canonical().split_once('?')?;
    let mut params = query.split('&').filter_map(|param| param.split_once('='));
    params.find(|(name, _)| name.to_ascii_lowercase().ends_with("page"))?.1.parse().ok()
}

/// Whether following a link would do something, such as log out, and not show a page.
pub(crate) fn is_action(address: &Address) -> bool {
    has_segment(address, LOGIN_SEGMENTS) || has_segment(address, WIDGET_SEGMENTS)
}

fn has_segment(address: &Address, names: &[&str]) -> bool {
    path(address).split('/').any(|segment| {
        let stem = segment.bytes().take_while(|&byte| byte != b'.');
        let stem = stem.filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
        names.iter().any(|name| name.bytes().eq(stem.clone()))
    })
}
