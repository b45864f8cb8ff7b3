//! Which addresses a host that a tenant chose may have.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use ipnet::{IpNet, Ipv4Net, Ipv6Net};

use crate::StartError;

const fn v4(first: u8, second: u8, third: u8, prefix_bits: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(first, second, third, 0), prefix_bits)
}

const fn v6(first: u16, second: u16, prefix_bits: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(first, second, 0, 0, 0, 0, 0, 0), prefix_bits)
}

/// From IANA's registries of special-purpose addresses.
const SPECIAL_V4: [(Ipv4Net, &str); 15] = [
    (v4(0, 0, 0, 8), "an unspecified"),
    (v4(10, 0, 0, 8), "a private"),
    (v4(100, 64, 0, 10), "a carrier's private"),
    (v4(127, 0, 0, 8), "a loopback"),
    (v4(169, 254, 0, 16), "a link-local"),
    (v4(172, 16, 0, 12), "a private"),
    (v4(192, 0, 0, 24), "a reserved"),
    (v4(192, 0, 2, 24), "a reserved"),
    (v4(192, 88, 99, 24), "a reserved"),
    (v4(192, 168, 0, 16), "a private"),
    (v4(198, 18, 0, 15), "a reserved"),
    (v4(198, 51, 100, 24), "a reserved"),
    (v4(203, 0, 113, 24), "a reserved"),
    (v4(224, 0, 0, 4), "a multicast"),
    (v4(240, 0, 0, 4), "a reserved"),
];
const SPECIAL_V6: [(Ipv6Net, &str); 8] = [
    (Ipv6Net::new_assert(Ipv6Addr::UNSPECIFIED, 128), "an unspecified"),
    (Ipv6Net::new_assert(Ipv6Addr::LOCALHOST, 128), "a loopback"),
    (v6(0xfc00, 0, 7), "a private"),
    (v6(0xfe80, 0, 10), "a link-local"),
    (v6(0xff00, 0, 8), "a multicast"),
    (v6(0x2001, 0, 23), "a reserved"),
    (v6(0x2001, 0xdb8, 32), "a reserved"),
    (v6(0x3fff, 0, 20), "a reserved"),
];
const GLOBAL_UNICAST: Ipv6Net = v6(0x2000, 0, 3);
const NAT64: Ipv6Net = v6(0x64, 0xff9b, 96);
const SIX_TO_FOUR: Ipv6Net = v6(0x2002, 0, 16);

/// Addresses that the operator lets tenants reach: a CIDR range, or one address.
#[derive(Debug, Clone, Copy)]
pub struct AllowedRange(IpNet);

impl FromStr for AllowedRange {
    type Err = StartError;

    fn from_str(text: &str) -> Result<Self, StartError> {
        let text = text.trim();
        let range = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        range.map(Self).map_err(|_| StartError(format!("expected a range such as 10.1.0.0/16, but found `{text}`")))
    }
}

/// What kind of address this is, with its article, if tenants may not reach it.
pub(super) fn objection(address: IpAddr, allowed: &[AllowedRange]) -> Option<&'static str> {
    let reached = destination(address);
    if allowed.iter().any(|AllowedRange(range)| range.contains(&address) || range.contains(&reached)) {
        return None;
    }
    match reached {
        IpAddr::V4(address) => SPECIAL_V4.iter().find(|(range, _)| range.contains(&address)).map(|(_, kind)| *kind),
        IpAddr::V6(address) => (SPECIAL_V6.iter().find(|(range, _)| range.contains(&address)).map(|(_, kind)| *kind))
            .or((!GLOBAL_UNICAST.contains(&address)).then_some("a reserved")),
    }
}

/// Where packets end up: some IPv6 addresses only carry an IPv4 one.
fn destination(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(outer) if NAT64.contains(&outer) => Ipv4Addr::from_bits(outer.to_bits() as u32).into(),
        IpAddr::V6(outer) if SIX_TO_FOUR.contains(&outer) => Ipv4Addr::from_bits((outer.to_bits() >> 80) as u32).into(),
        plain => plain,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(address: &str, allowed: &[&str]) -> bool {
        let allowed: Vec<_> = allowed.iter().map(|range| range.parse().unwrap()).collect();
        objection(address.parse().unwrap(), &allowed).is_none()
    }

    #[test]
    fn only_public_addresses_pass() {
        let special = "0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.9 169.254.1.1 \
            172.16.0.0 172.31.255.255 192.0.0.8 192.168.1.1 198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 fc00::1 \
            fdff::1 fe80::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 ::ffff:0:10.0.0.1 \
            64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2002:c0a8:101::5 2001::1 2001:db8::1";
        for address in special.split_whitespace() {
            assert!(!passes(address, &[]), "{address}");
        }
        let public = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 \
            2a00::1 2001:200::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2002:b00:1::";
        for address in public.split_whitespace() {
            assert!(passes(address, &[]), "{address}");
        }
    }

    #[test]
    fn an_allowed_range_opens_itself_and_nothing_else() {
        let allowed = ["10.1.0.0/16", " ::1 "];
        for address in ["10.1.255.1", "::ffff:10.1.0.1", "::1"] {
            assert!(passes(address, &allowed), "{address}");
        }
        for address in ["10.2.0.1", "127.0.0.1", "fe80::1"] {
            assert!(!passes(address, &allowed), "{address}");
        }
        assert!("10.0.0.0/33".parse::<AllowedRange>().is_err());
        assert!("intranet".parse::<AllowedRange>().is_err());
    }
}
