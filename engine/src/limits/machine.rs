//! How much memory the process holds, and how much the machine would let it have.

use std::sync::LazyLock;

/// The resident size of this process, or 0 where the system does not tell.
pub(crate) fn resident() -> u64 {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64)
}

/// The resident size at which a search stops rather than exhaust the machine.
pub(crate) fn ceiling() -> u64 {
    static CEILING: LazyLock<u64> =
        LazyLock::new(|| available().map_or(u64::MAX, |free| resident() + free / 8 * 7));
    *CEILING
}

#[cfg(target_family = "wasm")]
fn available() -> Option<u64> {
    None
}

#[cfg(not(any(target_os = "linux", target_family = "wasm")))]
fn available() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.available_memory()).filter(|&bytes| bytes > 0)
}

#[cfg(target_os = "linux")]
fn available() -> Option<u64> {
    linux::available(&|path| std::fs::read_to_string(path).ok())
}

#[cfg(target_os = "linux")]
mod linux {
    use std::path::Path;

    type Read<'a> = &'a dyn Fn(&Path) -> Option<String>;

    /// The least that the machine, the process's control groups and `ulimit -v` or `-d` leave.
    pub fn available(read: Read<'_>) -> Option<u64> {
        let field = |path: &str, name| field(&read(Path::new(path))?, name);
        let machine = field("/proc/meminfo", "MemAvailable:").map(|kib| kib * 1024);
        // Address space is reserved ahead of use, so only a part of it can become resident.
        let address_space = |limit, used| {
            let used = field("/proc/self/status", used).unwrap_or(0) * 1024;
            Some(field("/proc/self/limits", limit)?.saturating_sub(used) / 2)
        };
        let all = address_space("Max address space", "VmSize:");
        let data = address_space("Max data size", "VmData:");
        [machine, all, data, control_groups(read)].into_iter().flatten().min()
    }

    fn control_groups(read: Read<'_>) -> Option<u64> {
        let groups = read(Path::new("/proc/self/cgroup"))?;
        let room = |line: &str| {
            let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
            // Past `memory.high` the kernel does not kill a process, but all but stops it.
            let (root, limits, used): (_, &[&str], _) = match controllers {
                "" => ("/sys/fs/cgroup", &["memory.max", "memory.high"], "anon "),
                "memory" => ("/sys/fs/cgroup/memory", &["memory.limit_in_bytes"], "total_rss "),
                _ => return None,
            };
            let room_in = |group: &Path| {
                let folder = Path::new(root).join(group);
                let limit = |name| field(&read(&folder.join(name))?, "");
                let limit = limits.iter().filter_map(limit).min()?;
                let used = read(&folder.join("memory.stat")).and_then(|stat| field(&stat, used));
                Some(limit.saturating_sub(used.unwrap_or(0)))
            };
            Path::new(group.trim_start_matches('/')).ancestors().filter_map(room_in).min()
        };
        groups.lines().filter_map(room).min()
    }

    fn field(text: &str, name: &str) -> Option<u64> {
        text.lines()
            .find_map(|line| line.strip_prefix(name))?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    }

    #[test]
    fn the_tightest_control_group_counts() {
        let files = [
            ("/proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n"),
            ("/proc/self/limits", "Max address space   unlimited   unlimited   bytes\n"),
            ("/proc/self/cgroup", "0::/jobs/one\n"),
            ("/sys/fs/cgroup/jobs/one/memory.max", "max\n"),
            ("/sys/fs/cgroup/jobs/memory.max", "5000\n"),
            ("/sys/fs/cgroup/jobs/memory.stat", "anon 1200\nfile 3000\n"),
            ("/sys/fs/cgroup/jobs/one/memory.high", "2000\n"),
        ];
        let with = |count: usize| {
            let file = |path: &Path| files[..count].iter().find(|file| path == Path::new(file.0));
            available(&|path| file(path).map(|file| file.1.to_owned()))
        };
        assert_eq!(with(4), Some(8000 * 1024));
        assert_eq!(with(6), Some(3800));
        assert_eq!(with(7), Some(2000));
    }
}
