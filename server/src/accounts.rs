//! Who is calling.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use racewalk_proto::{RETRY_AFTER_KEY, TOKEN_KEY, TOKEN_PREFIX, v1};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tonic::service::Interceptor;
use tonic::{Request, Status};

use crate::lock;
use crate::rate::Rate;
use crate::store::{Shared, User, UserId};
use crate::token::{Keys, TokenHash, issue};

/// Each open call can hold a whole request or a piece of a result in memory, so a user has only so many.
const OPEN_CALLS: usize = 32;
const OPEN_CALLS_WAIT: Duration = Duration::from_millis(100);

/// The users. Those who have a token are also in memory, so that a call is refused without touching the disk.
pub struct Accounts {
    store: Shared,
    by_token: Mutex<HashMap<TokenHash, Arc<Account>>>,
    calls_per_second: u32,
}

/// A user, for as long as one token is theirs.
pub struct Account {
    pub id: UserId,
    pub name: String,
    pub admin: bool,
    /// Cancelled when the token stops being valid.
    pub ended: CancellationToken,
    rate: Rate,
    open_calls: Arc<Semaphore>,
}

/// The user behind a call. The call counts as open until this is dropped.
#[derive(Clone)]
pub struct Caller {
    pub account: Arc<Account>,
    _open: Arc<OwnedSemaphorePermit>,
}

impl Account {
    pub fn new(id: UserId, name: String, admin: bool, calls_per_second: u32) -> Self {
        let (rate, open_calls) = (Rate::new(calls_per_second), Arc::new(Semaphore::new(OPEN_CALLS)));
        Self { id, name, admin, ended: CancellationToken::new(), rate, open_calls }
    }

    /// Marks a request as this user's, unless they are calling too much.
    pub fn admit(self: Arc<Self>, mut request: Request<()>) -> Result<Request<()>, Status> {
        self.rate.take(Instant::now()).map_err(|wait| come_back("you are calling too often", wait))?;
        let open = Arc::clone(&self.open_calls).try_acquire_owned();
        let open = open.map_err(|_| come_back("you have too many calls open", OPEN_CALLS_WAIT))?;
        request.extensions_mut().insert(Caller { account: self, _open: Arc::new(open) });
        Ok(request)
    }
}

impl Caller {
    /// Splits a request that has passed the [`Gate`].
    pub fn of<T>(request: Request<T>) -> Result<(Self, T), Status> {
        let (_, mut extensions, message) = request.into_parts();
        // The body may have been on its way for a long time since the token was looked at.
        let caller = extensions.remove::<Self>().filter(|caller| !caller.account.ended.is_cancelled());
        Ok((caller.ok_or_else(invalid_token)?, message))
    }
}

pub fn invalid_token() -> Status {
    Status::unauthenticated("the token is not valid")
}

impl Accounts {
    pub fn new(store: Shared, users: Vec<User>, calls_per_second: u32) -> Self {
        let accounts = Self { store, by_token: Mutex::default(), calls_per_second };
        users.into_iter().for_each(|user| accounts.remember(user));
        accounts
    }

    fn admit(&self, token: &str, request: Request<()>) -> Result<Request<()>, Status> {
        let account = lock(&self.by_token).get(&TokenHash::of(token)).cloned();
        account.ok_or_else(invalid_token)?.admit(request)
    }

    pub async fn add(self: Arc<Self>, names: Vec<String>, admin: bool) -> Result<v1::AddUsersResponse, Status> {
        let issued: Vec<_> = names.into_iter().map(issue).collect();
        let store = self.store.clone();
        // Memory changes in the same turn as the database, so the two agree even if the call is dropped.
        let add = store.call(move |database| {
            let wanted = issued.iter().map(|(credentials, keys)| (credentials.name.as_str(), keys));
            let (users, mut response) = (database.add_users(wanted, admin)?, v1::AddUsersResponse::default());
            for ((credentials, _), user) in issued.into_iter().zip(users) {
                if let Some(user) = user {
                    self.remember(user);
                    response.added.push(credentials);
                } else {
                    response.existing.push(credentials.name);
                }
            }
            Ok(response)
        });
        add.await
    }

    /// Replaces a user's token, or takes it away.
    pub async fn set_token(self: Arc<Self>, name: String, keys: Option<Keys>) -> Result<UserId, Status> {
        let store = self.store.clone();
        let set = store.call(move |database| {
            let user = database.set_token(&name, keys)?;
            let id = user.id;
            lock(&self.by_token).extract_if(|_, account| account.id == id).for_each(|(_, old)| old.ended.cancel());
            self.remember(user);
            Ok(id)
        });
        set.await
    }

    pub async fn list(&self) -> Result<Vec<User>, Status> {
        self.store.call(|database| database.users()).await
    }

    fn remember(&self, User { id, name, admin, token, .. }: User) {
        let Some(token) = token else { return };
        lock(&self.by_token).insert(token, Arc::new(Account::new(id, name, admin, self.calls_per_second)));
    }
}

fn come_back(message: &str, wait: Duration) -> Status {
    let mut status = Status::resource_exhausted(message);
    status.metadata_mut().insert(RETRY_AFTER_KEY, (wait.as_millis() as u64 + 1).into());
    status
}

/// Refuses each call that lacks a valid token, before the call's body is read.
#[derive(Clone)]
pub struct Gate(pub Arc<Accounts>);

impl Interceptor for Gate {
    fn call(&mut self, request: Request<()>) -> Result<Request<()>, Status> {
        let shown = request.metadata().get(TOKEN_KEY).ok_or_else(|| Status::unauthenticated("a token is required"))?;
        let token = shown.to_str().ok().and_then(|shown| shown.strip_prefix(TOKEN_PREFIX));
        let token = token.ok_or_else(invalid_token)?.to_owned();
        self.0.admit(&token, request)
    }
}
