//! The server's secret, and all that is derived from it.

use std::fmt;

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

const MIN_BYTES: usize = 16;

/// What a hall, its relays and a game's backend share. It never shows in `Debug` output.
#[derive(Clone)]
pub struct Secret(Hmac<Sha256>, [u8; 32], String);

/// A secret that cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a secret is at least {MIN_BYTES} printable ASCII characters with no space among them")]
#[non_exhaustive]
pub struct BadSecret;

impl Secret {
    /// Takes a secret as a backend will send it. White space around it and a byte order mark, as
    /// an editor leaves in a file, are not part of it.
    ///
    /// # Errors
    /// It is shorter than 16 characters, or has one that an HTTP header cannot carry.
    pub fn new(text: &str) -> Result<Self, BadSecret> {
        Self::decode(text.as_bytes())
    }

    /// Takes a secret from the bytes of a file, in UTF-8 or in UTF-16 with a byte order mark.
    ///
    /// # Errors
    /// As [`Secret::new`].
    pub fn decode(bytes: &[u8]) -> Result<Self, BadSecret> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let text = text.trim().as_bytes();
        let usable = text.len() >= MIN_BYTES && text.iter().all(u8::is_ascii_graphic);
        usable.then(|| Self::from_bytes(text)).ok_or(BadSecret)
    }

    /// A secret that nobody knows, for a server with no backend.
    pub fn random() -> Self {
        Self::from_bytes(
            BASE64_STANDARD.encode(renetcode::generate_random_bytes::<32>()).as_bytes(),
        )
    }

    fn from_bytes(bytes: &[u8]) -> Self {
        let mac = Hmac::new_from_slice(bytes).expect("HMAC takes a key of any length");
        let mut secret = Self(mac, [0; 32], String::from_utf8_lossy(bytes).into_owned());
        secret.1 = secret.sign("secret", bytes);
        secret
    }

    /// Compares in constant time.
    pub(crate) fn is(&self, guess: &str) -> bool {
        self.verify("secret", guess.as_bytes(), &self.1)
    }

    pub(crate) fn relay_key(&self) -> [u8; 32] {
        self.sign("relay key", &[])
    }

    /// The purpose keeps a signature made for one use from serving another.
    pub(crate) fn sign(&self, purpose: &str, message: &[u8]) -> [u8; 32] {
        self.mac(purpose, message).finalize().into_bytes().into()
    }

    pub(crate) fn verify(&self, purpose: &str, message: &[u8], signature: &[u8]) -> bool {
        self.mac(purpose, message).verify_slice(signature).is_ok()
    }

    /// Checks the first bytes of a signature.
    pub(crate) fn verify_prefix(&self, purpose: &str, message: &[u8], prefix: &[u8]) -> bool {
        self.mac(purpose, message).verify_truncated_left(prefix).is_ok()
    }

    /// A name for something that must not be told, such as a party's code.
    pub(crate) fn pseudonym(&self, purpose: &str, message: &[u8]) -> String {
        let signature = self.sign(purpose, message);
        format!("{:032x}", u128::from_le_bytes(std::array::from_fn(|index| signature[index])))
    }

    /// A plain HMAC-SHA256, which a backend can check with any library. The text must hold no NUL,
    /// which keeps it apart from all that is signed for a purpose.
    pub(crate) fn sign_text(&self, text: &str) -> [u8; 32] {
        self.0.clone().chain_update(text).finalize().into_bytes().into()
    }

    /// The secret itself, for a referee to show to a hall.
    pub(crate) fn text(&self) -> &str {
        &self.2
    }

    fn mac(&self, purpose: &str, message: &[u8]) -> Hmac<Sha256> {
        self.0.clone().chain_update(purpose).chain_update([0]).chain_update(message)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}
