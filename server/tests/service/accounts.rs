//! Adding, revoking and reissuing.

use futures_util::TryStreamExt;
use racewalk_proto::v1;
use tonic::{Code, Status};

use crate::rig::{Rig, answer, until_cancelled};

async fn add(rig: &Rig, names: &[&str]) -> Result<v1::AddUsersResponse, Status> {
    let names = names.iter().map(|&name| name.to_owned()).collect();
    Ok(rig.admin().add_users(v1::AddUsersRequest { names, admin: false }).await?.into_inner())
}

async fn names(rig: &Rig) -> Vec<String> {
    let users = rig.admin().list_users(v1::ListUsersRequest {}).await.unwrap().into_inner();
    users.map_ok(|user| user.name).try_collect().await.unwrap()
}

#[tokio::test]
async fn those_who_exist_keep_their_token() {
    let rig = Rig::start(until_cancelled()).await;
    let first = rig.new_user("first").await;
    let v1::AddUsersResponse { added, existing } = add(&rig, &["FIRST", "x'); DROP TABLE users; --"]).await.unwrap();
    assert_eq!((added.len(), existing), (1, vec!["FIRST".to_owned()]));
    assert_eq!(names(&rig).await, ["admin", "first", "x'); DROP TABLE users; --"]);
    assert_eq!(first.jobs().await, []);
}

#[tokio::test]
async fn one_bad_name_adds_nobody() {
    let rig = Rig::start(until_cancelled()).await;
    for name in ["", "=1+1", "@a", "-a", " a", "a ", "a\nb", &"é".repeat(101)] {
        assert_eq!(add(&rig, &["good", name]).await.unwrap_err().code(), Code::InvalidArgument, "{name}");
    }
    assert_eq!(add(&rig, &["a"; 5001]).await.unwrap_err().code(), Code::InvalidArgument);
    assert_eq!(names(&rig).await, ["admin"]);
}

#[tokio::test]
async fn revoking_ends_streams_and_jobs_and_reissuing_brings_the_results_back() {
    let rig = Rig::start(until_cancelled()).await;
    let (user, name) = (rig.new_user("user").await, || "user".to_owned());
    let [_, waiting] = [user.submit("9").await, user.submit("0").await];
    let events = user.watch(&waiting, 0).await;
    rig.admin().revoke_user(v1::RevokeUserRequest { name: name() }).await.unwrap();
    assert_eq!(events.try_collect::<Vec<_>>().await.unwrap_err().code(), Code::Unauthenticated);

    let token = rig.admin().reissue_token(v1::ReissueTokenRequest { name: name() }).await.unwrap().into_inner().token;
    assert_eq!(rig.with_token(&token).outcome(&waiting).await, answer(v1::Verdict::Incomplete, Some("cancelled")));
}

#[tokio::test]
async fn an_invitation_gives_the_token_once_and_ends_with_it() {
    let rig = Rig::start(until_cancelled()).await;
    let accept = async |invitation: &str| {
        let request = v1::AcceptInvitationRequest { invitation: invitation.to_owned() };
        let reply = rig.guests().accept_invitation(request).await;
        reply.map(|reply| reply.into_inner().token).map_err(|refusal| refusal.code())
    };
    let [first, revoked, replaced] = add(&rig, &["a", "b", "c"]).await.unwrap().added.try_into().unwrap();
    let as_token = rig.with_token(&first.invitation).client().list_jobs(v1::ListJobsRequest::default()).await;
    assert_eq!(as_token.unwrap_err().code(), Code::Unauthenticated);
    assert_eq!(accept(&first.invitation).await.as_ref(), Ok(&first.token));
    assert_eq!(rig.with_token(&first.token).jobs().await, []);

    rig.admin().revoke_user(v1::RevokeUserRequest { name: revoked.name }).await.unwrap();
    let again = rig.admin().reissue_token(v1::ReissueTokenRequest { name: replaced.name }).await.unwrap().into_inner();
    for spent in [&first.invitation, &revoked.invitation, &replaced.invitation, &again.token, ""] {
        assert_eq!(accept(spent).await, Err(Code::NotFound), "{spent}");
    }
    assert_eq!(accept(&again.invitation).await, Ok(again.token));
}

#[tokio::test]
async fn the_first_admin_and_strangers_cannot_be_revoked() {
    let rig = Rig::start(until_cancelled()).await;
    for (name, code) in [("Admin", Code::FailedPrecondition), ("nobody", Code::NotFound)] {
        let refusal = rig.admin().revoke_user(v1::RevokeUserRequest { name: name.to_owned() }).await.unwrap_err();
        assert_eq!(refusal.code(), code);
    }
}
