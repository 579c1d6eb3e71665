//! Algorithms, and how a secret's text becomes their key.

use aws_lc_rs::hmac;
use aws_lc_rs::signature::{
    ECDSA_P256_SHA256_ASN1, ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey,
};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};
use subtle::ConstantTimeEq;

use crate::words;

pub(super) const MIN_SECRET_BYTES: usize = 16;
/// Bounds the work that one forged request can cause.
const MAX_PUBLIC_KEY_CHECKS: usize = 8;
/// What precedes the point in the DER of a P-256 public key.
const P256_PREFIX: &str = "3059301306072a8648ce3d020106082a8648ce3d030107034200";

words! {
    #[derive(Default)]
    pub enum HashKind {
        Sha1 = 0 "sha1",
        #[default]
        Sha256 = 1 "sha256",
        Sha512 = 2 "sha512",
    }
}

words! {
    #[derive(Default)]
    pub enum Encoding {
        #[default]
        Hex = 0 "hex",
        Base64 = 1 "base64",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    Hmac(HashKind),
    Ed25519,
    EcdsaP256,
    /// Nothing is signed: the secret itself is sent.
    Token,
    /// The same, encoded.
    EncodedToken,
}

pub(crate) fn mac(key: &hmac::Key, parts: &[&[u8]]) -> hmac::Tag {
    let mut context = hmac::Context::with_key(key);
    for part in parts {
        context.update(part);
    }
    context.sign()
}

impl Algorithm {
    pub fn has_public_key(self) -> bool {
        matches!(self, Algorithm::Ed25519 | Algorithm::EcdsaP256)
    }

    /// Whether the secret itself travels in the request.
    pub fn is_token(self) -> bool {
        matches!(self, Algorithm::Token | Algorithm::EncodedToken)
    }

    pub fn name(self) -> String {
        match self {
            Algorithm::Hmac(hash) => format!("hmac-{hash}"),
            Algorithm::Ed25519 => "ed25519".to_owned(),
            Algorithm::EcdsaP256 => "ecdsa-p256".to_owned(),
            Algorithm::Token | Algorithm::EncodedToken => "token".to_owned(),
        }
    }

    /// `None` if `key` is a public one.
    pub(crate) fn sign(self, key: &[u8], parts: &[&[u8]]) -> Option<Vec<u8>> {
        let hash = match self {
            Algorithm::Hmac(HashKind::Sha1) => hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY,
            Algorithm::Hmac(HashKind::Sha256) => hmac::HMAC_SHA256,
            Algorithm::Hmac(HashKind::Sha512) => hmac::HMAC_SHA512,
            Algorithm::Token | Algorithm::EncodedToken => return Some(key.to_vec()),
            Algorithm::Ed25519 | Algorithm::EcdsaP256 => return None,
        };
        Some(mac(&hmac::Key::new(hash, key), parts).as_ref().to_vec())
    }

    pub(super) fn verifies_any(self, key: &[u8], parts: &[&[u8]], given: &[Vec<u8>]) -> bool {
        if given.is_empty() {
            return false;
        }
        if let Some(expected) = self.sign(key, parts) {
            return given.iter().any(|it| it.ct_eq(&expected).into());
        }
        let key = match self {
            Algorithm::Ed25519 => UnparsedPublicKey::new(&ED25519, key),
            _ => UnparsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, key),
        };
        let signed = parts.concat();
        let of_right_size = given.iter().filter(|it| it.len() >= 64);
        of_right_size
            .take(MAX_PUBLIC_KEY_CHECKS)
            .any(|signature| key.verify(&signed, signature).is_ok())
    }

    pub(crate) fn encode(self, encoding: Encoding, signature: &[u8]) -> String {
        match encoding {
            _ if self == Algorithm::Token => String::from_utf8_lossy(signature).into_owned(),
            Encoding::Hex => hex::encode(signature),
            Encoding::Base64 => STANDARD.encode(signature),
        }
    }

    pub(super) fn decode(self, encoding: Encoding, text: &str) -> Option<Vec<u8>> {
        match encoding {
            _ if self == Algorithm::Token => Some(text.into()),
            Encoding::Hex => hex::decode(text).ok(),
            Encoding::Base64 => from_base64(text),
        }
    }
}

