//! The secret that a daemon's clients must show.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use racewalk_proto::{TOKEN_KEY, TOKEN_PREFIX};
use subtle::ConstantTimeEq;
use tonic::service::Interceptor;
use tonic::{Request, Status};

/// A token. As an interceptor it refuses each call that lacks it, before the call's body is read.
#[derive(Clone)]
pub struct Token(Arc<str>);

impl Token {
    /// Reads the token in a file. If there is no such file, writes a new token there, for its owner's eyes only.
    pub fn load_or_create(path: &Path) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let fresh = random_name()? + "\n";
        match options.write(true).create_new(true).open(path) {
            Ok(mut file) => file.write_all(fresh.as_bytes())?,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
        match fs::read_to_string(path)?.trim() {
            "" => Err(io::Error::other("the file is empty; delete it to get a new token")),
            token => Ok(Self(token.into())),
        }
    }
}

impl Interceptor for Token {
    fn call(&mut self, request: Request<()>) -> Result<Request<()>, Status> {
        let shown = request.metadata().get(TOKEN_KEY).ok_or_else(|| Status::unauthenticated("a token is required"))?;
        match shown.as_bytes().strip_prefix(TOKEN_PREFIX.as_bytes()) {
            Some(token) if token.ct_eq(self.0.as_bytes()).into() => Ok(request),
            _ => Err(Status::unauthenticated("the token is not valid")),
        }
    }
}

/// 128 bits from the system's generator, in hexadecimal.
pub(crate) fn random_name() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
