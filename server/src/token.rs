//! The secrets that a daemon's clients must show.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use racewalk_proto::v1;
use ring::digest::{SHA256, digest};
use tempfile::NamedTempFile;

/// A token that somebody typed into `admin.token` must be long enough not to be guessed.
const MIN_TOKEN_BYTES: usize = 32;

/// All that the server keeps of a token. Tokens are random, so a fast hash without salt is enough, and the time that a
/// look-up by hash takes tells nothing about the token.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TokenHash(pub [u8; 32]);

impl TokenHash {
    pub fn of(token: &str) -> Self {
        Self(sha256(token.as_bytes()))
    }
}

pub fn sha256(bytes: &[u8]) -> [u8; 32] {
    digest(&SHA256, bytes).as_ref().try_into().expect("SHA-256 gives 32 bytes")
}

pub fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// What the server keeps of a user's token and invitation.
///
/// A link stays in a browser's history, so it holds no token but an invitation, which gives the token once. The token is
/// a hash of the invitation and a salt. The server has only the salt, and forgets it when the invitation is accepted.
pub struct Keys {
    pub token: TokenHash,
    pub invitation: TokenHash,
    pub salt: String,
}

/// A new token: what its user gets, and what the server keeps.
pub fn issue(name: String) -> (v1::Credentials, Keys) {
    let (invitation, salt) = (new_secret(), new_secret());
    let token = invited_token(&invitation, &salt);
    let keys = Keys { token: TokenHash::of(&token), invitation: TokenHash::of(&invitation), salt };
    (v1::Credentials { name, token, invitation }, keys)
}

/// It has 128 bits. The prefix keeps a spreadsheet from taking them for a number.
pub fn invited_token(invitation: &str, salt: &str) -> String {
    format!("rw_{}", hexadecimal(&sha256([invitation, salt].concat().as_bytes())[..16]))
}

/// A token to which no invitation leads.
pub fn new_token() -> String {
    invited_token("", &new_secret())
}

/// 128 random bits.
pub fn new_secret() -> String {
    random_name() + &random_name()
}

/// 64 bits from the system's generator, in hexadecimal.
pub fn random_name() -> String {
    format!("{:016x}", getrandom::u64().expect("the system has a random generator"))
}

/// Reads the token in a file. If there is no such file, writes a new token there, for its owner's eyes only.
pub fn load_or_create(path: &Path) -> io::Result<String> {
    match fs::read_to_string(path) {
        Ok(text) if text.trim().len() >= MIN_TOKEN_BYTES => Ok(text.trim().to_owned()),
        Ok(_) => Err(io::Error::other(format!(
            "its token has fewer than {MIN_TOKEN_BYTES} characters; delete the file to get a new one"
        ))),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let (token, mut file) = (new_token(), NamedTempFile::new_in(path.parent().unwrap_or(path))?);
            writeln!(file, "{token}")?;
            file.as_file().sync_all()?;
            file.persist(path)?;
            Ok(token)
        }
        Err(error) => Err(error),
    }
}
