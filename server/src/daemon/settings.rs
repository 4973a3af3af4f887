//! The options of `racewalk serve`. Each is declared once, and is a flag, a variable and a key of the TOML file.

use std::any::TypeId;
use std::fs;
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Command, FromArgMatches, value_parser};
use humantime::parse_duration;
use racewalk_proto::{MAX_REQUEST_BYTES, parse_size};
use tracing::Level;

use crate::{Config, Fault, Lane, Quotas, Shelters, Workers};

/// What the three lanes need for one worker each, with a little to spare.
const MIN_MEMORY: u64 = 512 << 20;
/// The most that is kept back for the daemon itself, and for the requests and results that pass through it.
const DAEMON_MEMORY: u64 = 512 << 20;

/// The options of `racewalk serve`.
#[derive(Debug, Args)]
pub struct ServeArgs {
    /// A TOML file whose keys are the options below; flags and variables win over it
    #[arg(long, value_name = "FILE", env = "RACEWALK_CONFIG")]
    config: Option<PathBuf>,

    /// The server's own folder; the first token is written to DIR/admin.token
    #[arg(long, value_name = "DIR", env = "RACEWALK_DATA")]
    pub(super) data: Option<PathBuf>,

    /// An address and a port; port 0 picks a free one
    #[arg(long, value_name = "ADDR", env = "RACEWALK_LISTEN", default_value = "127.0.0.1:7223", value_parser = address)]
    pub(super) listen: SocketAddr,

    /// Serve one plugin: take a free port, print it and a token as JSON, store nothing, and end with the parent process
    #[arg(long)]
    pub(super) private: bool,

    /// The least that is logged: error, warn or info [default: info, or warn with --private]
    #[arg(long, value_name = "LEVEL", env = "RACEWALK_LOG")]
    pub(super) log: Option<Level>,

    /// How long running jobs may go on after SIGTERM
    #[arg(long, value_name = "TIME", env = "RACEWALK_DRAIN", default_value = "10s", value_parser = parse_duration)]
    drain: Duration,

    /// The server's certificate and its chain, in PEM
    #[arg(long, value_name = "FILE", env = "RACEWALK_TLS_CERT", help_heading = "TLS")]
    pub(super) tls_cert: Option<PathBuf>,

    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", env = "RACEWALK_TLS_KEY")]
    #[arg(help_heading = "TLS")]
    pub(super) tls_key: Option<PathBuf>,

    /// Take plain text off loopback, because a proxy in front ends TLS
    #[arg(long, env = "RACEWALK_BEHIND_PROXY", help_heading = "TLS")]
    behind_proxy: bool,

    /// Memory for all running jobs [default: most of what is free at the start]
    #[arg(long, value_name = "SIZE", env = "RACEWALK_MEMORY", value_parser = parse_size, help_heading = "Jobs")]
    memory: Option<u64>,

    /// The most threads of a job, and the slots for short jobs [default: one per core]
    #[arg(long, value_name = "N", env = "RACEWALK_CORES", help_heading = "Jobs")]
    #[arg(value_parser = value_parser!(u32).range(1..=1024))]
    cores: Option<u32>,

    /// How many long jobs run at once; by default each gets an equal share of their memory
    #[arg(long, value_name = "N", env = "RACEWALK_LONG_JOBS", default_value_t = 4, help_heading = "Jobs")]
    #[arg(value_parser = value_parser!(u16).range(1..=1024))]
    long_jobs: u16,

    /// The processor time up to which a job counts as short
    #[arg(long, value_name = "TIME", env = "RACEWALK_SHORT_TIME", default_value = "5s", help_heading = "Jobs")]
    #[arg(value_parser = parse_duration)]
    short_time: Duration,

    /// The time limit of a job that asks for none
    #[arg(long, value_name = "TIME", env = "RACEWALK_DEFAULT_TIMEOUT", default_value = "10m", help_heading = "Jobs")]
    #[arg(value_parser = time_limit)]
    default_timeout: Duration,

