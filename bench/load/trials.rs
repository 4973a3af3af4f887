//! The trials. Each prints its figures and says whether they meet its target. A wrong answer is an error.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::classroom::Classroom;
use crate::daemon::{Daemon, output};

const MOST_WAIT: Duration = Duration::from_secs(2);
const LEAST_LEAD: f64 = 50.0;
/// The growth that still counts as flat: 256 bytes a job would exceed it.
const MOST_GROWTH_KIB: u64 = 2000;

/// How many commands are under way at a time when load is steady, and how many users share them.
const CLIENTS: usize = 8;
const USERS: usize = 40;

pub struct Trials {
    pub racewalk: PathBuf,
    pub classroom: Classroom,
    /// What every count is divided by.
    pub divisor: usize,
}

/// Does each numbered piece of work on one of some threads. The results come in no order.
fn in_parallel<T: Send>(threads: usize, pieces: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    let next = AtomicUsize::new(0);
    let share = || -> Result<Vec<T>> {
        std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&piece| piece < pieces).map(&work).collect()
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..threads).map(|_| scope.spawn(share)).collect();
        let shares: Result<Vec<_>> = threads.into_iter().map(|thread| thread.join().unwrap()).collect();
        Ok(shares?.into_iter().flatten().collect())
    })
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let started = Instant::now();
    work().map(|_| started.elapsed())
}

fn percentile(times: &mut [Duration], percent: usize) -> Duration {
    times.sort();
    times[(times.len() * percent).div_ceil(100) - 1]
}

impl Trials {
    /// The time from starting a client until it has printed the right answer.
    fn check(&self, daemon: &Daemon, token: &str, job: usize) -> Result<Duration> {
        timed(|| self.classroom.expect(job, daemon.client(token, &["check"]).arg(self.classroom.model(job))))
    }

    fn steady(&self, daemon: &Daemon, users: &[String], jobs: usize) -> Result<Duration> {
        timed(|| in_parallel(CLIENTS, jobs, |job| self.check(daemon, &users[job % users.len()], job)))
    }

    pub fn class(&self) -> Result<bool> {
        let (students, mut met) = (100 / self.divisor, true);
        for stuck in [0, students / 10] {
            let daemon = Daemon::start(&self.racewalk)?;
            let (users, bell) = (daemon.add_users(students + stuck)?, Barrier::new(students + stuck));
            daemon.submit_endless(&daemon.admin)?;
            thread::sleep(Duration::from_secs(1));
            let times = in_parallel(users.len(), users.len(), |user| {
                bell.wait();
                let token = &users[user];
                if user < stuck {
                    daemon.submit_endless(token).map(|()| None)
                } else {
                    self.check(&daemon, token, user).map(Some)
                }
            })?;
            ensure!(daemon.states(&daemon.admin)? == ["running"], "the large job did not run throughout");
            let mut times: Vec<_> = times.into_iter().flatten().collect();
            let [median, most, worst] = [50, 95, 100].map(|percent| percentile(&mut times, percent));
            println!(
                "class: {students} users at once, beside a large job and {stuck} more users with endless models: \
                 all right, median {median:.2?}, 95th percentile {most:.2?}, worst {worst:.2?}"
            );
            met &= most < MOST_WAIT;
        }
        Ok(met)
    }

    pub fn throughput(&self) -> Result<bool> {
        let (daemon, jobs) = (Daemon::start(&self.racewalk)?, 3000 / self.divisor);
        let ours = jobs as f64 / self.steady(&daemon, &daemon.add_users(USERS)?, jobs)?.as_secs_f64();
        let cores = thread::available_parallelism()?.get();
        let runs = cores * (15 / self.divisor);
        let spin = |job| {
            let folder = TempDir::new()?;
            let said = output(Command::new("spin").arg("-run").arg(self.classroom.model(job)).current_dir(&folder))?;
            ensure!(said.contains("errors:"), "spin -run did not finish:\n{said}");
            Ok(())
        };
        let theirs = runs as f64 / timed(|| in_parallel(cores, runs, spin))?.as_secs_f64();
        println!(
            "throughput: {ours:.0} jobs a second over {jobs} jobs; spin -run on {cores} cores: {theirs:.2} over {runs}; \
             {:.0} times as many",
            ours / theirs
        );
        Ok(ours >= LEAST_LEAD * theirs)
    }

