//! Making a new file pass for an old one. On Linux an access list is an extended attribute.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, fchown};

use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fremovexattr, fsetxattr};
use rustix::io::Errno;

/// The most bytes that the kernel allows for a list of names, or for a value.
const LONGEST: usize = 1 << 16;

/// Gives `new` the owner, the attributes and the mode of `old`, or fails if it cannot have them all.
pub(super) fn copy(old: &File, new: &File) -> io::Result<()> {
    let known = old.metadata()?;
    if known.nlink() > 1 {
        return Err(ErrorKind::TooManyLinks.into());
    }
    fchown(new, Some(known.uid()), Some(known.gid()))?;
    let (kept, mut value) = (names(old)?, vec![0; LONGEST]);
    // A new file inherits its folder's default access list.
    for name in names(new)?.iter().filter(|name| !kept.contains(name)) {
        fremovexattr(new, &name[..])?;
    }
    for name in &kept {
        let len = fgetxattr(old, &name[..], &mut value[..])?;
        fsetxattr(new, &name[..], &value[..len], XattrFlags::empty())?;
    }
    new.set_permissions(known.permissions())
}

fn names(file: &File) -> io::Result<Vec<Vec<u8>>> {
    let mut list = vec![0; LONGEST];
    let len = match flistxattr(file, &mut list[..]) {
        Err(Errno::NOTSUP) => 0,
        len => len?,
    };
    Ok(list[..len]
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty())
        .map(Vec::from)
        .collect())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::files::write_whole;

    /// An access list that lets user 1234 read and write, and the group do nothing.
    fn access_list() -> Vec<u8> {
        let entries = [(1, 6, -1), (2, 6, 1234), (4, 0, -1), (16, 6, -1), (32, 0, -1)];
        let entry = |(tag, rights, id): (i32, i32, i32)| [tag | rights << 16, id];
        [2].into_iter()
            .chain(entries.into_iter().flat_map(entry))
            .flat_map(i32::to_le_bytes)
            .collect()
    }

    /// A name and its value.
    type Attribute = (Vec<u8>, Vec<u8>);

    fn rights(path: &Path) -> (u32, Vec<Attribute>) {
        let file = File::open(path).unwrap();
        let with_value = |name: Vec<u8>| {
            let mut value = vec![0; LONGEST];
            let len = fgetxattr(&file, &name[..], &mut value[..]).unwrap();
            (name, value[..len].to_vec())
        };
        let mut attributes: Vec<_> = names(&file).unwrap().into_iter().map(with_value).collect();
        attributes.sort();
        (file.metadata().unwrap().mode(), attributes)
    }

    #[test]
    fn a_file_that_is_written_over_neither_loses_nor_gains_rights() {
        let folder = tempfile::tempdir().unwrap();
        let [listed, plain] = ["listed", "plain"].map(|name| folder.path().join(name));
        for path in [&listed, &plain] {
            std::fs::write(path, "old").unwrap();
        }
        for (path, name, value) in [
            (&*listed, "system.posix_acl_access", access_list()),
            (&listed, "user.origin", b"round 2".to_vec()),
            (folder.path(), "system.posix_acl_default", access_list()),
        ] {
            let set = rustix::fs::setxattr(path, name, &value, XattrFlags::empty());
            assert!(matches!(set, Ok(()) | Err(Errno::NOTSUP)), "{set:?}");
        }
        for path in [&listed, &plain] {
            let before = rights(path);
            write_whole(path, b"newer").unwrap();
            assert_eq!((rights(path), std::fs::read(path).unwrap()), (before, b"newer".to_vec()));
        }
    }
}
