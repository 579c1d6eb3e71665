//! Where requests may go: public HTTPS, and what the operator has allowed.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use url::{Host, Url};

use crate::{Invalid, check, invalid};

const fn v4(a: u8, b: u8, c: u8, prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, 0), prefix)
}

const fn v6(a: u16, b: u16, prefix: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(a, b, 0, 0, 0, 0, 0, 0), prefix)
}

/// IANA's special-purpose ranges, multicast, and the reserved top of the space.
const NOT_PUBLIC_V4: [Ipv4Net; 14] = [
    v4(0, 0, 0, 8),
    v4(10, 0, 0, 8),
    v4(100, 64, 0, 10),
    v4(127, 0, 0, 8),
    v4(169, 254, 0, 16),
    v4(172, 16, 0, 12),
    v4(192, 0, 0, 24),
    v4(192, 0, 2, 24),
    v4(192, 88, 99, 24),
    v4(192, 168, 0, 16),
    v4(198, 18, 0, 15),
    v4(198, 51, 100, 24),
    v4(203, 0, 113, 24),
    v4(224, 0, 0, 3),
];
const GLOBAL_UNICAST: Ipv6Net = v6(0x2000, 0, 3);
/// Inside global unicast: protocol assignments (Teredo among them), documentation and 6to4.
const NOT_PUBLIC_V6: [Ipv6Net; 4] = [
    v6(0x2001, 0, 23),
    v6(0x2001, 0xdb8, 32),
    v6(0x2002, 0, 16),
    v6(0x3fff, 0, 20),
];
/// An IPv6-only host reaches IPv4 through these, so the address inside decides.
const NAT64: Ipv6Net = v6(0x64, 0xff9b, 96);

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => !NOT_PUBLIC_V4.iter().any(|range| range.contains(&address)),
        IpAddr::V6(address) if NAT64.contains(&address) => {
            is_public(Ipv4Addr::from(address.to_bits() as u32).into())
        }
        IpAddr::V6(address) => {
            GLOBAL_UNICAST.contains(&address)
                && !NOT_PUBLIC_V6.iter().any(|range| range.contains(&address))
        }
    }
}

/// One `--allow-destination`: `CIDR` or `CIDR@tenant`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allowance {
    range: IpNet,
    tenant: Option<String>,
}

