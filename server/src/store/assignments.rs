//! The tables of assignments and hand-ins.

use std::time::SystemTime;

use prost::Message;
use racewalk_proto::v1;
use rusqlite::{Connection, OptionalExtension, params};
use tonic::Status;

use super::jobs::{RECORDS, decode, milliseconds, record};
use super::{Database, Record, Result, UserId};

pub type AssignmentId = i64;

const HAND_INS: &str = "JOIN hand_ins ON job = serial WHERE assignment = ?";

/// A hand-in's job.
pub struct HandedIn {
    /// Which of its user's hand-ins to the assignment it is, from 1.
    pub number: u32,
    pub job: Record,
}

impl Database {
    pub fn assignments(&self) -> Result<Vec<v1::Assignment>> {
        let mut query = self.0.prepare_cached("SELECT terms FROM assignments ORDER BY name")?;
        Ok(query.query_map([], |row| decode(row.get(0)?))?.collect::<Result<_, _>>()?)
    }

    pub fn assignment(&self, name: &str) -> Result<(AssignmentId, v1::Assignment)> {
        let mut query = self.0.prepare_cached("SELECT id, terms FROM assignments WHERE name = ?")?;
        let found = query.query_row([name], |row| Ok((row.get(0)?, decode(row.get(1)?)?))).optional()?;
        Ok(found.ok_or_else(|| Status::not_found(format!("there is no assignment `{name:.120}`")))?)
    }

    pub fn set_assignment(&mut self, terms: &v1::Assignment) -> Result<()> {
        let transaction = self.0.transaction()?;
        refuse_if_handed_in(&transaction, &terms.name, "so its terms stay; choose another name")?;
        transaction.execute("DELETE FROM assignments WHERE name = ?", [&terms.name])?;
        transaction.execute(
            "INSERT INTO assignments (name, terms) VALUES (?, ?)",
            params![terms.name, terms.encode_to_vec()],
        )?;
        Ok(transaction.commit()?)
    }

    pub fn delete_assignment(&mut self, name: &str, discard_hand_ins: bool) -> Result<()> {
        let (id, _) = self.assignment(name)?;
        if !discard_hand_ins {
            refuse_if_handed_in(&self.0, name, "and you have not asked to discard their work")?;
        }
        self.0.execute("DELETE FROM assignments WHERE id = ?", [id])?;
        Ok(())
    }

    /// One user's, oldest first.
    pub fn hand_ins(&self, assignment: AssignmentId, user: UserId) -> Result<Vec<HandedIn>> {
        let mut query = self.0.prepare_cached(&format!("{RECORDS} {HAND_INS} AND user = ? ORDER BY serial"))?;
        let jobs = query.query_map([assignment, user], record)?;
        jobs.zip(1..).map(|(job, number)| Ok(HandedIn { number, job: job? })).collect()
    }

    /// Each student's name, and their last hand-in up to a time.
    pub fn latest_hand_ins(
        &self,
        assignment: AssignmentId,
        until: Option<SystemTime>,
    ) -> Result<Vec<(String, Option<HandedIn>)>> {
        // With one max(), SQLite takes the other columns from the row that has it.
        let mut query = self.0.prepare_cached(&format!(
            "SELECT users.name, latest.* FROM users LEFT JOIN (
                 SELECT jobs.*, max(serial), count(*) AS number FROM jobs {HAND_INS} AND submitted <= coalesce(?, submitted)
                 GROUP BY user
             ) AS latest ON latest.user = users.id WHERE NOT admin ORDER BY users.name"
        ))?;
        let rows = query.query_map(params![assignment, until.map(milliseconds)], |row| {
            let latest =
                row.get::<_, Option<u32>>("number")?.map(|number| record(row).map(|job| HandedIn { number, job }));
            Ok((row.get("name")?, latest.transpose()?))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// With an owner, a hand-in of anyone else is as good as absent.
    pub fn solution(&self, job_id: &str, owner: Option<UserId>) -> Result<v1::Solution> {
        let sql = "SELECT solution FROM hand_ins JOIN jobs ON job = serial WHERE id = ? AND user = coalesce(?, user)";
        let found =
            self.0.prepare_cached(sql)?.query_row(params![job_id, owner], |row| decode(row.get(0)?)).optional()?;
        Ok(found.ok_or_else(|| Status::not_found("there is no such hand-in"))?)
    }
}

fn refuse_if_handed_in(connection: &Connection, name: &str, consequence: &str) -> Result<()> {
    let sql = "SELECT job FROM hand_ins JOIN assignments ON assignments.id = assignment JOIN jobs ON job = serial
               JOIN users ON users.id = user WHERE assignments.name = ? AND NOT admin";
    if connection.prepare(sql)?.exists([name])? {
        return Err(Status::failed_precondition(format!("students have handed in to `{name}`, {consequence}")).into());
    }
    Ok(())
}