    /// The longest time limit that a job may ask for
    #[arg(long, value_name = "TIME", env = "RACEWALK_MAX_TIMEOUT", default_value = "24h", help_heading = "Jobs")]
    #[arg(value_parser = time_limit)]
    max_timeout: Duration,

    /// How often a long search is saved, so that it can go on after a restart
    #[arg(long, value_name = "TIME", env = "RACEWALK_CHECKPOINT_EVERY", default_value = "5m", help_heading = "Store")]
    #[arg(value_parser = time_limit)]
    checkpoint_every: Duration,

    /// How long a finished job is kept
    #[arg(long, value_name = "TIME", env = "RACEWALK_KEEP", default_value = "30days", help_heading = "Store")]
    #[arg(value_parser = time_limit)]
    keep: Duration,

    /// The size at which the database counts as full [default: when the disk is]
    #[arg(long, value_name = "SIZE", env = "RACEWALK_STORE_SIZE", value_parser = parse_size, help_heading = "Store")]
    store_size: Option<u64>,

    /// Jobs that wait or run
    #[arg(long, value_name = "N", env = "RACEWALK_USER_JOBS", default_value = "250", help_heading = QUOTAS)]
    user_jobs: NonZero<u32>,

    /// The size of a request, up to 64M
    #[arg(long, value_name = "SIZE", env = "RACEWALK_REQUEST_SIZE", default_value = "16M", help_heading = QUOTAS)]
    #[arg(value_parser = request_size)]
    request_size: usize,

    /// The size of stored requests and results
    #[arg(long, value_name = "SIZE", env = "RACEWALK_USER_STORAGE", default_value = "256M", help_heading = QUOTAS)]
    #[arg(value_parser = parse_size)]
    user_storage: u64,

    /// Calls a second; ten seconds' worth may come at once
    #[arg(long, value_name = "N", env = "RACEWALK_USER_RATE", default_value = "100", help_heading = QUOTAS)]
    user_rate: NonZero<u32>,
}

const QUOTAS: &str = "Quotas for each user";

impl ServeArgs {
    /// Reads the command line again, with the values in the TOML file as its defaults.
    pub(super) fn with_file(self) -> Result<Self, Fault> {
        let Some(path) = &self.config else { return Ok(self) };
        let read = || -> Result<Self, Fault> {
            let command = with_defaults(fs::read_to_string(path)?.parse()?, path.parent().unwrap_or(path))?;
            Ok(Self::from_arg_matches(&command.try_get_matches_from(std::env::args_os().skip(1))?)?)
        };
        read().map_err(|error| {
            let error = error.to_string();
            let cause = error.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            format!("cannot use {}: {}", path.display(), cause.split_whitespace().collect::<Vec<_>>().join(" ")).into()
        })
    }

    /// Refuses a set-up in which tokens would cross a network in plain text by mistake.
    pub(super) fn check_exposure(&self) -> Result<(), Fault> {
        if self.listen.ip().is_loopback() || self.tls_cert.is_some() || self.behind_proxy {
            return Ok(());
        }
        let advice = "give --tls-cert and --tls-key, or --behind-proxy if a proxy ends TLS";
        Err(format!("{} is not a loopback address, so tokens would travel in plain text; {advice}", self.listen).into())
    }

    pub(super) fn service(&self, database: Option<PathBuf>) -> Result<Config, Fault> {
        // Measured once, while no job runs.
        let free = racewalk_check::default_memory();
        let memory = self.memory.unwrap_or(free - DAEMON_MEMORY.min(free / 4));
        if memory < MIN_MEMORY {
            let (has, needs) = (memory >> 20, MIN_MEMORY >> 20);
            return Err(format!("there are {has} MiB for jobs, and a server needs {needs}; see --memory").into());
        }
        let cores = self.cores.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get) as u32);
        Ok(Config {
            workers: Workers::Processes(this_program()?),
            lanes: Lane::divide(memory, cores, self.long_jobs.into(), self.short_time),
            shelters: (database.as_ref())
                .map(|file| Shelters { folder: file.with_file_name("checkpoints"), period: self.checkpoint_every }),
            database,
            database_bytes: self.store_size,
            quotas: Quotas {
                unfinished_jobs: self.user_jobs.get(),
                request_bytes: self.request_size,
                stored_bytes: self.user_storage,
                calls_per_second: self.user_rate.get(),
            },
            default_timeout: Some(self.default_timeout.min(self.max_timeout)),
            max_timeout: Some(self.max_timeout),
            keep: Some(self.keep),
            drain: if self.private { Duration::ZERO } else { self.drain },
            is_local: self.private || (self.tls_cert.is_none() && !self.behind_proxy),
        })
    }
}

