//! How much memory the process holds, and how much the machine would let it have.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

/// The bytes of this process's files that lie on a file system in memory, such as tmpfs.
static FILES_IN_MEMORY: AtomicU64 = AtomicU64::new(0);

/// Counts some files in memory towards the [`resident`] size, for as long as it lives.
#[cfg(feature = "files")]
#[derive(Debug, Default)]
pub(crate) struct FilesInMemory(u64);

#[cfg(feature = "files")]
impl FilesInMemory {
    pub fn resize(&mut self, bytes: u64) {
        FILES_IN_MEMORY.fetch_add(bytes.wrapping_sub(self.0), Relaxed);
        self.0 = bytes;
    }
}

#[cfg(feature = "files")]
impl Drop for FilesInMemory {
    fn drop(&mut self) {
        self.resize(0);
    }
}

static MEASURE: OnceLock<fn() -> u64> = OnceLock::new();

/// Makes memory limits go by `measure`, such as the count that an allocator keeps, in place of the
/// resident size. Only the first call has an effect.
///
/// It is meant for WebAssembly. There the engine sees only the size of the linear memory, which
/// never shrinks, so what one search has freed would count against the next.
pub fn measure_memory_with(measure: fn() -> u64) {
    _ = MEASURE.set(measure);
}

/// The resident size of this process, or 0 where the system does not tell.
pub(crate) fn resident() -> u64 {
    MEASURE.get().map_or_else(of_the_system, |measure| measure()) + FILES_IN_MEMORY.load(Relaxed)
}

#[cfg(target_arch = "wasm32")]
fn of_the_system() -> u64 {
    const PAGE: u64 = 1 << 16;
    std::arch::wasm32::memory_size::<0>() as u64 * PAGE
}

#[cfg(not(target_arch = "wasm32"))]
fn of_the_system() -> u64 {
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
    use std::path::{Path, PathBuf};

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
        let mounts = read(Path::new("/proc/self/mountinfo"))?;
        let room = |line: &str| {
            let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
            // Past `memory.high` the kernel does not kill a process, but all but stops it.
            let (kind, limits, uses): (_, &[&str], _) = match controllers {
                "" => ("cgroup2", &["memory.max", "memory.high"], ["anon ", "shmem "]),
                _ if has_memory(controllers) => {
                    ("cgroup", &["memory.limit_in_bytes"], ["total_rss ", "total_shmem "])
                }
                _ => return None,
            };
            let room_in = |folder: PathBuf| {
                let limit = |name| field(&read(&folder.join(name))?, "");
                let limit = limits.iter().filter_map(limit).min()?;
                let stat = read(&folder.join("memory.stat")).unwrap_or_default();
                Some(limit.saturating_sub(uses.iter().filter_map(|name| field(&stat, name)).sum()))
            };
            let folders = mounts.lines().filter_map(|mount| folders(mount, kind, group));
            folders.flatten().filter_map(room_in).min()
        };
        groups.lines().filter_map(room).min()
    }

    /// Several controllers of version 1 may be mounted together, as in `cpu,memory`.
    fn has_memory(controllers: &str) -> bool {
        controllers.split(',').any(|controller| controller == "memory")
    }

    /// The folders of a group and its ancestors, if this line of `mountinfo` shows them.
    fn folders(mount: &str, kind: &str, group: &str) -> Option<Vec<PathBuf>> {
        let (place, system) = mount.split_once(" - ")?;
        let (mut place, mut system) = (place.split(' ').skip(3), system.split(' '));
        let (root, point) = (place.next()?, Path::new(place.next()?));
        let is_wanted = system.next()? == kind && (kind == "cgroup2" || has_memory(system.nth(1)?));
        // A container may see its own group as the root, under a name that it cannot match.
        let below = Path::new(group).strip_prefix(root).unwrap_or(Path::new(""));
        is_wanted.then(|| below.ancestors().map(|group| point.join(group)).collect())
    }

    fn field(text: &str, name: &str) -> Option<u64> {
        text.lines()
            .find_map(|line| line.strip_prefix(name))?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    }

    #[cfg(test)]
    fn with(files: &[(&str, &str)]) -> Option<u64> {
        let file = |path: &Path| files.iter().find(|file| path == Path::new(file.0));
        available(&|path| file(path).map(|file| file.1.to_owned()))
    }

    #[test]
    fn the_tightest_control_group_counts() {
        let files = [
            ("/proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n"),
            ("/proc/self/limits", "Max address space   unlimited   unlimited   bytes\n"),
            ("/proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"),
            ("/proc/self/cgroup", "0::/jobs/one\n"),
            ("/sys/fs/cgroup/jobs/one/memory.max", "max\n"),
            ("/sys/fs/cgroup/jobs/memory.max", "5000\n"),
            ("/sys/fs/cgroup/jobs/memory.stat", "anon 1000\nfile 3000\nshmem 200\n"),
            ("/sys/fs/cgroup/jobs/one/memory.high", "2000\n"),
        ];
        assert_eq!(with(&files[..5]), Some(8000 * 1024));
        assert_eq!(with(&files[..7]), Some(3800));
        assert_eq!(with(&files), Some(2000));
    }

    #[test]
    fn a_controller_of_version_1_is_found_wherever_it_is_mounted() {
        let mounts = "31 25 0:27 / /cg/pids rw - cgroup cgroup rw,pids\n\
                      32 25 0:28 /box /cg/cpu,memory rw shared:9 - cgroup cgroup rw,cpu,memory\n";
        let files = [
            ("/proc/self/mountinfo", mounts),
            ("/proc/self/cgroup", "5:pids:/box/job\n4:cpu,memory:/box/job\n"),
            ("/cg/cpu,memory/job/memory.limit_in_bytes", "7000\n"),
            ("/cg/cpu,memory/job/memory.stat", "rss 1\ntotal_rss 500\n"),
        ];
        assert_eq!(with(&files), Some(6500));
    }
}
