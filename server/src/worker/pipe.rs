//! What a daemon and its worker say to each other.
//!
//! The daemon writes one [`Order`], and then a byte for each cancellation. The worker writes [`Note`]s. Each message
//! follows its length, in four bytes with the highest first. Both ends are the same program, so there is no version.

use prost::Message;
use prost::bytes::Bytes;
use racewalk_proto::v1;

/// A job for a worker.
#[derive(Message)]
pub struct Order {
    /// An encoded `SubmitJobRequest`.
    #[prost(bytes = "bytes", tag = "1")]
    pub request: Bytes,
    /// In place of those in the request.
    #[prost(message, required, tag = "2")]
    pub limits: v1::Limits,
    /// Whether the model is only to be read.
    #[prost(bool, tag = "3")]
    pub analyze: bool,
    /// Whether its index is then wanted too.
    #[prost(bool, tag = "5")]
    pub index: bool,
    /// Where it may keep a checkpoint.
    #[prost(message, optional, tag = "4")]
    pub shelter: Option<Shelter>,
}

/// A folder that is one job's alone.
#[derive(Message)]
pub struct Shelter {
    #[prost(string, tag = "1")]
    pub folder: String,
    /// How often a search is saved there.
    #[prost(uint64, tag = "2")]
    pub period_millis: u64,
}

/// News from a worker. It has one of `progress`, `chunk` and `outcome`, and the one with the outcome is the last.
#[derive(Message)]
pub struct Note {
    #[prost(message, optional, tag = "1")]
    pub progress: Option<v1::Progress>,
    #[prost(bytes = "bytes", optional, tag = "2")]
    pub chunk: Option<Bytes>,
    #[prost(message, optional, tag = "3")]
    pub outcome: Option<v1::Outcome>,
    #[prost(bool, tag = "4")]
    pub cramped: bool,
}

pub fn frame(message: &impl Message) -> Vec<u8> {
    let mut frame = Vec::from((message.encoded_len() as u32).to_be_bytes());
    message.encode(&mut frame).expect("a Vec grows as needed");
    frame
}
