//! A daemon with its default settings, and its clients.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// More states than any machine holds.
const ENDLESS: &str = "int a, b, c; active proctype p() { do :: a++ :: b++ :: c++ :: assert(a + b + c != -1) od }";

pub struct Daemon {
    racewalk: PathBuf,
    folder: TempDir,
    address: String,
    process: Mutex<Child>,
    pub admin: String,
}

impl Daemon {
    pub fn start(racewalk: &Path) -> Result<Self> {
        // Not in the system's folder, which is often in memory, where a write costs nothing.
        let (racewalk, folder) = (fs::canonicalize(racewalk)?, TempDir::new_in(env!("CARGO_TARGET_TMPDIR"))?);
        fs::write(folder.path().join("endless.pml"), ENDLESS)?;
        let (process, address) = serve(&racewalk, folder.path(), "127.0.0.1:0")?;
        let admin = fs::read_to_string(folder.path().join("admin.token"))?;
        Ok(Self { racewalk, folder, address, process: Mutex::new(process), admin })
    }

    pub fn client(&self, token: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.racewalk);
        command.args(arguments).current_dir(&self.folder);
        command.env("RACEWALK_SERVER", &self.address).env("RACEWALK_TOKEN", token);
        command
    }

    /// Their tokens.
    pub fn add_users(&self, count: usize) -> Result<Vec<String>> {
        (0..count)
            .map(|user| output(&mut self.client(&self.admin, &["admin", "add", &format!("user{user}")])))
            .collect()
    }

    pub fn submit_endless(&self, token: &str) -> Result<()> {
        output(&mut self.client(token, &["submit", "endless.pml"])).map(drop)
    }

    /// The states of a user's jobs.
    pub fn states(&self, token: &str) -> Result<Vec<String>> {
        let list: serde_json::Value = output(&mut self.client(token, &["jobs", "--json"]))?.parse()?;
        let jobs = list["jobs"].as_array().context("no list of jobs")?;
        Ok(jobs.iter().filter_map(|job| job["state"].as_str().map(str::to_owned)).collect())
    }

    pub fn resident_kibibytes(&self) -> Result<u64> {
        status(self.process.lock().unwrap().id(), "VmRSS:").context("the daemon is gone")
    }

    /// Kills the daemon with SIGKILL, sees that its workers go too, and starts it again. Returns how many it had.
    pub fn crash(&self) -> Result<usize> {
        let mut process = self.process.lock().unwrap();
        let pids = fs::read_dir("/proc")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        let workers: Vec<u32> = pids.filter(|&pid| status(pid, "PPid:") == Some(process.id().into())).collect();
        process.kill()?;
        process.wait()?;
        // Workers inherit the daemon's folder, so this also finds one that was started a moment ago.
        let left_behind = || -> Result<bool> {
            let is_worker = |process: &Path| {
                fs::read(process.join("cmdline")).is_ok_and(|words| words.ends_with(b"\0worker\0"))
                    && fs::read_link(process.join("cwd")).is_ok_and(|folder| folder.ends_with(self.name()))
            };
            Ok(fs::read_dir("/proc")?.flatten().any(|entry| is_worker(&entry.path())))
        };
        for waits in 0.. {
            if !left_behind()? {
                break;
            }
            ensure!(waits < 1000, "a worker has outlived the daemon by ten seconds");
            thread::sleep(Duration::from_millis(10));
        }
        *process = serve(&self.racewalk, self.folder.path(), &self.address)?.0;
        Ok(workers.len())
    }

    fn name(&self) -> &std::ffi::OsStr {
        self.folder.path().file_name().unwrap_or_default()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if let Ok(process) = self.process.get_mut() {
            _ = process.kill();
            _ = process.wait();
        }
    }
}

fn serve(racewalk: &Path, folder: &Path, address: &str) -> Result<(Child, String)> {
    let (mut command, log) = (Command::new(racewalk), folder.join("log"));
    command.args(["serve", "--data", ".", "--listen", address]).current_dir(folder);
    let mut process = command.stdout(Stdio::piped()).stderr(File::create(&log)?).spawn()?;
    let line = BufReader::new(process.stdout.take().context("no pipe")?).lines().next();
    let line = line.with_context(|| fs::read_to_string(log).unwrap_or_default())??;
    Ok((process, line.rsplit('/').next().unwrap_or_default().to_owned()))
}

/// A number from the kernel's page about a process.
fn status(pid: u32, label: &str) -> Option<u64> {
    let page = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    page.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

/// What a command prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
