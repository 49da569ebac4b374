//! This machine's addresses and its name on its local networks.

use std::{
    net::{IpAddr, Ipv4Addr, ToSocketAddrs},
    time::Duration,
};

use slopdeck_client::within;

/// A system with no multicast DNS takes seconds to say that it does not know a name.
const LOOKUP: Duration = Duration::from_millis(700);

/// How the interfaces of containers, virtual machines and tunnels begin. A phone is seldom behind one.
const VIRTUAL_NAMES: [&str; 11] =
    ["docker", "br-", "bridge", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "tail", "wg"];
/// Windows may call such an adapter "Ethernet 2", but its driver's description has one of these words.
const VIRTUAL_DRIVERS: [&str; 5] = ["virtual", "vpn", "tunnel", "tap-", "wintun"];

/// One address of a network adapter. Only Windows gives a description and tells of the router.
struct Interface {
    name: String,
    description: String,
    ip: IpAddr,
    /// Whether its network is known to have no router, like those between this machine and WSL or a virtual machine.
    is_dead_end: bool,
}

impl Interface {
    fn is_virtual(&self) -> bool {
        VIRTUAL_NAMES.iter().any(|start| self.name.to_lowercase().starts_with(start))
            || VIRTUAL_DRIVERS.iter().any(|word| self.description.to_lowercase().contains(word))
    }
}

/// Its address on each network, the likeliest for a phone first.
pub fn addresses() -> Vec<Ipv4Addr> {
    ranked(interfaces())
}

/// The name that it answers to by multicast DNS, if it does answer.
pub fn local_name() -> Option<String> {
    let name = host_name()?.split('.').next()?.trim().to_ascii_lowercase();
    let is_label = name.chars().all(|character| character.is_ascii_alphanumeric() || character == '-');
    if is_label && !name.is_empty() { Some(format!("{name}.local")) } else { None }
}

/// Whether this machine finds one of its own network addresses under `name`.
pub fn resolves(name: &str) -> bool {
    let name = name.to_owned();
    let Some(Ok(mut found)) = within(LOOKUP, move || (name, 0).to_socket_addrs()) else { return false };
    let own = addresses();
    found.any(|found| matches!(found.ip(), IpAddr::V4(ip) if own.contains(&ip)))
}

#[cfg(target_os = "macos")]
fn host_name() -> Option<String> {
    let told = std::process::Command::new("/usr/sbin/scutil").args(["--get", "LocalHostName"]).output().ok()?;
    String::from_utf8(told.stdout).ok()
}

#[cfg(all(unix, not(target_os = "macos")))]
fn host_name() -> Option<String> {
    rustix::system::uname().nodename().to_str().ok().map(Into::into)
}

#[cfg(windows)]
fn host_name() -> Option<String> {
    std::env::var("COMPUTERNAME").ok()
}

#[cfg(unix)]
fn interfaces() -> Vec<Interface> {
    let found = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    found
        .map(|its| Interface { ip: its.ip(), name: its.name, description: String::new(), is_dead_end: false })
        .collect()
}

#[cfg(windows)]
fn interfaces() -> Vec<Interface> {
    let adapters = ipconfig::get_adapters().unwrap_or_default();
    // An adapter that is unplugged keeps its address.
    let connected = adapters.iter().filter(|adapter| adapter.oper_status() == ipconfig::OperStatus::IfOperStatusUp);
    let each_address = connected.flat_map(|adapter| adapter.ip_addresses().iter().map(move |ip| (adapter, *ip)));
    let describe = |(adapter, ip): (&ipconfig::Adapter, _)| Interface {
        name: adapter.friendly_name().into(),
        description: adapter.description().into(),
        ip,
        is_dead_end: adapter.gateways().iter().all(IpAddr::is_unspecified),
    };
    each_address.map(describe).collect()
}

fn ranked(interfaces: Vec<Interface>) -> Vec<Ipv4Addr> {
    let rank = |interface: Interface| match interface.ip {
        IpAddr::V4(ip) if !ip.is_loopback() && !ip.is_link_local() => {
            Some(((interface.is_dead_end, interface.is_virtual(), !ip.is_private(), ip.octets()[0] != 192), ip))
        }
        _ => None,
    };
    let mut ranks: Vec<_> = interfaces.into_iter().filter_map(rank).collect();
    ranks.sort_by_key(|(rank, _)| *rank);
    ranks.into_iter().map(|(_, ip)| ip).collect()
}

#[cfg(test)]
mod tests {
    use super::{Interface, ranked};

    fn interface((name, description, ip, is_dead_end): (&str, &str, &str, bool)) -> Interface {
        Interface { name: name.into(), description: description.into(), ip: ip.parse().unwrap(), is_dead_end }
    }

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
        let ranked = ranked(interfaces.map(|(name, ip)| interface((name, "", ip, false))).into());
        assert_eq!(format!("{ranked:?}"), "[192.168.1.20, 10.0.0.4, 172.17.0.1, 100.64.0.7]");
    }

    #[test]
    fn on_windows_it_comes_before_wsl_virtual_machines_and_vpns_whatever_they_are_called() {
        let others = [
            ("vEthernet (WSL)", "Hyper-V Virtual Ethernet Adapter", "192.168.80.1", true),
            ("Ethernet 2", "VirtualBox Host-Only Ethernet Adapter", "192.168.56.1", true),
            ("Ethernet 3", "Cisco AnyConnect Virtual Miniport Adapter for Windows x64", "172.20.1.9", false),
            ("Local Area Connection", "TAP-Windows Adapter V9", "10.8.0.6", false),
            ("Office", "WireGuard Tunnel", "192.168.2.2", true),
        ];
        let wifi = ("Wi-Fi", "Intel(R) Wi-Fi 6 AX201 160MHz", "10.0.0.4", false);
        // With an external switch, Hyper-V moves the machine's real address to an adapter of its own.
        let switch = ("vEthernet (External)", "Hyper-V Virtual Ethernet Adapter #2", "192.168.1.20", false);
        for home in [wifi, switch] {
            let ranked = ranked(others.into_iter().chain([home]).map(interface).collect());
            assert_eq!(ranked[0].to_string(), home.2);
        }
    }
}
