//! What is kept of a job's request, and the links to its result.

use racewalk_proto::v1;
use rusqlite::{OptionalExtension, params};
use tonic::Status;

use super::jobs::{KEPT_REQUEST, RECORDS, decode, record};
use super::{Database, Record, Result};
use crate::token::TokenHash;

/// What the store can say about what a job was asked.
pub enum Asked {
    Request(Box<v1::SubmitJobRequest>),
    HandIn(v1::Assignment, v1::Solution),
    Forgotten,
}

impl Database {
    pub fn asked(&self, job: &Record) -> Result<Asked> {
        let hand_in = (self.0)
            .prepare_cached("SELECT terms, solution FROM hand_ins JOIN assignments ON id = assignment WHERE job = ?")?
            .query_row([job.serial], |row| Ok(Asked::HandIn(decode(row.get(0)?)?, decode(row.get(1)?)?)))
            .optional()?;
        let request = (self.0)
            .prepare_cached(
                "SELECT content FROM pieces JOIN jobs ON serial = job
                 WHERE job = ? AND keeps_request AND position = iif(finished IS NULL, 0, ?)",
            )?
            .query_row([job.serial, KEPT_REQUEST], |row| Ok(Asked::Request(decode(row.get(0)?)?)))
            .optional()?;
        Ok(hand_in.or(request).unwrap_or(Asked::Forgotten))
    }

    /// Replaces a job's link, or takes it away.
    pub fn set_link(&self, job: &Record, secret: Option<TokenHash>) -> Result<()> {
        let hash = secret.map(|secret| secret.0);
        self.0.execute("UPDATE jobs SET link_hash = ? WHERE serial = ?", params![hash, job.serial])?;
        Ok(())
    }

    /// Revoking a user ends their links, but a call that was under way can still have made one.
    pub fn linked_job(&self, secret: TokenHash) -> Result<Record> {
        let mut query = self.0.prepare_cached(&format!("{RECORDS} WHERE link_hash = ? AND token_hash IS NOT NULL"))?;
        let job = query.query_row([secret.0], record).optional()?;
        Ok(job.ok_or_else(|| Status::not_found("this link has been revoked, or its job has been removed"))?)
    }
}
