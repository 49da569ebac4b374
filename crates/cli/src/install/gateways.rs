//! The gateways that an install can use without being told an address.

use anyhow::{Context, Result};
use slopdeck_client::{Address, Folders, Workspace};

use crate::serve::{self, local::Local};

/// The hosted gateway that this build offers, if whoever built it runs one.
const HOSTED: Option<&str> = option_env!("SLOPDECK_DEFAULT_GATEWAY");

pub struct Gateways {
    /// Where `slopdeck serve` last ran, or would run.
    pub local: Address,
    pub hosted: Option<Address>,
    pub in_use: Option<Address>,
    has_served: bool,
}

impl Gateways {
    pub fn known(folders: &Folders, saved: Option<&Workspace>) -> Result<Self> {
        let served = Local::current(folders)?;
        let hosted = HOSTED.filter(|address| !address.is_empty()).map(str::parse::<Address>).transpose();
        Ok(Self {
            local: format!("http://127.0.0.1:{}", served.as_ref().map_or(serve::PORT, |local| local.port)).parse()?,
            hosted: hosted.context("this build's SLOPDECK_DEFAULT_GATEWAY is wrong")?,
            in_use: saved.map(|workspace| workspace.gateway.clone()),
            has_served: served.is_some(),
        })
    }

    /// The one to use if nobody chooses.
    pub fn default(&self) -> Address {
        match (&self.in_use, &self.hosted) {
            (Some(in_use), _) => in_use.clone(),
            (None, Some(hosted)) if !self.has_served => hosted.clone(),
            (None, _) => self.local.clone(),
        }
    }
}
