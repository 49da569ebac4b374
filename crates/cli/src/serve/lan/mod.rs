//! A gateway that is open to the local network over https, and the addresses at which a phone finds it.

pub mod authority;
pub mod network;
pub mod tls;
pub mod trust;

use std::{fs, net::Ipv4Addr, path::PathBuf};

use anyhow::Result;
use slopdeck_client::{Address, Folders};

pub use self::authority::Authority;
use super::{local::Local, options::Reach};

/// In the state folder, the host by which a phone last reached the gateway after it had trusted it.
const REACHED: &str = "slopdeck-reached";

/// One gateway on the local network.
#[derive(Clone)]
pub struct Lan {
    pub authority: Authority,
    port: u16,
    state: PathBuf,
}

/// This machine's addresses that its authority can vouch for, the likeliest for a phone first.
pub fn private_addresses() -> Vec<Ipv4Addr> {
    network::addresses().into_iter().filter(|address| authority::is_private(*address)).collect()
}

/// Where devices on the network reach a gateway now, the likeliest for a phone first.
pub fn addresses(folders: &Folders, local: &Local) -> Result<Vec<Address>> {
    Ok(match Lan::of(folders, local)? {
        Some(lan) => lan.addresses(),
        None if local.reach() == Reach::Plain => {
            network::addresses().iter().filter_map(|ip| format!("http://{ip}:{}", local.port).parse().ok()).collect()
        }
        None => Vec::new(),
    })
}

impl Lan {
    /// `None` unless the gateway serves https.
    pub fn of(folders: &Folders, local: &Local) -> Result<Option<Self>> {
        if local.reach() != Reach::Secure {
            return Ok(None);
        }
        Ok(Some(Self { authority: Authority::of(folders)?, port: local.port, state: local.state.clone() }))
    }

    /// The name survives a change of address, so it comes first if a phone or else this machine has found it.
    pub fn addresses(&self) -> Vec<Address> {
        let name = &self.authority.name;
        let mut hosts: Vec<_> = private_addresses().iter().map(ToString::to_string).collect();
        let reached = self.reached();
        hosts.sort_by_key(|host| Some(host) != reached.as_ref());
        if reached.map_or_else(|| network::resolves(name), |reached| reached == *name) {
            hosts.insert(0, name.clone());
        }
        hosts.iter().filter_map(|host| self.at(host)).collect()
    }

    /// Where a phone learns to trust the gateway. It is plain http, and holds no secret.
    pub fn trust_page(&self) -> String {
        let host = private_addresses().first().map_or_else(|| self.authority.name.clone(), ToString::to_string);
        format!("http://{host}:{}/", self.port)
    }

    /// The gateway's own form of `address`, if its certificate is good for that now.
    pub fn own(&self, address: &Address) -> Option<Address> {
        let host = address.host();
        let is_own = host == self.authority.name || private_addresses().iter().any(|own| own.to_string() == host);
        self.at(host).filter(|own| is_own && own == address)
    }

    /// Notes that a phone can use this address.
    pub fn note_reached(&self, address: &Address) {
        if self.own(address).is_some() {
            _ = fs::write(self.state.join(REACHED), address.host());
        }
    }

    /// Whether a phone has done so.
    pub fn is_reached(&self) -> bool {
        self.state.join(REACHED).exists()
    }

    fn reached(&self) -> Option<String> {
        fs::read_to_string(self.state.join(REACHED)).ok()
    }

    fn at(&self, host: &str) -> Option<Address> {
        let address: Address = format!("https://{host}:{}", self.port).parse().ok()?;
        Some(address.trusting(&self.authority.root))
    }
}
