//! The parts of a server, put together.

use std::sync::Arc;

use racewalk_check::{Checkpointing, Disk};
use racewalk_report::{Outcome, Report};
use tonic::service::Routes;
use tonic::service::interceptor::InterceptedService;

use crate::accounts::{Account, Accounts, Gate};
use crate::checker::Calls;
use crate::jobs::Jobs;
use crate::store::{Database, Shared, Store};
use crate::token::TokenHash;
use crate::{Config, Engine, Fault, Lane, Workers};

/// What stands behind a daemon's services. Clones share everything.
#[derive(Clone)]
pub struct Service {
    pub(crate) accounts: Arc<Accounts>,
    /// Stands for everyone who calls without a token.
    pub(crate) guests: Arc<Account>,
    pub(crate) jobs: Arc<Jobs>,
    pub(crate) database: Shared,
}

impl Service {
    /// Opens the store, gives the user `admin` this token, and queues the jobs that an earlier run left unfinished.
    /// It must be called on a tokio runtime.
    pub fn open(config: Config, admin_token: &str) -> Result<Self, Fault> {
        let database = Database::open(config.database.as_deref(), config.database_bytes)?;
        database.set_first_admin(TokenHash::of(admin_token))?;
        let (users, unfinished, database) = (database.users()?, database.recover()?, database.share());
        let accounts = Arc::new(Accounts::new(database.clone(), users, config.quotas.calls_per_second));
        Ok(Self {
            accounts,
            guests: Arc::new(Account::new(0, String::new(), false, config.quotas.calls_per_second)),
            jobs: Jobs::start(Arc::new(config), Store::Database(database.clone()), unfinished),
            database,
        })
    }

    pub(crate) fn gate(&self) -> Gate {
        Gate(Arc::clone(&self.accounts))
    }
}

/// The service for one user in this process. It needs no socket, but must be called on a tokio runtime.
pub fn in_process(checkpointing: Option<Checkpointing>) -> Routes {
    let engine: Engine = Arc::new(move |job, control, progress| {
        let disk = checkpointing.as_ref().map_or_else(|| Ok(Disk::temporary()), |how| Disk::open(how, |_| {}));
        match disk {
            Ok(disk) => racewalk_check::run_on(disk, job, control, progress),
            Err(problem) => Outcome::Done(Report::rejected(vec![*problem])),
        }
    });
    // The one client decides how many jobs run side by side.
    let config = Config { workers: Workers::Threads(engine), lanes: vec![Lane::sole(usize::MAX)], ..Config::default() };
    let jobs = Jobs::start(Arc::new(config), Store::Scratch(Arc::default()), Vec::new());
    let user = Arc::new(Account::new(0, String::new(), false, jobs.config.quotas.calls_per_second));
    Routes::new(InterceptedService::new(Calls::server(jobs), move |request| Arc::clone(&user).admit(request)))
}