    pub fn crashes(&self) -> Result<bool> {
        let (daemon, jobs, kills) = (Daemon::start(&self.racewalk)?, 1000 / self.divisor, 20 / self.divisor);
        let (users, workers) = (daemon.add_users(USERS)?, AtomicUsize::new(0));
        // So that there is a worker that would never end by itself.
        daemon.submit_endless(&daemon.admin)?;
        let acknowledged = in_parallel(CLIENTS, jobs, |job| {
            let period = jobs / kills;
            if job % period == period / 2 {
                workers.fetch_add(daemon.crash()?, Relaxed);
            }
            // A client gives up at once if there is no server when it starts, and then a user would try again.
            for _ in 0..3000 {
                match output(daemon.client(&users[job % USERS], &["submit"]).arg(self.classroom.model(job))) {
                    Err(error) if error.to_string().contains("cannot reach") => {
                        thread::sleep(Duration::from_millis(10))
                    }
                    submitted => return Ok((job, submitted?)),
                }
            }
            anyhow::bail!("the daemon has not come back")
        })?;
        in_parallel(CLIENTS, jobs, |index| {
            let (job, id) = &acknowledged[index];
            self.classroom.expect(*job, &mut daemon.client(&users[job % USERS], &["watch", id]))
        })?;
        let stored = users.iter().map(|user| Ok(daemon.states(user)?.len())).sum::<Result<usize>>()?;
        ensure!(stored == jobs, "{jobs} submissions made {stored} jobs");
        println!(
            "crashes: {jobs} jobs and {kills} kills: all right, none twice, and none of {} workers left behind",
            workers.into_inner()
        );
        Ok(true)
    }

    pub fn flood(&self) -> Result<bool> {
        let (daemon, endless) = (Daemon::start(&self.racewalk)?, 200 / self.divisor);
        let (users, length) = (daemon.add_users(2)?, Duration::from_secs(20) / self.divisor as u32);
        let mut times = Vec::new();
        thread::scope(|scope| {
            let flood = scope.spawn(|| in_parallel(CLIENTS, endless, |_| daemon.submit_endless(&users[0])));
            let started = Instant::now();
            while started.elapsed() < length || !flood.is_finished() {
                times.push(self.check(&daemon, &users[1], times.len())?);
                thread::sleep(Duration::from_millis(50));
            }
            flood.join().unwrap()
        })?;
        let unfinished =
            daemon.states(&users[0])?.iter().filter(|&state| state == "queued" || state == "running").count();
        let [median, worst] = [50, 100].map(|percent| percentile(&mut times, percent));
        println!(
            "flood: {endless} endless jobs, {unfinished} of them still unfinished; another user's {} small jobs: \
             median {median:.2?}, worst {worst:.2?}",
            times.len()
        );
        Ok(worst < MOST_WAIT)
    }

    pub fn memory(&self) -> Result<bool> {
        let (daemon, stretch) = (Daemon::start(&self.racewalk)?, 2000 / self.divisor);
        let users = daemon.add_users(USERS)?;
        let sizes = (0..5).map(|_| self.steady(&daemon, &users, stretch).and_then(|_| daemon.resident_kibibytes()));
        let sizes = sizes.collect::<Result<Vec<_>>>()?;
        println!("memory: the daemon's resident KiB after each {stretch} jobs: {sizes:?}");
        Ok(sizes[4] <= sizes[0] + MOST_GROWTH_KIB)
    }
}
