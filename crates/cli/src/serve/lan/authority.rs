//! This machine's own certificate authority, which a phone is told to trust once.
//!
//! The root signs one intermediate, and its key is then thrown away. The intermediate can vouch only for this machine's
//! `.local` name and for private addresses, so whoever steals its key cannot pose as a public site. Android ignores the
//! limits of a root, but obeys those of an intermediate.

use std::{net::Ipv4Addr, path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use base64::{Engine, engine::general_purpose::STANDARD};
use rcgen::{
    BasicConstraints, CertificateParams, CidrSubnet, DistinguishedName, DnType, ExtendedKeyUsagePurpose,
    GeneralSubtree, IsCa, Issuer, KeyPair, KeyUsagePurpose, NameConstraints, PKCS_ECDSA_P256_SHA256, SanType,
    SerialNumber,
};
use ring::digest::{SHA256, digest};
use rustls::{pki_types::PrivateKeyDer, sign::CertifiedKey};
use serde::{Deserialize, Serialize};
use slopdeck_client::{Folders, files::write_private, now, random, random_id};
use slopdeck_remote::cryptography;

use super::network;
use crate::{files, store};

const DAY: Duration = Duration::from_hours(24);
/// The root's key is gone, so it and its intermediate must last for as long as the machine does.
const AUTHORITY_DAYS: u32 = 25 * 365;
/// Apple refuses more than 825.
const LEAF_DAYS: u32 = 365;
/// Home networks, and the shared range that Tailscale uses. Each is a first address and the bits of its prefix.
const PRIVATE: [([u8; 4], u8); 4] =
    [([10, 0, 0, 0], 8), ([172, 16, 0, 0], 12), ([192, 168, 0, 0], 16), ([100, 64, 0, 0], 10)];

/// It is stored as it is. The certificates and the key are DER in base64.
#[derive(Clone, Serialize, Deserialize)]
pub struct Authority {
    /// Tells its certificates from those of an earlier authority on the same machine.
    id: String,
    /// The only name that it can vouch for.
    pub name: String,
    #[serde(with = "der")]
    pub root: Vec<u8>,
    #[serde(with = "der")]
    intermediate: Vec<u8>,
    /// The intermediate's.
    #[serde(with = "der")]
    key: Vec<u8>,
}

/// Whether an authority can vouch for this address.
pub fn is_private(address: Ipv4Addr) -> bool {
    PRIVATE.iter().any(|(start, bits)| (address.to_bits() ^ u32::from_be_bytes(*start)) >> (32 - bits) == 0)
}

impl Authority {
    /// This machine's, which is made the first time.
    pub fn of(folders: &Folders) -> Result<Self> {
        if let Some(stored) = Self::stored(folders)? {
            return Ok(stored);
        }
        let _only_one_maker = store::lock(folders)?;
        if let Some(stored) = Self::stored(folders)? {
            return Ok(stored);
        }
        let made = Self::make(network::local_name().unwrap_or_else(|| "slopdeck.local".into()))?;
        let path = file(folders);
        write_private(&path, &serde_json::to_vec_pretty(&made)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(made)
    }

    /// `None` if this machine has never served https.
    pub fn stored(folders: &Folders) -> Result<Option<Self>> {
        let path = file(folders);
        let Some(text) = files::read(&path)? else { return Ok(None) };
        // serde's own words could quote the key.
        serde_json::from_str(&text).ok().with_context(|| {
            format!("{} is damaged. Remove it, and have each phone trust this computer again", path.display())
        })
    }

    /// What the root is called on a phone.
    pub fn title(&self) -> String {
        format!("slopdeck on {} ({})", self.name.trim_end_matches(".local"), self.id)
    }

    /// The root's SHA-256 digest, as a phone's settings show it, in lines that fit a phone.
    pub fn fingerprint(&self) -> Vec<String> {
        let line = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ");
        digest(&SHA256, &self.root).as_ref().chunks(8).map(line).collect()
    }

    /// A new certificate for its name and these private addresses, with a new key.
    pub fn issue(&self, addresses: &[Ipv4Addr]) -> Result<CertifiedKey> {
        let mut leaf = params("slopdeck gateway", LEAF_DAYS);
        leaf.subject_alt_names = vec![SanType::DnsName(self.name.as_str().try_into()?)];
        leaf.subject_alt_names.extend(addresses.iter().map(|address| SanType::IpAddress((*address).into())));
        leaf.is_ca = IsCa::ExplicitNoCa;
        leaf.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        leaf.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let issuer = Issuer::new(self.intermediate_params(), KeyPair::try_from(self.key.as_slice())?);
        let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)?;
        let chain = vec![leaf.signed_by(&key, &issuer)?.into(), self.intermediate.clone().into()];
        Ok(CertifiedKey::from_der(chain, PrivateKeyDer::Pkcs8(key.serialize_der().into()), &cryptography())?)
    }

    fn make(name: String) -> Result<Self> {
        let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)?;
        let id = random_id()[..4].into();
        let mut made = Self { id, name, root: Vec::new(), intermediate: Vec::new(), key: key.serialize_der() };
        let root_key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)?;
        let mut root = params(&made.title(), AUTHORITY_DAYS);
        root.is_ca = IsCa::Ca(BasicConstraints::Constrained(1));
        root.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        made.root = root.self_signed(&root_key)?.der().to_vec();
        made.intermediate = made.intermediate_params().signed_by(&key, &Issuer::new(root, root_key))?.der().to_vec();
        Ok(made)
    }

    /// A certificate names its issuer by these, so the name must never change.
    fn intermediate_params(&self) -> CertificateParams {
        let mut intermediate = params(&format!("slopdeck home network ({})", self.id), AUTHORITY_DAYS);
        intermediate.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        intermediate.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        intermediate.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        // A kind of name that is left out here would have no limit.
        let range = |(start, bits)| GeneralSubtree::IpAddress(CidrSubnet::from_v4_prefix(start, bits));
        let mut permitted_subtrees = vec![GeneralSubtree::DnsName(self.name.clone())];
        permitted_subtrees.extend(PRIVATE.map(range));
        intermediate.name_constraints = Some(NameConstraints { permitted_subtrees, excluded_subtrees: Vec::new() });
        intermediate
    }
}

/// Its time begins two days ago, since a phone's clock may be behind.
fn params(name: &str, days: u32) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, name);
    params.serial_number = Some(SerialNumber::from_slice(&random::<16>()));
    params.not_before = rcgen::date_time_ymd(1970, 1, 1) + Duration::from_millis(now()) - 2 * DAY;
    params.not_after = params.not_before + days * DAY;
    params.use_authority_key_identifier_extension = true;
    params
}

pub fn file(folders: &Folders) -> PathBuf {
    folders.config.join("authority-v1.json")
}

mod der {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use super::{Engine, STANDARD};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