pub(super) fn from_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD_PAD_INDIFFERENT.decode(text.trim()).ok()
}

/// Reads a seed, alone or followed by its public key.
pub(super) fn ed25519_pair(bytes: &[u8]) -> Option<Ed25519KeyPair> {
    match bytes.len() {
        32 => Ed25519KeyPair::from_seed_unchecked(bytes).ok(),
        64 => Ed25519KeyPair::from_seed_and_public_key(&bytes[..32], &bytes[32..]).ok(),
        _ => None,
    }
}

/// One way in which providers show a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyForm {
    Text,
    /// With or without `whsec_` before it.
    Base64,
    /// Text that is no Standard Webhooks key of another kind.
    LongText,
    /// `whpk_…`, or the `whsk_…` that it belongs to.
    StandardPublicKey,
    HexPublicKey,
    /// In base64, with or without the lines of PEM around it.
    P256PublicKey,
}

impl KeyForm {
    /// `None` if the secret is not of this form.
    pub(crate) fn read(self, secret: &str) -> Option<Vec<u8>> {
        let is_long = |key: &Vec<u8>| key.len() >= MIN_SECRET_BYTES;
        let is_ed25519 = |key: &Vec<u8>| key.len() == 32;
        match self {
            KeyForm::Text => Some(secret.into()).filter(|_| !["", "whsec_"].contains(&secret)),
            KeyForm::Base64 => {
                from_base64(secret.strip_prefix("whsec_").unwrap_or(secret)).filter(is_long)
            }
            KeyForm::LongText if secret.starts_with("whpk_") || secret.starts_with("whsk_") => None,
            KeyForm::LongText => Some(secret.into()).filter(is_long),
            KeyForm::StandardPublicKey => match secret.strip_prefix("whsk_") {
                Some(private) => {
                    let pair = ed25519_pair(&from_base64(private)?)?;
                    Some(pair.public_key().as_ref().to_vec())
                }
                None => from_base64(secret.strip_prefix("whpk_")?).filter(is_ed25519),
            },
            KeyForm::HexPublicKey => hex::decode(secret).ok().filter(is_ed25519),
            KeyForm::P256PublicKey => {
                let inside = secret.split("-----").nth(2).unwrap_or(secret);
                let der = from_base64(&String::from_iter(inside.split_whitespace()))?;
                let point = der.strip_prefix(&*hex::decode(P256_PREFIX).ok()?)?;
                Some(point.to_vec()).filter(|point| point.len() == 65)
            }
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            KeyForm::Text => "a secret that is not empty",
            KeyForm::Base64 | KeyForm::LongText => {
                "at least 16 bytes, as whsec_…, base64 or text, or else a whpk_… key"
            }
            KeyForm::StandardPublicKey => "a whpk_… key",
            KeyForm::HexPublicKey => "the public key, as 64 hexadecimal digits",
            KeyForm::P256PublicKey => "the public key, in base64 or PEM",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_key_may_be_followed_by_its_own_public_key_and_no_other() {
        let seed = [7; 32];
        let read = |tail: &[u8]| {
            let encoded = STANDARD_PAD_INDIFFERENT.encode([&seed, tail].concat());
            KeyForm::StandardPublicKey.read(&format!("whsk_{encoded}"))
        };
        let public = read(&[]).unwrap();
        assert_eq!(read(&public), Some(public));
        assert_eq!(read(&[1; 32]), None);
    }

    #[test]
    fn a_p256_key_is_a_whole_point() {
        for (length, is_read) in [(64, false), (65, true), (66, false)] {
            let der = [hex::decode(P256_PREFIX).unwrap(), vec![4; length]].concat();
            let key = KeyForm::P256PublicKey.read(&STANDARD_PAD_INDIFFERENT.encode(der));
            assert_eq!(key.is_some(), is_read);
        }
    }
}
