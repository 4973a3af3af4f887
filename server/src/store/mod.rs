//! Users, jobs, results and assignments in SQLite. Each change is one transaction, which is on the disk when it returns.

mod assignments;
mod jobs;
mod ledger;
mod records;
mod scratch;
mod users;

use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

use rusqlite::{Connection, ErrorCode};
use tokio::sync::Mutex;
use tonic::Status;

pub use self::assignments::HandedIn;
pub use self::ledger::{Admitted, Ledger, NewJob, Record, Selection, Unfinished};
pub use self::records::Asked;
use self::scratch::Scratch;
pub use self::users::{User, UserId};
use crate::{Fault, lock};

/// Script N takes the schema from version N to N + 1. The version is SQLite's `user_version`.
const MIGRATIONS: &[&str] = &[include_str!("schema_1.sql")];

/// Where a service keeps its jobs.
#[derive(Clone)]
pub enum Store {
    Database(Shared),
    Scratch(Arc<std::sync::Mutex<Scratch>>),
}

/// The database, for any number of tasks, which take turns.
#[derive(Clone)]
pub struct Shared(Arc<Mutex<Database>>);

pub struct Database(Connection);

#[derive(Debug)]
pub enum Error {
    /// What was asked is not allowed or makes no sense.
    Refused(Status),
    Sql(rusqlite::Error),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Store {
    /// Works on the jobs while nothing else does. Once `work` has begun it ends, even if this is dropped.
    pub async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut dyn Ledger) -> Result<T> + Send + 'static,
    ) -> Result<T, Status> {
        match self {
            Self::Database(shared) => shared.call(|database| work(database)).await,
            Self::Scratch(scratch) => Ok(work(&mut *lock(scratch))?),
        }
    }
}

impl Database {
    /// Opens or makes a database in a file, or else in memory, and brings its schema up to date.
    pub fn open(path: Option<&Path>, max_bytes: Option<u64>) -> Result<Self, Fault> {
        let mut connection = match path {
            Some(path) => open_file(path).map_err(|error| format!("cannot use {}: {error}", path.display()))?,
            None => Connection::open_in_memory()?,
        };
        connection.pragma_update(None, "foreign_keys", true)?;
        migrate(&mut connection, MIGRATIONS)?;
        if let Some(bytes) = max_bytes {
            let page_bytes: u64 = connection.pragma_query_value(None, "page_size", |row| row.get(0))?;
            connection.pragma_update(None, "max_page_count", bytes.div_ceil(page_bytes))?;
        }
        Ok(Self(connection))
    }

    pub fn share(self) -> Shared {
        Shared(Arc::new(Mutex::new(self)))
    }
}

impl Shared {
    /// Waits for a turn, and works off the runtime's threads.
    pub async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Database) -> Result<T> + Send + 'static,
    ) -> Result<T, Status> {
        let mut database = Arc::clone(&self.0).lock_owned().await;
        let worked = tokio::task::spawn_blocking(move || work(&mut database)).await;
        Ok(worked.map_err(|_| Status::unavailable("the store has stopped"))??)
    }
}

fn open_file(path: &Path) -> Result<Connection, Fault> {
    // SQLite gives its other files the mode of this one.
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)?;
    let connection = Connection::open(path)?;
    connection
        .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16777216")?;
    Ok(connection)
}

fn migrate(connection: &mut Connection, migrations: &[&str]) -> Result<(), Fault> {
    let transaction = connection.transaction()?;
    let version: usize = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let known = migrations.len();
    let pending = migrations.get(version..).ok_or_else(|| {
        format!("the database is of version {version}, from a newer racewalk; this one knows versions up to {known}")
    })?;
    for (script, version) in pending.iter().zip(version + 1..) {
        transaction.execute_batch(script)?;
        transaction.pragma_update(None, "user_version", version)?;
    }
    Ok(transaction.commit()?)
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sql(error)
    }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        Self::Refused(status)
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let error = match error {
            Error::Refused(status) => return status,
            Error::Sql(error) => error,
        };
        tracing::error!(%error, "the store failed");
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::resource_exhausted("the server's disk is full"),
            _ => Self::data_loss(format!("the server's database failed: {error}")),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(status) => f.write_str(status.message()),
            Self::Sql(error) => write!(f, "the database failed: {error}"),
        }
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn migrations_run_once_and_all_or_nothing() {
        let [first, second] = ["CREATE TABLE t (x); INSERT INTO t VALUES (1)", "UPDATE t SET x = x + 1"];
        let mut connection = Connection::open_in_memory().unwrap();
        migrate(&mut connection, &[first]).unwrap();
        assert!(migrate(&mut connection, &[first, second, "nonsense"]).is_err());
        migrate(&mut connection, &[first, second]).unwrap();
        migrate(&mut connection, &[first, second]).unwrap();
        assert_eq!(connection.query_row("SELECT x FROM t", [], |row| row.get(0)), Ok(2));
        assert!(migrate(&mut connection, &[first]).unwrap_err().to_string().contains("from a newer racewalk"));
    }
}
