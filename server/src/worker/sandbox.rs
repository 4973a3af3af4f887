//! What a worker gives up before it reads a model.
//!
//! The engine runs machine code made from a stranger's text, so a mistake in it must not open the server to them.

use std::fs::File;

use racewalk_proto::v1;

use crate::Fault;

/// What [`enter`] knows a file by.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn handle(file: &File) -> u64 {
    #[cfg(unix)]
    return std::os::fd::AsRawFd::as_raw_fd(file) as u64;
    #[cfg(not(unix))]
    0
}

/// Confines this process, which must still have only one thread. It may go on using these `files`.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn enter(limits: &v1::Limits, files: &[u64]) -> Result<(), Fault> {
    #[cfg(unix)]
    limit_resources(limits)?;
    #[cfg(target_os = "linux")]
    linux::enter(files)?;
    Ok(())
}

/// The watchdog holds a worker to the memory that it touches. This bounds what it can map between two looks.
#[cfg(unix)]
fn limit_resources(limits: &v1::Limits) -> std::io::Result<()> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let lower = |resource, most: u64| {
        let most = Some(most.min(getrlimit(resource).current.unwrap_or(u64::MAX)));
        setrlimit(resource, Rlimit { current: most, maximum: most })
    };
    // A core file would hold the model.
    lower(Resource::Core, 0)?;
    if let Some(memory) = limits.memory_bytes {
        // Stacks are mapped whole, and a growing table or vector is mapped before it is touched.
        let stacks = (u64::from(limits.threads()) + 2) * racewalk_check::STACK_BYTES as u64;
        lower(Resource::Data, 3 * (memory + super::OVERHEAD_BYTES) + stacks)?;
        // The engine keeps well below this: a snapshot holds its memory and a spilled frontier of four times as much.
        lower(Resource::Fsize, 8 * (memory + super::OVERHEAD_BYTES))?;
    }
    Ok(())
}

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::BTreeMap;

    use rustix::process::{Signal, set_parent_process_death_signal};
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
    };

    use crate::Fault;

    /// Memory, threads and clocks. None opens a file or a socket.
    const ALLOWED: &[libc::c_long] = &[
        libc::SYS_brk,
        libc::SYS_clock_gettime,
        libc::SYS_clock_nanosleep,
        libc::SYS_exit,
        libc::SYS_exit_group,
        libc::SYS_futex,
        libc::SYS_get_mempolicy,
        libc::SYS_getpid,
        libc::SYS_getrandom,
        libc::SYS_gettid,
        libc::SYS_madvise,
        libc::SYS_mbind,
        libc::SYS_membarrier,
        libc::SYS_mprotect,
        libc::SYS_mremap,
        libc::SYS_munmap,
        libc::SYS_nanosleep,
        libc::SYS_restart_syscall,
        libc::SYS_rseq,
        libc::SYS_rt_sigaction,
        libc::SYS_rt_sigprocmask,
        libc::SYS_rt_sigreturn,
        libc::SYS_sched_getaffinity,
        libc::SYS_sched_yield,
        libc::SYS_set_robust_list,
        libc::SYS_sigaltstack,
    ];

    /// What it may do with the files of its checkpoint.
    const ON_FILES: &[libc::c_long] =
        &[libc::SYS_fdatasync, libc::SYS_ftruncate, libc::SYS_lseek, libc::SYS_read, libc::SYS_write];

    pub fn enter(files: &[u64]) -> Result<(), Fault> {
        // A closed pipe ends a worker too, but only one that still reads it.
        set_parent_process_death_signal(Some(Signal::KILL))?;
        // Only wishes. The system should kill a worker rather than the daemon, and `ps` should not call it `exe`.
        _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        _ = rustix::thread::set_name(c"racewalk-worker");
        restrict_calls(files)
    }

    /// Binds this thread, and those that it starts.
    fn restrict_calls(files: &[u64]) -> Result<(), Fault> {
        let mut rules: BTreeMap<_, _> = ALLOWED.iter().map(|&call| (call, Vec::new())).collect();
        let (thread, anonymous) = (libc::CLONE_THREAD as u64, libc::MAP_ANONYMOUS as u64);
        let on_files =
            ON_FILES.iter().flat_map(|&call| files.iter().map(move |&file| (call, 0, SeccompCmpOp::Eq, file)));
        let others = [
            // Only its own pipes, and no file that whoever started the daemon has left open.
            (libc::SYS_read, 0, SeccompCmpOp::Eq, 0),
            (libc::SYS_write, 0, SeccompCmpOp::Eq, 1),
            (libc::SYS_mmap, 3, SeccompCmpOp::MaskedEq(anonymous), anonymous),
            (libc::SYS_clone, 0, SeccompCmpOp::MaskedEq(thread), thread),
            // `abort` signals the process itself.
            (libc::SYS_tgkill, 0, SeccompCmpOp::Eq, std::process::id().into()),
        ];
        for (call, argument, comparison, value) in others.into_iter().chain(on_files) {
            let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)?;
            rules.entry(call).or_default().push(SeccompRule::new(vec![condition])?);
        }
        // With this error the C library falls back from `clone3`, whose flags a filter cannot see, to `clone`.
        let refusal = SeccompAction::Errno(libc::ENOSYS as u32);
        let filter = SeccompFilter::new(rules, refusal, SeccompAction::Allow, std::env::consts::ARCH.try_into()?)?;
        Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
    }

    #[cfg(test)]
    mod tests {
        use std::io::{Read, Write};
        use std::net::{TcpListener, TcpStream, UdpSocket};
        use std::process::Command;
        use std::sync::Arc;
        use std::{fs, thread};

        #[test]
        fn a_confined_thread_reaches_no_file_socket_or_program() {
            let (file, listener) = (tempfile::NamedTempFile::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
            let (path, address) = (file.path().to_owned(), listener.local_addr().unwrap());
            let left_open = Arc::new(file.reopen().unwrap());
            let attempts = move || {
                [
                    fs::read(&path).is_ok(),
                    fs::write(&path, "").is_ok(),
                    left_open.as_ref().read(&mut [0]).is_ok(),
                    left_open.as_ref().write(b"x").is_ok(),
                    TcpStream::connect(address).is_ok(),
                    UdpSocket::bind("127.0.0.1:0").is_ok(),
                    Command::new("true").status().is_ok(),
                ]
            };
            assert_eq!(attempts(), [true; 7]);
            let confined = thread::spawn(|| {
                super::restrict_calls(&[]).unwrap();
                thread::spawn(attempts).join().unwrap()
            });
            assert_eq!(confined.join().unwrap(), [false; 7]);
        }
    }
}
