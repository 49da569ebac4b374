//! This machine's addresses on its local networks.

use std::net::{IpAddr, Ipv4Addr};

use slopdeck_client::Address;

/// How the interfaces of containers, virtual machines and tunnels begin. A phone is seldom behind one.
const VIRTUAL: [&str; 11] = ["docker", "br-", "bridge", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "tail", "wg"];

/// The gateway's address on each network, the likeliest for a phone first.
pub fn addresses(port: u16) -> Vec<Address> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    let found = interfaces.filter_map(|interface| match interface.ip() {
        IpAddr::V4(ip) => Some((interface.name, ip)),
        IpAddr::V6(_) => None,
    });
    ranked(found.collect()).iter().filter_map(|ip| format!("http://{ip}:{port}").parse().ok()).collect()
}

fn ranked(mut interfaces: Vec<(String, Ipv4Addr)>) -> Vec<Ipv4Addr> {
    interfaces.retain(|(_, ip)| !ip.is_loopback() && !ip.is_link_local());
    interfaces.sort_by_key(|(name, ip)| {
        let is_virtual = VIRTUAL.iter().any(|start| name.to_lowercase().starts_with(start));
        (is_virtual, !ip.is_private(), ip.octets()[0] != 192)
    });
    interfaces.into_iter().map(|(_, ip)| ip).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_home_network_comes_before_containers_and_tunnels() {
        let interfaces = [
            ("lo", "127.0.0.1"),
            ("docker0", "172.17.0.1"),
            ("tailscale0", "100.64.0.7"),
            ("en5", "169.254.3.3"),
            ("eth0", "10.0.0.4"),
            ("wlan0", "192.168.1.20"),
        ];
        let ranked = super::ranked(interfaces.map(|(name, ip)| (name.to_owned(), ip.parse().unwrap())).to_vec());
        assert_eq!(format!("{ranked:?}"), "[192.168.1.20, 10.0.0.4, 172.17.0.1, 100.64.0.7]");
    }
}
