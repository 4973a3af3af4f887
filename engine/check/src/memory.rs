//! How much memory a job may use.

use std::fs;
use std::path::Path;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The bytes that one job may use by default: most of what the machine and this process's cgroups have free.
pub fn default_memory() -> u64 {
    let machine =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    let membership = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    // A process that may open no file is told that the machine has no memory at all.
    let machine = machine.ok().filter(|machine| machine.total_memory() > 0);
    let on_machine = machine.map_or(u64::MAX, |machine| machine.available_memory());
    let free = cgroup_room(Path::new("/sys/fs/cgroup"), &membership).min(on_machine);
    // A table that grows is mapped twice for a while, and stacks and the allocator reserve far more than they use.
    let free = free.min(address_space(&fs::read_to_string("/proc/self/limits").unwrap_or_default()) / 3);
    // The rest is for page tables, the allocator's slack and the process's neighbours.
    free / 8 * 7
}

/// What `ulimit -v` allows, as batch systems often set it. `limits` is the text of `/proc/self/limits`.
fn address_space(limits: &str) -> u64 {
    let soft = |line: &str| line.strip_prefix("Max address space")?.split_whitespace().next()?.parse().ok();
    limits.lines().find_map(soft).unwrap_or(u64::MAX)
}

/// The least room that any cgroup above the process has left. `membership` is the text of `/proc/self/cgroup`.
///
/// Limits are often set on an ancestor, as systemd and Slurm do, and a container sees its own cgroup as the root.
fn cgroup_room(root: &Path, membership: &str) -> u64 {
    let mut room = u64::MAX;
    for line in membership.lines() {
        let mut fields = line.splitn(3, ':').skip(1);
        let (Some(controllers), Some(path)) = (fields.next(), fields.next()) else { continue };
        let (mount, limit, usage, cache) = match controllers {
            "" => ("", "memory.max", "memory.current", "inactive_file "),
            _ if controllers.split(',').any(|name| name == "memory") => {
                ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file ")
            }
            _ => continue,
        };
        for group in Path::new(path.trim_start_matches('/')).ancestors() {
            let read = |file: &str| fs::read_to_string(root.join(mount).join(group).join(file)).unwrap_or_default();
            // Version 1 writes "no limit" as a number near 2^63.
            let Some(limit) = read(limit).trim().parse::<u64>().ok().filter(|&limit| limit < 1 << 62) else { continue };
            let used: u64 = read(usage).trim().parse().unwrap_or(0);
            let reclaimable =
                read("memory.stat").lines().find_map(|line| line.strip_prefix(cache)?.parse::<u64>().ok());
            room = room.min(limit.saturating_sub(used.saturating_sub(reclaimable.unwrap_or(0))));
        }
    }
    room
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room(membership: &str, files: &[(&str, &str)]) -> u64 {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        cgroup_room(root.path(), membership)
    }

    #[test]
    fn an_ancestor_limit_counts_and_cache_is_free() {
        let files = [
            ("slice/job/memory.max", "max\n"),
            ("slice/memory.max", "1000\n"),
            ("slice/memory.current", "700\n"),
            ("slice/memory.stat", "anon 400\ninactive_file 300\n"),
        ];
        assert_eq!(room("0::/slice/job\n", &files), 600);
    }

    #[test]
    fn a_container_finds_its_version_1_limit_at_the_root() {
        let files = [("memory/memory.limit_in_bytes", "500\n"), ("memory/memory.usage_in_bytes", "100\n")];
        assert_eq!(room("5:cpu:/docker/abc\n4:memory:/docker/abc\n", &files), 400);
    }

    #[test]
    fn the_soft_limit_on_address_space_counts() {
        assert_eq!(address_space("Max open files  1024  4096  files\nMax address space  900  unlimited  bytes\n"), 900);
        assert_eq!(address_space("Max address space  unlimited  unlimited  bytes\n"), u64::MAX);
    }

    #[test]
    fn no_limit_is_no_limit() {
        assert_eq!(room("4:memory:/\n0::/\n", &[("memory/memory.limit_in_bytes", "9223372036854771712\n")]), u64::MAX);
    }
}
