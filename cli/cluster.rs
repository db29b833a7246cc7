//! `--hosts`: a command as one of several processes.

use std::path::PathBuf;
use std::time::Duration;

use statewave::text::{Source, fingerprint};
use statewave::{Cluster, ClusterError, Error, Peers, Search, Tables};

use crate::args::SearchArgs;
use crate::disk::Folders;
use crate::erased::{Instances, Prepared};
use crate::exit::Exit;
use crate::job::Job;
use crate::{console, signals, units};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct ClusterArgs {
    /// Search breadth-first with the processes in this file, a host:port a line (trusted networks only)
    #[arg(long, value_name = "FILE", requires = "process")]
    hosts: Option<PathBuf>,
    /// This process's place in the hosts file, from 0; process 0 prints the result
    #[arg(long, value_name = "I", requires = "hosts")]
    process: Option<usize>,
    /// How long to wait for the other processes to start [default: 60s]
    #[arg(long, value_name = "TIME", requires = "hosts", value_parser = units::parse_time)]
    wait: Option<Duration>,
}

/// This process's part in a command.
pub(crate) struct Member<'a> {
    cluster: Cluster,
    is_first: bool,
    job: &'a Job,
    flags: &'a SearchArgs,
}

type Work<'a, T> = &'a dyn Fn(&dyn Prepared, &mut Peers, &Search) -> Result<T, Error>;

impl ClusterArgs {
    /// Whether this process is the one to write the results.
    pub fn has_results(&self) -> bool {
        self.process.unwrap_or(0) == 0
    }

    /// `None` unless a cluster was asked for. `command` holds whatever else all must have alike.
    pub fn member<'a>(
        &self,
        command: &str,
        job: &'a Job,
        flags: &'a SearchArgs,
        input: &Source,
    ) -> Result<Option<Member<'a>>, Error> {
        let (Some(hosts), Some(process)) = (&self.hosts, self.process) else { return Ok(None) };
        job.protect(hosts);
        let cluster = Cluster::new(&Source::open(hosts)?, process)?
            .threads(job.options.threads)
            .cancelled_by(signals::interruption())
            .agree_on("program version", env!("CARGO_PKG_VERSION"))
            .agree_on("command", command)
            .agree_on("spec", &job.spec.rules_name())
            .agree_on("settings", job.spec.settings(&flags.set).replace('\n', " ").trim_end())
            .agree_on("input", &fingerprint(input.text().trim_end().as_bytes()))
            .agree_on("set of files that the input names", &job.puzzle.fingerprint(input)?);
        let cluster = self.wait.into_iter().fold(cluster, Cluster::wait);
        Ok(Some(Member { cluster, is_first: process == 0, job, flags }))
    }
}

impl Member<'_> {
    /// Does `work` for each instance in turn. Process 0 gets the results once every process has
    /// succeeded with them all; otherwise nothing is left to do but exit.
    pub fn each<T>(
        &self,
        instances: &Instances<'_>,
        folders: Option<&Folders>,
        work: Work<'_, T>,
    ) -> Result<Vec<T>, Exit> {
        let tables = Tables::new();
        let results = self.cluster.run(|peers| {
            let search = || {
                // Like any flag, `--hosts` overrides the spec's choices.
                let search = self.job.options.start_with(&tables);
                let search = search.solver(self.flags.solver.unwrap_or_default());
                search.store(self.flags.store.unwrap_or_default())
            };
            let each = instances.iter().enumerate().map(|(index, instance)| {
                let search = folders.map_or_else(search, |folders| folders.apply(search(), index));
                work(&*instance.prepare(&search)?, peers, &search)
            });
            each.collect()
        });
        match results {
            Ok(results) if self.is_first => Ok(results),
            Ok(_) => Err(Exit::OK),
            Err(error) => Err(failure(&error)),
        }
    }
}

fn failure(error: &ClusterError) -> Exit {
    match error {
        ClusterError::Local(error) => console::failure(error),
        ClusterError::Stopped { limit, .. } => {
            console::tell(error);
            Exit::of(&Error::from(*limit))
        }
        _ => {
            console::tell(format!("error: {}", console::plain(&error.to_string())));
            Exit::REFUSED
        }
    }
}