impl FromStr for Allowance {
    type Err = Invalid;
    fn from_str(text: &str) -> Result<Self, Invalid> {
        let (range, tenant) = match text.trim().split_once('@') {
            Some((range, tenant)) => (range, Some(tenant.to_owned())),
            None => (text.trim(), None),
        };
        check::optional(check::key, "tenant", &tenant)?;
        let range = range
            .parse()
            .ok()
            .or_else(|| range.parse::<IpAddr>().ok().map(IpNet::from))
            .ok_or_else(|| {
                invalid!("expected a range such as 10.0.0.0/8, 127.0.0.1/32 or 10.1.0.0/16@tenant")
            })?;
        Ok(Allowance { range, tenant })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Guard {
    pub allowances: Vec<Allowance>,
}

impl Guard {
    fn ranges<'a>(&'a self, tenant: &'a str) -> impl Iterator<Item = &'a IpNet> {
        let applies = move |allowance: &&Allowance| {
            allowance
                .tenant
                .as_deref()
                .is_none_or(|only| only == tenant)
        };
        self.allowances
            .iter()
            .filter(applies)
            .map(|allowance| &allowance.range)
    }

    /// Checks an address that a connection is about to use.
    pub fn check_address(&self, address: IpAddr, https: bool, tenant: &str) -> Result<(), Invalid> {
        let address = address.to_canonical();
        if self.ranges(tenant).any(|range| range.contains(&address)) {
            Ok(())
        } else if !is_public(address) {
            let range = IpNet::from(address);
            Err(invalid!(
                "{address} is not a public address; the server permits it with \
                 --allow-destination {range}"
            ))
        } else if !https {
            Err(invalid!(
                "plain http goes only to ranges given to --allow-destination; use https"
            ))
        } else {
            Ok(())
        }
    }

    /// Checks a URL when it is given. A name can only be checked when it is resolved.
    pub fn check_url(&self, text: &str, tenant: &str) -> Result<Url, Invalid> {
        check::length("url", text, 4096)?;
        let url = Url::parse(text).map_err(|error| {
            let problem = match error {
                url::ParseError::RelativeUrlWithoutBase => "it has no https://".to_owned(),
                other => other.to_string(),
            };
            invalid!("`url` must be a whole URL such as https://example.com/hook: {problem}")
        })?;
        let https = match url.scheme() {
            "https" => true,
            "http" => false,
            other => return Err(invalid!("`url` must start with https://, not {other}:")),
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err(invalid!(
                "`url` must not hold a user or password; put an Authorization header in `headers`"
            ));
        }
        if url.port() == Some(0) {
            return Err(invalid!("`url` must have a port from 1 to 65535"));
        }
        let checked = match url.host() {
            Some(Host::Ipv4(address)) => self.check_address(address.into(), https, tenant),
            Some(Host::Ipv6(address)) => self.check_address(address.into(), https, tenant),
            _ if https || self.ranges(tenant).next().is_some() => Ok(()),
            _ => Err(invalid!(
                "plain http goes only to ranges given to --allow-destination; use https"
            )),
        };
        checked.map_err(|refusal| invalid!("`url` is refused: {refusal}"))?;
        Ok(url)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guard(allowances: &[&str]) -> Guard {
        Guard {
            allowances: allowances
                .iter()
                .map(|text| text.parse().unwrap())
                .collect(),
        }
    }

    #[test]
    fn every_form_of_a_non_public_address_is_refused() {
        let hosts = "\
            0.0.0.0 0 10.1.2.3 100.64.0.1 127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 \
            127.0.0.1. １２７.0.0.1 169.254.169.254 172.31.255.255 192.0.0.8 192.0.2.1 \
            192.88.99.1 192.168.0.1 198.19.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 \
            255.255.255.255 [::] [::1] [::127.0.0.1] [::ffff:127.0.0.1] [::ffff:a9fe:a9fe] \
            [::ffff:0:10.0.0.1] [64:ff9b::10.0.0.1] [64:ff9b:1::1] [100::1] [2001::1] \
            [2001:db8::1] [2002:7f00:1::] [3fff::1] [5f00::1] [fc00::1] [fd00:ec2::254] \
            [fe80::1] [fec0::1] [ff02::1]";
        for host in hosts.split_whitespace() {
            let refusal = guard(&[])
                .check_url(&format!("https://{host}/"), "default")
                .unwrap_err();
            assert!(
                refusal.0.contains("not a public address"),
                "{host}: {refusal}"
            );
        }
    }

    #[test]
    fn public_addresses_need_https() {
        for host in [
            "1.1.1.1",
            "172.32.0.1",
            "100.128.0.1",
            "[2606:4700::1]",
            "[64:ff9b::1.1.1.1]",
            "example.com",
        ] {
            assert!(
                guard(&[])
                    .check_url(&format!("https://{host}/"), "default")
                    .is_ok(),
                "{host}"
            );
            assert!(
                guard(&[])
                    .check_url(&format!("http://{host}/"), "default")
                    .is_err(),
                "{host}"
            );
        }
        assert!(
            guard(&["10.0.0.0/8"])
                .check_address([1, 1, 1, 1].into(), false, "default")
                .is_err()
        );
    }

    #[test]
    fn an_allowance_may_be_for_one_tenant() {
        let guard = guard(&["10.1.0.0/16@acme", "::1"]);
        assert!(guard.check_url("http://10.1.2.3/", "acme").is_ok());
        assert!(guard.check_url("http://[::ffff:10.1.2.3]/", "acme").is_ok());
        assert!(guard.check_url("http://10.1.2.3/", "other").is_err());
        assert!(guard.check_url("http://10.2.2.3/", "acme").is_err());
        assert!(guard.check_url("http://[::1]:8080/", "other").is_ok());
    }
}
