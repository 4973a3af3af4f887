//! `racewalk admin`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use racewalk_proto::v1;
use racewalk_proto::v1::admin_client::AdminClient;
use tempfile::NamedTempFile;

use super::listing::{self, ListArgs};
use super::teacher::{self, AssignArgs, ExportArgs, MarksArgs, UnassignArgs};
use super::{class_list, say};
use crate::connection::{ServerArgs, Transport};
use crate::export::sheet;
use crate::login::Login;
use crate::report::Failure;
use crate::retry::all_of;
use crate::show::words;

/// What an admin can do.
#[derive(clap::Subcommand)]
pub enum AdminCommand {
    /// Add a user, and print their token
    Add {
        /// Make them an admin too
        #[arg(long)]
        admin: bool,
        #[command(flatten)]
        issue: IssueArgs,
    },
    /// Add everyone on a class list who is not a user yet, and write their tokens to a file
    Import(ImportArgs),
    /// End a user's token and unfinished jobs
    Revoke(UserArgs),
    /// Print a new token for a user; the old one stops working
    Reissue(IssueArgs),
    /// List the users
    Users(ListArgs),
    /// List everyone's unfinished jobs
    Queue(ListArgs),
    /// Set an assignment from a manifest
    Assign(AssignArgs),
    /// Remove an assignment
    Unassign(UnassignArgs),
    /// List each student's mark for an assignment
    Marks(MarksArgs),
    /// Write an assignment's marks as CSV, and each student's files
    Export(ExportArgs),
}

/// The options of a command about one user.
#[derive(clap::Args)]
pub struct UserArgs {
    /// The user's name
    name: String,

    #[command(flatten)]
    server: ServerArgs,
}

/// The options of a command that gives a user a token.
#[derive(clap::Args)]
pub struct IssueArgs {
    /// Also print a link that signs in to the web page, once
    #[arg(long)]
    link: bool,

    #[command(flatten)]
    user: UserArgs,
}

/// The options of `racewalk admin import`.
#[derive(clap::Args)]
pub struct ImportArgs {
    /// A CSV file with a row of headings, as a spreadsheet saves it
    list: PathBuf,

    /// The heading of the column that names each student [default: email, username, id or name]
    #[arg(long, value_name = "HEADING")]
    column: Option<String>,

    /// A new CSV file for the names, tokens and sign-in links
    #[arg(long, value_name = "FILE", required_unless_present = "dry_run")]
    tokens: Option<PathBuf>,

    /// Only print the names that the list holds
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    server: ServerArgs,
}

impl AdminCommand {
    pub(super) fn wants_json(&self) -> bool {
        matches!(self, Self::Users(args) | Self::Queue(args) | Self::Marks(MarksArgs { list: args, .. }) if args.json)
    }
}

async fn client(server: &ServerArgs) -> Result<AdminClient<Transport>, Failure> {
    Ok(AdminClient::new(server.open(None).await?))
}

/// The server that [`client`] has reached.
fn reached(server: &ServerArgs) -> Result<Login, Failure> {
    Ok(server.login()?.unwrap_or_default())
}

impl IssueArgs {
    fn print(&self, v1::Credentials { token, invitation, .. }: v1::Credentials) -> Result<ExitCode, Failure> {
        let link = reached(&self.user.server)?.link(&invitation);
        Ok(say([token].into_iter().chain(self.link.then_some(link))))
    }
}

pub async fn run(command: AdminCommand) -> Result<ExitCode, Failure> {
    match command {
        AdminCommand::Add { admin, issue } => {
            let UserArgs { name, server } = &issue.user;
            let request = v1::AddUsersRequest { names: vec![name.clone()], admin };
            let added = client(server).await?.add_users(request).await?.into_inner().added.pop();
            let taken = || Failure::NotRun(format!("`{name}` exists; `racewalk admin reissue` gives them a new token"));
            issue.print(added.ok_or_else(taken)?)
        }
        AdminCommand::Import(args) => import(args).await,
        AdminCommand::Revoke(UserArgs { name, server }) => {
            client(&server).await?.revoke_user(v1::RevokeUserRequest { name }).await?;
            Ok(ExitCode::SUCCESS)
        }
        AdminCommand::Reissue(issue) => {
            let request = v1::ReissueTokenRequest { name: issue.user.name.clone() };
            issue.print(client(&issue.user.server).await?.reissue_token(request).await?.into_inner())
        }
        AdminCommand::Users(args) => {
            let client = client(&args.server).await?;
            Ok(listing::users(&args, all_of(async || client.clone().list_users(v1::ListUsersRequest {}).await).await?))
        }
        AdminCommand::Queue(args) => {
            let client = client(&args.server).await?;
            listing::jobs(&args, async |page| client.clone().list_queue(page).await).await
        }
        AdminCommand::Assign(args) => teacher::assign(args).await,
        AdminCommand::Unassign(args) => teacher::unassign(args).await,
        AdminCommand::Marks(args) => teacher::marks(&args).await,
        AdminCommand::Export(args) => teacher::export(&args).await,
    }
}

async fn import(args: ImportArgs) -> Result<ExitCode, Failure> {
    let unusable =
        |path: &Path, cause| Failure::rejected("bad_option", format!("cannot use {}: {cause}", path.display()));
    let names = class_list::read(&args.list, args.column.as_deref()).map_err(|cause| unusable(&args.list, cause))?;
    let Some(path) = args.tokens.filter(|_| !args.dry_run) else { return Ok(say(names)) };
    // Tokens are shown once, so there must be a place for them before they are made.
    let mut file = new_private_file(&path).map_err(|error| unusable(&path, error.to_string()))?;
    let (request, server) = (v1::AddUsersRequest { names, admin: false }, reached(&args.server)?);
    let v1::AddUsersResponse { added, existing } = client(&args.server).await?.add_users(request).await?.into_inner();
    file.disable_cleanup(true);
    write_tokens(&mut file, &added, &server).map_err(|error| {
        let path = path.display();
        Failure::NotRun(format!("cannot write {path}: {error}; the users exist, so use `racewalk admin reissue`"))
    })?;
    let [added, existing] = [added.len(), existing.len()].map(|users| words::count(users as u64, "user"));
    Ok(say([format!("Added {added}, whose tokens are in {}. Left {existing} as they were.", path.display())]))
}

/// A file that only its owner can read, and that is removed again unless it is kept. It never replaces another.
fn new_private_file(path: &Path) -> io::Result<NamedTempFile> {
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
    tempfile::Builder::new().prefix(name).rand_bytes(0).tempfile_in(folder)
}

/// The server takes no name that a spreadsheet would run as a formula.
fn write_tokens(file: &mut NamedTempFile, users: &[v1::Credentials], server: &Login) -> io::Result<()> {
    file.write_all(sheet::MARK.as_bytes())?;
    let mut rows = csv::Writer::from_writer(file);
    rows.write_record(["name", "token", "link"])?;
    users.iter().try_for_each(|user| rows.write_record([&user.name, &user.token, &server.link(&user.invitation)]))?;
    rows.flush()
}
