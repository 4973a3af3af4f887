//! The service, which is reached when it is first needed, so that an editor can start while a daemon is down.

use tokio::sync::OnceCell;

use super::LspArgs;
use crate::ask::InProcess;
use crate::connection::Client;
use crate::report::Failure;

pub struct Service<'a> {
    pub args: &'a LspArgs,
    in_process: InProcess,
    client: OnceCell<Client>,
}

impl<'a> Service<'a> {
    pub fn new(args: &'a LspArgs, in_process: InProcess) -> Self {
        Self { args, in_process, client: OnceCell::new() }
    }

    /// After a failure the next call tries again, and so also finds a later `racewalk login`.
    pub async fn client(&self) -> Result<Client, Failure> {
        let connect = async || self.args.server.open(self.in_process).await.map(Client::new);
        self.client.get_or_try_init(connect).await.cloned()
    }
}
