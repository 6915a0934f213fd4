//! Whose request this is, when proxies may stand in between.

use std::net::{IpAddr, SocketAddr};
use std::sync::Once;

use axum::http::HeaderMap;
use ipnet::IpNet;

const FORWARDED_FOR: &str = "x-forwarded-for";

/// The visitor's address. It must go to the hub, which hashes it, and nowhere else.
pub(super) fn visitor(peer: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> IpAddr {
    static WARNING: Once = Once::new();
    let forwarded = [FORWARDED_FOR, "forwarded", "x-real-ip"];
    if !is_among(peer, proxies) && forwarded.into_iter().any(|name| headers.contains_key(name)) {
        WARNING.call_once(|| {
            tracing::warn!(
                "ignored a forwarded address, because its sender is not in `trusted_proxies` under \
                 [portal]; if the portal is behind a proxy, all visitors share one daily limit until \
                 it is listed there"
            );
        });
    }
    // Each proxy adds its own peer on the right. All that is left of the first stranger is that
    // stranger's word.
    let lines = headers.get_all(FORWARDED_FOR).iter();
    let mut hops = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b',')).rev();
    let mut nearest = peer;
    while is_among(nearest, proxies)
        && let Some(hop) = hops.next().and_then(parse)
    {
        nearest = hop;
    }
    nearest
}

fn is_among(address: IpAddr, networks: &[IpNet]) -> bool {
    networks.iter().any(|network| network.contains(&address.to_canonical()))
}

/// Some proxies add the port, or brackets.
fn parse(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let with_port = hop.parse().map(|address: SocketAddr| address.ip());
    with_port.or_else(|_| hop.trim_matches(['[', ']']).parse()).ok()
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderValue;

    use super::*;

    #[test]
    fn the_visitor_is_the_rightmost_hop_that_is_no_trusted_proxy() {
        for (peer, lines, expected) in [
            ("192.0.2.1", "198.51.100.7", "192.0.2.1"),
            ("10.0.0.1", "", "10.0.0.1"),
            ("10.0.0.1", "203.0.113.9, 198.51.100.7", "198.51.100.7"),
            ("10.0.0.1", "203.0.113.9\n198.51.100.7, 10.0.0.2", "198.51.100.7"),
            ("10.0.0.1", "é, 198.51.100.7:4711", "198.51.100.7"),
            ("10.0.0.1", "198.51.100.7, unknown", "10.0.0.1"),
            ("10.0.0.1", "10.0.0.3, 10.0.0.2", "10.0.0.3"),
            ("::ffff:10.0.0.1", "[2001:db8::1]", "2001:db8::1"),
        ] {
            let mut headers = HeaderMap::new();
            for line in lines.lines() {
                headers.append(FORWARDED_FOR, HeaderValue::from_bytes(line.as_bytes()).unwrap());
            }
            let found = visitor(peer.parse().unwrap(), &headers, &["10.0.0.0/8".parse().unwrap()]);
            assert_eq!(found.to_string(), expected, "from {lines:?}");
        }
    }
}