/// A relative path in the file starts at `folder`.
fn with_defaults(file: toml::Table, folder: &Path) -> Result<Command, Fault> {
    let mut command = ServeArgs::augment_args(Command::new("serve")).args_override_self(true);
    for (key, value) in file {
        let option = command.get_arguments().find(|option| option.get_long() == Some(&key) && key != "config");
        let option = option.ok_or_else(|| format!("`{key}` is not a setting; `racewalk serve --help` lists them"))?;
        let is_path = option.get_value_parser().type_id() == TypeId::of::<PathBuf>();
        let value = match value {
            toml::Value::String(path) if is_path => folder.join(path).into_os_string(),
            toml::Value::String(text) => text.into(),
            toml::Value::Integer(number) => number.to_string().into(),
            toml::Value::Boolean(flag) => flag.to_string().into(),
            _ => return Err(format!("`{key}` must be a text, a whole number, true or false").into()),
        };
        let id = option.get_id().clone();
        command = command.mut_arg(id, |option| option.default_value(value));
    }
    Ok(command)
}

/// On Linux this stays the running program even after an upgrade has replaced its file.
fn this_program() -> std::io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let address = text.to_socket_addrs().ok().and_then(|addresses| addresses.min());
    address.ok_or("expected an address and a port, such as 127.0.0.1:7223")
}

fn time_limit(text: &str) -> Result<Duration, Fault> {
    match parse_duration(text)? {
        time if time.is_zero() || time > Duration::from_hours(10 * 366 * 24) => Err("expected 1ms to 10years".into()),
        time => Ok(time),
    }
}

fn request_size(text: &str) -> Result<usize, &'static str> {
    usize::try_from(parse_size(text)?).ok().filter(|&bytes| bytes <= MAX_REQUEST_BYTES).ok_or("the most is 64M")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(file: &str, flags: &str) -> Result<ServeArgs, Fault> {
        let command = with_defaults(file.parse()?, Path::new("etc"))?.no_binary_name(true);
        Ok(ServeArgs::from_arg_matches(&command.try_get_matches_from(flags.split_whitespace())?)?)
    }

    #[test]
    fn plain_text_is_taken_only_on_loopback_or_behind_a_proxy() {
        for flags in ["", "--listen [::1]:1", "--listen 0.0.0.0:1 --behind-proxy", "--listen [::]:1 --tls-cert c"] {
            assert!(parse("", flags).unwrap().check_exposure().is_ok(), "{flags}");
        }
        for address in ["0.0.0.0:7223", "[::]:7223", "192.0.2.1:7223"] {
            let refusal = parse("", &format!("--listen {address}")).unwrap().check_exposure().unwrap_err();
            assert!(refusal.to_string().contains("plain text"), "{address}");
        }
    }

    #[test]
    fn flags_win_over_the_file() {
        let file = "data = 'jobs'\nlong-jobs = 2\nuser-storage = '1K'\nbehind-proxy = true";
        let args = parse(file, "--long-jobs 3").unwrap();
        assert_eq!((args.long_jobs, args.user_storage, args.behind_proxy), (3, 1024, true));
        assert_eq!(args.data.unwrap(), Path::new("etc/jobs"));
    }

    #[test]
    fn a_wrong_setting_is_named() {
        for (file, cause) in [("jobs = 1", "`jobs` is not"), ("keep = [1]", "`keep` must"), ("cores = 0", "--cores")] {
            assert!(parse(file, "").unwrap_err().to_string().contains(cause), "{file}");
        }
    }
}
