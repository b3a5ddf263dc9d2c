//! Where a request comes from.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use axum::http::{HeaderMap, HeaderValue, Uri, header};

pub(super) fn is_by_proxy(headers: &HeaderMap) -> bool {
    ["forwarded", "x-forwarded-for", "x-real-ip"].iter().any(|name| headers.contains_key(*name))
}

/// The address that limits are kept for. A proxy names its client last in `X-Forwarded-For`. It is
/// believed if it is on the hall's own machine, or if the hall is told that it is behind one.
pub(super) fn address(peer: IpAddr, headers: &HeaderMap, behind_proxy: bool) -> IpAddr {
    let forwarded = || {
        let last = headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
        let last = last.rsplit(',').next()?.trim();
        last.parse().or_else(|_| last.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
    };
    let client = if behind_proxy || peer.to_canonical().is_loopback() { forwarded() } else { None };
    match client.unwrap_or(peer).to_canonical() {
        address if address.is_loopback() => Ipv4Addr::LOCALHOST.into(),
        // One IPv6 subscriber has a whole /64.
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

/// Whether a request that came over loopback began on this machine. A page of any site can make a
/// browser send one, but the browser then names that site in `Host` or `Origin`.
pub(super) fn is_local(headers: &HeaderMap) -> bool {
    let mut sites = headers.get_all(header::HOST).iter().chain(headers.get_all(header::ORIGIN));
    !is_by_proxy(headers) && sites.all(names_loopback)
}

fn names_loopback(site: &HeaderValue) -> bool {
    let Ok(uri) = Uri::try_from(site.as_bytes()) else { return false };
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']', '.']).to_ascii_lowercase();
    host.rsplit('.').next() == Some("localhost")
        || host.parse().is_ok_and(|address: IpAddr| address.to_canonical().is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_proxy_on_this_machine_can_name_its_client() {
        let mut headers = HeaderMap::new();
        headers.insert("x-forwarded-for", HeaderValue::from_static("192.0.2.9, 192.0.2.1"));
        let from = |peer: &str, headers| address(peer.parse().unwrap(), headers, false).to_string();
        assert_eq!(from("::1", &headers), "192.0.2.1");
        assert_eq!(from("::ffff:192.0.2.7", &headers), "192.0.2.7");
        assert_eq!(from("2001:db8:0:1:2:3:4:5", &headers), "2001:db8:0:1::");
        assert_eq!(from("127.9.9.9", &HeaderMap::new()), "127.0.0.1");
        assert_eq!(address([10, 0, 0, 1].into(), &headers, true).to_string(), "192.0.2.1");
    }
}
