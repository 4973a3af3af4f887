//! The calls of the `Admin` service.

use futures_util::stream::{self, BoxStream, StreamExt};
use racewalk_proto::v1;
use racewalk_proto::v1::admin_server::Admin;
use tonic::{Request, Response, Status};
use tracing::info;

use crate::Service;
use crate::accounts::Caller;
use crate::checker::Reply;
use crate::store::{Selection, User};
use crate::token::issue;

/// With the length of a name, this keeps a reply below gRPC's limit.
const MAX_NEW_USERS: usize = 5000;
const MAX_NAME_CHARS: usize = 100;

/// The admin, and what they ask.
pub fn from_admin<T>(request: Request<T>) -> Result<(Caller, T), Status> {
    match Caller::of(request)? {
        (caller, message) if caller.account.admin => Ok((caller, message)),
        _ => Err(Status::permission_denied("only an admin may do that")),
    }
}

/// Names go into spreadsheets, where one that started with a sign would be a formula.
fn check_name(name: &str) -> Result<(), Status> {
    let problem = if !name.starts_with(char::is_alphanumeric) {
        "does not start with a letter or a digit".to_owned()
    } else if name.chars().count() > MAX_NAME_CHARS {
        format!("has more than {MAX_NAME_CHARS} characters")
    } else if name.contains(char::is_control) || name.ends_with(char::is_whitespace) {
        "holds a control character or ends in a space".to_owned()
    } else {
        return Ok(());
    };
    Err(Status::invalid_argument(format!("the name `{name:.120}` {problem}")))
}

#[tonic::async_trait]
impl Admin for Service {
    type ListUsersStream = BoxStream<'static, Result<v1::User, Status>>;

    async fn add_users(&self, request: Request<v1::AddUsersRequest>) -> Reply<v1::AddUsersResponse> {
        let (caller, v1::AddUsersRequest { names, admin }) = from_admin(request)?;
        if names.len() > MAX_NEW_USERS {
            return Err(Status::invalid_argument(format!("at most {MAX_NEW_USERS} users can be added at once")));
        }
        names.iter().try_for_each(|name| check_name(name))?;
        let response = self.accounts.clone().add(names, admin).await?;
        response.added.iter().for_each(|user| info!(by = caller.account.name, user = user.name, admin, "user added"));
        Ok(Response::new(response))
    }

    async fn revoke_user(&self, request: Request<v1::RevokeUserRequest>) -> Reply<v1::RevokeUserResponse> {
        let (caller, v1::RevokeUserRequest { name }) = from_admin(request)?;
        let user = self.accounts.clone().set_token(name.clone(), None).await?;
        info!(by = caller.account.name, user = name, "user revoked");
        self.jobs.cancel_all(user).await;
        Ok(Response::new(v1::RevokeUserResponse {}))
    }

    async fn reissue_token(&self, request: Request<v1::ReissueTokenRequest>) -> Reply<v1::Credentials> {
        let (caller, v1::ReissueTokenRequest { name }) = from_admin(request)?;
        let (credentials, keys) = issue(name.clone());
        self.accounts.clone().set_token(name.clone(), Some(keys)).await?;
        info!(by = caller.account.name, user = name, "token reissued");
        Ok(Response::new(credentials))
    }

    async fn list_users(&self, request: Request<v1::ListUsersRequest>) -> Reply<Self::ListUsersStream> {
        from_admin(request)?;
        let describe = |User { name, admin, token, stored_bytes, .. }| {
            Ok(v1::User { name, admin, revoked: token.is_none(), stored_bytes })
        };
        Ok(Response::new(stream::iter(self.accounts.list().await?).map(describe).boxed()))
    }

    async fn list_queue(&self, request: Request<v1::ListJobsRequest>) -> Reply<v1::ListJobsResponse> {
        let (_, page) = from_admin(request)?;
        Ok(Response::new(self.jobs.list(Selection::Unfinished, page).await?))
    }

    async fn list_all_jobs(&self, request: Request<v1::ListJobsRequest>) -> Reply<v1::ListJobsResponse> {
        let (_, page) = from_admin(request)?;
        Ok(Response::new(self.jobs.list(Selection::All, page).await?))
    }
}
