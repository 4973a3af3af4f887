//! The jobs of one user who runs the service in their own process.
//!
//! SQLite would do, but setting it up takes 2 ms, which is half as much again as checking a classroom model. There is
//! no restart here, no quota, and no broken connection after which a call would be repeated.

use std::collections::BTreeMap;
use std::time::SystemTime;

use prost::bytes::Bytes;
use racewalk_proto::v1;

use super::ledger::no_such_job;
use super::{Admitted, Ledger, NewJob, Record, Result, Selection, Unfinished, UserId};
use crate::Quotas;

#[derive(Default)]
pub struct Scratch {
    last_serial: i64,
    jobs: BTreeMap<i64, (Record, Vec<Bytes>)>,
}

impl Scratch {
    fn newest_first(&self) -> impl Iterator<Item = &Record> {
        self.jobs.values().rev().map(|(job, _)| job)
    }
}

impl Ledger for Scratch {
    fn add_job(&mut self, NewJob { user, main, limits, encoded, .. }: NewJob, _: Quotas) -> Result<Admitted> {
        self.last_serial += 1;
        let (serial, id, submitted) = (self.last_serial, self.last_serial.to_string(), SystemTime::now());
        let job = Record {
            serial,
            id: id.clone(),
            user_name: String::new(),
            main,
            submitted,
            chunks: 0,
            last_event: None,
            shared: false,
        };
        self.jobs.insert(serial, (job, vec![encoded.into()]));
        Ok(Admitted::Now(Unfinished { serial, id, user, limits, restarts: 0, cancelled: false }))
    }

    fn chunk(&self, serial: i64, position: u32) -> Result<Bytes> {
        Ok(self
            .jobs
            .get(&serial)
            .and_then(|(_, pieces)| pieces.get(position as usize))
            .ok_or_else(no_such_job)?
            .clone())
    }

    fn mark_cancelled(&mut self, _: &str) -> Result<()> {
        Ok(())
    }

    fn finish_job(&mut self, serial: i64, last_event: &v1::Event, chunks: &[Bytes], _: u64) -> Result<()> {
        let (job, pieces) = self.jobs.get_mut(&serial).ok_or_else(no_such_job)?;
        (job.last_event, job.chunks, *pieces) = (Some(last_event.clone()), chunks.len() as u32, chunks.to_vec());
        Ok(())
    }

    fn job(&self, _: UserId, id: &str) -> Result<Record> {
        Ok(self.newest_first().find(|job| job.id == id).ok_or_else(no_such_job)?.clone())
    }

    fn jobs(&self, which: Selection, before: i64, most: u32, each: &mut dyn FnMut(Record)) -> Result<()> {
        let chosen = |job: &&Record| {
            job.serial < before && (!matches!(which, Selection::Unfinished) || job.last_event.is_none())
        };
        self.newest_first().filter(chosen).take(most as usize).cloned().for_each(each);
        Ok(())
    }

    fn delete_job(&mut self, serial: i64) -> Result<()> {
        self.jobs.remove(&serial);
        Ok(())
    }
}
