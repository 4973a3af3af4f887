//! The calls of the `Guests` service, which need no token.

use std::sync::Arc;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use racewalk_proto::v1::guests_server::{Guests, GuestsServer};
use racewalk_proto::v1::{self, shared_part};
use tonic::{Request, Response, Status};
use tracing::info;

use crate::Service;
use crate::accounts::Caller;
use crate::checker::{Replies, Reply};
use crate::token::{TokenHash, invited_token};

/// Anyone may call, so a request has room for a secret and no more.
const REQUEST_BYTES: usize = 256;

impl Service {
    pub(crate) fn guests_server(&self) -> GuestsServer<Self> {
        GuestsServer::new(self.clone()).max_decoding_message_size(REQUEST_BYTES)
    }

    /// Not before the request has been read, or a stranger could use up the open calls by never ending theirs.
    fn admit_guest<T>(&self, request: Request<T>) -> Result<(Caller, T), Status> {
        let (guest, ()) = Caller::of(Arc::clone(&self.guests).admit(Request::new(()))?)?;
        Ok((guest, request.into_inner()))
    }
}

#[tonic::async_trait]
impl Guests for Service {
    type ReadSharedJobStream = Replies<v1::SharedPart>;

    async fn accept_invitation(&self, request: Request<v1::AcceptInvitationRequest>) -> Reply<v1::Credentials> {
        let (_guest, v1::AcceptInvitationRequest { invitation }) = self.admit_guest(request)?;
        let hash = TokenHash::of(&invitation);
        let (name, salt) = self.database.call(move |database| database.take_invitation(hash)).await?;
        info!(user = name, "invitation accepted");
        Ok(Response::new(v1::Credentials { name, token: invited_token(&invitation, &salt), invitation: String::new() }))
    }

    async fn read_shared_job(&self, request: Request<v1::ReadSharedJobRequest>) -> Reply<Self::ReadSharedJobStream> {
        let (guest, v1::ReadSharedJobRequest { secret }) = self.admit_guest(request)?;
        let job = self.database.call(move |database| database.linked_job(TokenHash::of(&secret))).await?;
        let result = self.jobs.parts(&job).map_ok(shared_part::Kind::Result);
        let details = shared_part::Kind::Details(self.details(job).await?);
        let parts = stream::iter([Ok(details)]).chain(result).map_ok(move |kind| {
            let _open = &guest;
            v1::SharedPart { kind: Some(kind) }
        });
        Ok(Response::new(parts.boxed()))
    }
}
