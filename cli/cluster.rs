//! `--hosts`: a command as one of several processes.

use std::path::PathBuf;
use std::time::Duration;

use statewave_driver::units;
#[cfg(feature = "cluster")]
use {
    crate::{console, exit::Exit, terminal::Terminal},
    statewave::{Cluster, ClusterError, Error, text::Source},
    statewave_driver::{Job, Membership},
};

#[cfg(feature = "cluster")]
const KEY_VARIABLE: &str = "STATEWAVE_CLUSTER_KEY";

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct ClusterArgs {
    /// Search breadth-first with the processes in this file, a host:port a line
    #[arg(long, value_name = "FILE", requires = "process", value_parser = hosts)]
    hosts: Option<PathBuf>,
    /// This process's place in the hosts file, from 0; process 0 prints the result
    #[arg(long, value_name = "I", requires = "hosts")]
    process: Option<usize>,
    /// The key that all processes share, needed beyond one machine [default: $STATEWAVE_CLUSTER_KEY]
    #[arg(long, value_name = "FILE", requires = "hosts")]
    key_file: Option<PathBuf>,
    /// How long to wait for the other processes to start [default: 60s]
    #[arg(long, value_name = "TIME", requires = "hosts", value_parser = units::parse_time)]
    wait: Option<Duration>,
}

fn hosts(path: &str) -> Result<PathBuf, &'static str> {
    cfg!(feature = "cluster").then(|| path.into()).ok_or(
        "this program was built without the feature `cluster`; \
         get it with `cargo install --path . --features cluster`",
    )
}

/// An error in a key's file must not show its line.
#[cfg(feature = "cluster")]
fn without_excerpt(error: Error) -> Error {
    match error {
        Error::Input { .. } => {
            Error::input("the key's file must be text, as `openssl rand -hex 32` writes")
        }
        error => error,
    }
}

impl ClusterArgs {
    /// Whether this process is the one to write the results.
    pub fn has_results(&self) -> bool {
        self.process.unwrap_or(0) == 0
    }

    /// `None` unless a cluster was asked for. `command` holds whatever else all must have alike.
    #[cfg(feature = "cluster")]
    pub fn join<'a>(
        &self,
        command: &str,
        terminal: &Terminal,
        job: &'a Job,
        input: &Source,
    ) -> Result<Option<Membership<'a>>, Error> {
        let (Some(hosts), Some(process)) = (&self.hosts, self.process) else { return Ok(None) };
        let cluster = Cluster::new(&terminal.open(hosts)?, process)?.agree_on("command", command);
        let key = match &self.key_file {
            Some(file) => Some(terminal.open(file).map_err(without_excerpt)?.text().to_owned()),
            None => std::env::var(KEY_VARIABLE).ok().filter(|key| !key.is_empty()),
        };
        let cluster = key.iter().try_fold(cluster, |cluster, key| cluster.key(key))?;
        job.join(self.wait.into_iter().fold(cluster, Cluster::wait), input).map(Some)
    }

    /// The records to print. Any other process than 0, and any after a failure, can only exit.
    #[cfg(feature = "cluster")]
    pub fn results<T>(&self, results: Result<Vec<T>, ClusterError>) -> Result<Vec<T>, Exit> {
        match results {
            Ok(results) if self.has_results() => Ok(results),
            Ok(_) => Err(Exit::OK),
            Err(ClusterError::Local(error)) => Err(console::failure(&error)),
            Err(error @ ClusterError::Stopped { limit, .. }) => {
                console::tell(error);
                Err(Exit::at(limit))
            }
            Err(error) => {
                console::tell(format!("error: {}", units::plain(&error.to_string())));
                Err(Exit::REFUSED)
            }
        }
    }
}
