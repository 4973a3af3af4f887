//! The parts of a server, put together.

use std::sync::Arc;

use racewalk_proto::v1::checker_server::CheckerServer;
use tonic::service::Routes;
use tonic::service::interceptor::InterceptedService;

use crate::accounts::{Accounts, Gate};
use crate::jobs::Jobs;
use crate::store::Store;
use crate::token::TokenHash;
use crate::{Config, Fault};

/// What stands behind the `Checker` and `Admin` services. Clones share everything.
#[derive(Clone)]
pub struct Service {
    pub(crate) config: Arc<Config>,
    pub(crate) accounts: Arc<Accounts>,
    pub(crate) jobs: Arc<Jobs>,
}

impl Service {
    /// Opens the store, gives the user `admin` this token, and queues the jobs that an earlier run left unfinished.
    /// It must be called on a tokio runtime.
    pub fn open(config: Config, admin_token: &str) -> Result<Self, Fault> {
        let (store, users, unfinished) = {
            let database = Store::open(config.database.as_deref(), config.database_bytes)?;
            database.set_first_admin(TokenHash::of(admin_token))?;
            let (users, unfinished) = (database.users()?, database.recover()?);
            (Store::share(database), users, unfinished)
        };
        let config = Arc::new(config);
        let accounts = Arc::new(Accounts::new(store.clone(), users, config.quotas.calls_per_second));
        Ok(Self { jobs: Jobs::start(Arc::clone(&config), store, unfinished), config, accounts })
    }

    pub(crate) fn checker(&self) -> CheckerServer<Self> {
        CheckerServer::new(self.clone()).max_decoding_message_size(self.config.quotas.request_bytes)
    }

    pub(crate) fn gate(&self) -> Gate {
        Gate(Arc::clone(&self.accounts))
    }
}

/// The service for one user in this process. It needs no socket and no file, but must be called on a tokio runtime.
pub fn in_process() -> Routes {
    // Nothing outside the process can call, so there is no secret to keep.
    const TOKEN: &str = "local";
    let service = Service::open(Config::default(), TOKEN).expect("a database in memory can be made");
    let accounts = Arc::clone(&service.accounts);
    Routes::new(InterceptedService::new(service.checker(), move |request| accounts.admit(TOKEN, request)))
}
