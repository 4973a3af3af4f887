//! The tables of jobs, requests and results.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use prost::Message;
use prost::bytes::Bytes;
use racewalk_proto::v1;
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, params};
use tonic::Status;

use super::ledger::no_such_job;
use super::{Admitted, Database, Ledger, NewJob, Record, Result, Selection, Unfinished, UserId};
use crate::Quotas;
use crate::token::{random_name, sha256};

/// What a job counts for besides its request or result, so that a quota bounds the number of rows too.
const ROW_BYTES: u64 = 512;
/// A result up to this size is stored even past the quota, since a job must be able to say why it failed.
const SMALL_RESULT_BYTES: u64 = 1024;
/// Expiry works in short turns, so that other calls get theirs.
const EXPIRY_BATCH: u32 = 200;

/// Where a kept request lies among the pieces of a finished job.
pub(super) const KEPT_REQUEST: i64 = -1;

pub(super) const RECORDS: &str = "SELECT jobs.*, users.name FROM jobs JOIN users ON users.id = jobs.user";

impl Database {
    /// Counts a restart for each unfinished job, and returns them, oldest first.
    pub fn recover(&self) -> Result<Vec<Unfinished>> {
        self.0.execute("UPDATE jobs SET restarts = restarts + 1 WHERE finished IS NULL", [])?;
        let unfinished = |row: &Row| {
            Ok(Unfinished {
                serial: row.get("serial")?,
                id: row.get("id")?,
                user: row.get("user")?,
                limits: decode(row.get("limits")?)?,
                restarts: row.get("restarts")?,
                cancelled: row.get("cancelled")?,
            })
        };
        let mut query = self.0.prepare("SELECT * FROM jobs WHERE finished IS NULL ORDER BY serial")?;
        Ok(query.query_map([], unfinished)?.collect::<Result<_, _>>()?)
    }

    /// Removes some of the jobs that finished before a time, and says how many.
    pub fn expire_some(&mut self, cutoff: SystemTime) -> Result<usize> {
        let sql = "DELETE FROM jobs WHERE serial IN (
                       SELECT serial FROM jobs WHERE finished < ? AND serial NOT IN (SELECT job FROM hand_ins) LIMIT ?
                   )";
        Ok(self.0.execute(sql, params![milliseconds(cutoff), EXPIRY_BATCH])?)
    }
}

