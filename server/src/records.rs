//! The calls of the `Records` service.

use racewalk_proto::v1;
use racewalk_proto::v1::records_server::Records;
use tonic::{Request, Response, Status};
use tracing::info;

use crate::accounts::Caller;
use crate::checker::Reply;
use crate::store::{Asked, Ledger, Record};
use crate::token::{TokenHash, new_secret};
use crate::{Service, assignments};

impl Service {
    pub(crate) async fn details(&self, job: Record) -> Result<v1::JobDetails, Status> {
        let (main, submitted) = (job.main.clone(), Some(job.submitted.into()));
        let (assignment, request) = match self.database.call(move |database| database.asked(&job)).await? {
            Asked::Request(request) => {
                (String::new(), Some(v1::SubmitJobRequest { request_id: String::new(), ..*request }))
            }
            Asked::HandIn(terms, solution) => {
                (terms.name.clone(), Some(assignments::job(terms, solution, String::new(), &self.jobs.config)))
            }
            Asked::Forgotten => (String::new(), None),
        };
        Ok(v1::JobDetails { main, submitted, request, assignment })
    }

    async fn set_link(&self, caller: Caller, job_id: String, secret: Option<TokenHash>) -> Result<(), Status> {
        let (user, id) = (caller.account.id, job_id.clone());
        self.database.call(move |database| database.set_link(&database.job(user, &id)?.finished()?, secret)).await?;
        info!(job = job_id, user = caller.account.name, shared = secret.is_some(), "link changed");
        Ok(())
    }
}

#[tonic::async_trait]
impl Records for Service {
    async fn get_job_details(&self, request: Request<v1::GetJobDetailsRequest>) -> Reply<v1::JobDetails> {
        let (caller, v1::GetJobDetailsRequest { job_id }) = Caller::of(request)?;
        let job = self.jobs.find(caller.account.id, job_id).await?;
        Ok(Response::new(self.details(job).await?))
    }

    async fn share_job(&self, request: Request<v1::ShareJobRequest>) -> Reply<v1::ShareJobResponse> {
        let ((caller, v1::ShareJobRequest { job_id }), secret) = (Caller::of(request)?, new_secret());
        self.set_link(caller, job_id, Some(TokenHash::of(&secret))).await?;
        Ok(Response::new(v1::ShareJobResponse { secret }))
    }

    async fn unshare_job(&self, request: Request<v1::UnshareJobRequest>) -> Reply<v1::UnshareJobResponse> {
        let (caller, v1::UnshareJobRequest { job_id }) = Caller::of(request)?;
        self.set_link(caller, job_id, None).await?;
        Ok(Response::new(v1::UnshareJobResponse {}))
    }
}
