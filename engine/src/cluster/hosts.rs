use std::num::NonZero;

use crate::Error;
use crate::text::{Source, quote};

/// Each process has two sockets and three threads for every other.
const MOST: usize = 1024;

/// The addresses in a hosts file, which must have one for `process`.
pub(super) fn read(source: &Source, process: usize) -> Result<Vec<String>, Error> {
    let (mut reader, mut hosts) = (source.reader(), Vec::new());
    while let Some(line) = reader.line() {
        let address = line.text.split('#').next().unwrap_or_default().trim_end();
        let fault = match hosts.iter().position(|host| host == address) {
            _ if address.is_empty() => continue,
            _ if !is_address(address) => {
                format!(
                    "expected `host:port` with a port from 1 to 65535, found {}",
                    quote(address)
                )
            }
            Some(other) => format!("process {other} already has the address {}", quote(address)),
            None if hosts.len() == MOST => format!("a cluster has at most {MOST} processes"),
            None => {
                hosts.push(address.to_owned());
                continue;
            }
        };
        return Err(reader.error(line.offset, fault));
    }
    match hosts.len() {
        0 => Err(reader.expected("a `host:port` for each process")),
        len if process >= len => Err(Error::input(format!(
            "there is no process {process}: those in {} are numbered from 0 to {}",
            source.name().escape_debug(),
            len - 1
        ))),
        _ => Ok(hosts),
    }
}

/// Whether only this machine can reach an address. What a name stands for may change, so none counts
/// but `localhost`.
pub(super) fn is_loopback(address: &str) -> bool {
    address.parse::<std::net::SocketAddr>().is_ok_and(|address| address.ip().is_loopback())
        || address.rsplit_once(':').is_some_and(|(host, _)| host.eq_ignore_ascii_case("localhost"))
}

fn is_address(text: &str) -> bool {
    let is_name = |host: &str| {
        !host.is_empty() && host.chars().all(|ch| ch.is_ascii_alphanumeric() || "-._".contains(ch))
    };
    text.rsplit_once(':').is_some_and(|(host, port)| {
        port.parse::<NonZero<u16>>().is_ok()
            && (is_name(host) || text.parse::<std::net::SocketAddr>().is_ok())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hosts(text: &str, process: usize) -> Result<Vec<String>, String> {
        read(&Source::new("hosts", text), process).map_err(|error| error.to_string())
    }

    #[test]
    fn comments_and_blank_lines_are_skipped() {
        let text = "# rack 1\r\n node-a:2101 \r\n\r\n10.0.0.2:2101 # spare\r\n[::1]:7";
        assert_eq!(hosts(text, 2).unwrap(), ["node-a:2101", "10.0.0.2:2101", "[::1]:7"]);
    }

    #[test]
    fn only_addresses_of_this_machine_alone_are_loopback() {
        assert!(
            ["127.0.0.1:1", "127.8.0.2:1", "[::1]:1", "LocalHost:1"].into_iter().all(is_loopback)
        );
        assert!(
            !["0.0.0.0:1", "[::]:1", "192.0.2.1:1", "localhost.example:1"]
                .into_iter()
                .any(is_loopback)
        );
    }

    #[test]
    fn faults_are_named_with_their_line() {
        for bad in ["b", "b:", ":1", "b:0", "b:65536", "b:1 c:2", "http://b:1", "::1:7", "a:1"] {
            let message = hosts(&format!("a:1\n{bad}\n"), 0).unwrap_err();
            assert!(message.contains("hosts:2:1"), "{message}");
        }
        assert!(hosts("", 0).unwrap_err().contains("an empty file"));
        assert!(hosts("a:1\nb:1", 2).unwrap_err().contains("from 0 to 1"));
    }

    #[test]
    fn mutated_files_give_addresses_or_an_error() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut text: Vec<char> = "a:1\n[::1]:22 # b\n".chars().collect();
            for _ in 0..3 {
                let at = random.usize(..text.len());
                text[at] = random.choice(['\n', ':', '#', ' ', '0', 'é', '\u{feff}']).unwrap();
            }
            let found = hosts(&String::from_iter(text), 0).unwrap_or_default();
            assert!(found.iter().all(|host| is_address(host)));
        }
    }
}
