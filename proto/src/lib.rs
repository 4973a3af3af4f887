//! The `racewalk.v1` gRPC API, and the few constants on which both of its ends must agree.

mod size;

pub use size::parse_size;

/// The code generated from the .proto files.
pub mod v1 {
    tonic::include_proto!("racewalk.v1");
}

/// The .proto files as an encoded `FileDescriptorSet`, for reflection.
pub const FILE_DESCRIPTOR_SET: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// The size of the largest request that any server takes.
pub const MAX_REQUEST_BYTES: usize = 64 << 20;

/// The size of the largest request that has `keep_request`. It must fit in a reply.
pub const MAX_KEPT_REQUEST_BYTES: usize = 3 << 20;

/// The metadata key that carries the token.
pub const TOKEN_KEY: &str = "authorization";

/// What stands before the token in the value of [`TOKEN_KEY`].
pub const TOKEN_PREFIX: &str = "Bearer ";

/// The metadata key with which a refusal says after how many milliseconds the call may be repeated.
pub const RETRY_AFTER_KEY: &str = "grpc-retry-pushback-ms";

/// Whether the host of a URL is this machine whatever a name server says, so that plain text is safe there.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}