impl Ledger for Database {
    fn add_job(&mut self, job: NewJob, quotas: Quotas) -> Result<Admitted> {
        let NewJob { user, request_id, main, limits, encoded, keeps_request, hand_in } = job;
        let bytes = ROW_BYTES + encoded.len() as u64;
        // Two assignments can have the same terms.
        let digest = match hand_in {
            Some((assignment, _)) => sha256(&[&encoded[..], &assignment.to_le_bytes()].concat()),
            None => sha256(&encoded),
        };
        let transaction = self.0.transaction()?;
        let earlier: Option<(String, [u8; 32])> = transaction
            .prepare_cached("SELECT id, digest FROM jobs WHERE user = ? AND request_id = ?")?
            .query_row(params![user, request_id], |row| row.try_into())
            .optional()?;
        match earlier {
            Some((id, earlier)) if earlier == digest => return Ok(Admitted::Before(id)),
            Some(_) => return Err(Status::already_exists("that request id belongs to another request").into()),
            None => check_quotas(&transaction, user, bytes, quotas)?,
        }
        let id = random_name();
        let serial = transaction
            .prepare_cached(
                "INSERT INTO jobs (id, user, request_id, digest, main, limits, submitted, keeps_request, bytes)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )?
            .insert(params![id, user, request_id, digest, main, limits.encode_to_vec(), now(), keeps_request, bytes])?;
        add_piece(&transaction, serial, 0, &encoded)?;
        if let Some((assignment, solution)) = hand_in {
            transaction.execute("INSERT INTO hand_ins VALUES (?, ?, ?)", params![serial, assignment, solution])?;
        }
        transaction.commit()?;
        Ok(Admitted::Now(Unfinished { serial, id, user, limits, restarts: 0, cancelled: false }))
    }

    fn chunk(&self, serial: i64, position: u32) -> Result<Bytes> {
        let mut query = self.0.prepare_cached("SELECT content FROM pieces WHERE job = ? AND position = ?")?;
        let content: Option<Vec<u8>> = query.query_row(params![serial, position], |row| row.get(0)).optional()?;
        Ok(content.ok_or_else(no_such_job)?.into())
    }

    fn mark_cancelled(&mut self, id: &str) -> Result<()> {
        self.0.prepare_cached("UPDATE jobs SET cancelled = TRUE WHERE id = ?")?.execute([id])?;
        Ok(())
    }

    fn finish_job(&mut self, serial: i64, last_event: &v1::Event, chunks: &[Bytes], quota: u64) -> Result<()> {
        let bytes: u64 = chunks.iter().map(|chunk| chunk.len() as u64).sum();
        let transaction = self.0.transaction()?;
        let (user, keeps_request) = transaction
            .prepare_cached(
                "UPDATE jobs SET finished = ?, bytes = iif(keeps_request, bytes, ?) + ?, chunks = ?, last_event = ?
                 WHERE serial = ? RETURNING user, keeps_request",
            )?
            .query_row(params![now(), ROW_BYTES, bytes, chunks.len(), last_event.encode_to_vec(), serial], |row| {
                row.try_into()
            })?;
        if bytes > SMALL_RESULT_BYTES {
            check_room(&transaction, user, 0, quota)?;
        }
        if keeps_request {
            transaction
                .prepare_cached("UPDATE pieces SET position = ? WHERE job = ?")?
                .execute([KEPT_REQUEST, serial])?;
        } else {
            transaction.prepare_cached("DELETE FROM pieces WHERE job = ?")?.execute([serial])?;
        }
        for (position, chunk) in chunks.iter().enumerate() {
            add_piece(&transaction, serial, position, chunk)?;
        }
        Ok(transaction.commit()?)
    }

    fn job(&self, user: UserId, id: &str) -> Result<Record> {
        let mut query = self.0.prepare_cached(&format!("{RECORDS} WHERE jobs.id = ? AND user = ?"))?;
        Ok(query.query_row(params![id, user], record).optional()?.ok_or_else(no_such_job)?)
    }

    fn jobs(&self, which: Selection, before: i64, most: u32, each: &mut dyn FnMut(Record)) -> Result<()> {
        let (condition, value) = match which {
            Selection::Of(user) => ("user = ?", Some(user)),
            Selection::Unfinished => ("finished IS ?", None),
            Selection::All => ("? IS NULL", None),
        };
        let sql = format!("{RECORDS} WHERE {condition} AND serial < ? ORDER BY serial DESC LIMIT ?");
        let mut query = self.0.prepare_cached(&sql)?;
        query.query_map(params![value, before, most], record)?.try_for_each(|job| job.map(&mut *each))?;
        Ok(())
    }

    fn delete_job(&mut self, serial: i64) -> Result<()> {
        if self.0.prepare_cached("SELECT job FROM hand_ins WHERE job = ?")?.exists([serial])? {
            return Err(Status::failed_precondition("a hand-in is kept for as long as its assignment").into());
        }
        self.0.execute("DELETE FROM jobs WHERE serial = ?", [serial])?;
        Ok(())
    }
}

fn check_quotas(connection: &Connection, user: UserId, bytes: u64, quotas: Quotas) -> Result<()> {
    let unfinished: u32 = connection
        .prepare_cached("SELECT count(*) FROM jobs WHERE finished IS NULL AND user = ?")?
        .query_row([user], |row| row.get(0))?;
    if unfinished >= quotas.unfinished_jobs {
        let message = format!("you have {unfinished} unfinished jobs, which is the most allowed; wait, or cancel some");
        return Err(Status::resource_exhausted(message).into());
    }
    check_room(connection, user, bytes, quotas.stored_bytes)
}

fn check_room(connection: &Connection, user: UserId, more: u64, quota: u64) -> Result<()> {
    let stored: u64 = connection
        .prepare_cached("SELECT stored_bytes FROM users WHERE id = ?")?
        .query_row([user], |row| row.get(0))?;
    if stored + more > quota {
        let message = format!("your jobs would take up more than the {quota} bytes allowed; delete some");
        return Err(Status::resource_exhausted(message).into());
    }
    Ok(())
}

fn add_piece(connection: &Connection, serial: i64, position: usize, content: &[u8]) -> Result<()> {
    connection.prepare_cached("INSERT INTO pieces VALUES (?, ?, ?)")?.execute(params![serial, position, content])?;
    Ok(())
}

pub(super) fn record(row: &Row) -> rusqlite::Result<Record> {
    Ok(Record {
        serial: row.get("serial")?,
        id: row.get("id")?,
        user_name: row.get("name")?,
        main: row.get("main")?,
        submitted: UNIX_EPOCH + Duration::from_millis(row.get("submitted")?),
        chunks: row.get("chunks")?,
        last_event: row.get::<_, Option<_>>("last_event")?.map(decode).transpose()?,
        shared: row.get_ref("link_hash")?.data_type() != Type::Null,
    })
}

pub(super) fn decode<M: Message + Default>(bytes: Vec<u8>) -> rusqlite::Result<M> {
    M::decode(Bytes::from(bytes))
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Blob, error.into()))
}

fn now() -> u64 {
    milliseconds(SystemTime::now())
}

pub(super) fn milliseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}
