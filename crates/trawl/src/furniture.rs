//! Knows the links that are on every site and are never a tool.

use address::Address;

use crate::filter::words_of;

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
    apps.apple.com itunes.apple.com play.google.com";

/// Path segments, without their punctuation or extension, that lead to a login.
const LOGIN_SEGMENTS: &str = "login logon logout logoff signin signout wplogin";

/// Path segments of share buttons, and of a content network's own pages.
const WIDGET_SEGMENTS: &str = "sharer sharearticle sendtofriend emailprotection printmail";

/// How the text of a login link starts.
const LOGIN_LABELS: &[&str] =
    &["log in", "login", "log on", "log out", "logout", "sign in", "sign out", "forgot password"];

/// The whole text of a link in a site's header, footer or pager.
const FIXTURE_LABELS: &str = "about,about us,about this site,accessibility,accessibility statement,\
    accessibility policy,accessibility section 508,section 508,back,back to top,careers,contact,\
    contact us,cookie policy,copyright,disclaimer,link disclaimer,email,english,español,espanol,en español,\
    contact form,feedback form,report a problem,report a website issue,rss feeds,social media,\
    feedback,first,foia,freedom of information act,home,homepage,home page,information quality,\
    inspector general,last,next,next page,no fear act,no fear act data,open government,open gov,\
    plain language,plain writing,prev,previous,previous page,print,privacy,privacy policy,\
    privacy program,privacy security,privacy and security,privacy act,rss,search,share,site index,\
    site map,sitemap,site policies,subscribe,terms,terms of service,terms of use,web policy,\
    vulnerability disclosure policy,website policies,website policies and notices";

/// Why an address is of no use wherever it stands, if it is not.
pub(crate) fn anywhere(address: &Address) -> Option<&'static str> {
    let path = path(address).to_ascii_lowercase();
    let at = |places: &str| {
        places.split_whitespace().any(|place| {
            let (domain, folder) = place.split_at(place.find('/').unwrap_or(place.len()));
            let below = address.host().strip_suffix(domain);
            below.is_some_and(|sub| sub.is_empty() || sub.ends_with('.'))
                && path.starts_with(folder)
        })
    };
    if at(SOCIAL) {
        Some("a share button or a social profile")
    } else if at(MEETINGS) {
        Some("an online meeting")
    } else {
        let viewer = path == "/" && at("adobe.com");
        (viewer || at(HELPERS)).then_some("a viewer, translator, app store or mailing list")
    }
}

/// Why a link is only part of a page's frame, if it is.
pub(crate) fn on_page(address: &Address, text: &str) -> Option<&'static str> {
    let label = words_of(text).join(" ");
    let starts = |opening: &&str| {
        label.strip_prefix(opening).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    let has_segment = |names: &str| {
        path(address).split('/').any(|segment| {
            let stem = words_of(segment.split('.').next().unwrap_or(segment)).concat();
            names.split(' ').any(|name| name == stem)
        })
    };
    let is_pager = label.trim_start_matches("page ").bytes().all(|byte| byte.is_ascii_digit())
        && address.canonical().to_ascii_lowercase().contains("page=");
    if LOGIN_LABELS.iter().any(starts) || has_segment(LOGIN_SEGMENTS) {
        Some("a login")
    } else if ["share on", "share this", "share via"].iter().any(starts)
        || has_segment(WIDGET_SEGMENTS)
    {
        Some("a share button")
    } else {
        let is_fixture = FIXTURE_LABELS.split(',').any(|fixture| fixture == label);
        (is_fixture || is_pager).then_some("site furniture")
    }
}

/// The canonical path, without the query.
pub(crate) fn path(address: &Address) -> &str {
    let rest = address.canonical().split_once("://").map_or("", |(_, rest)| rest);
    let rest = rest.split_once('?').map_or(rest, |(path, _)| path);
    rest.find('/').map_or("/", |slash| &rest[slash..])
}
