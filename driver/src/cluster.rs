//! A command as one of several processes.

use statewave::text::{Source, fingerprint};
use statewave::{Cluster, ClusterError, Error, Peers, Search};

use crate::answer::{Answer, Detail};
use crate::commands::explore::Census;
use crate::erased::Prepared;
use crate::job::Job;

/// This process's part in the commands of a [`Job`]. Each gives a record for each instance, once
/// every process has succeeded with them all. Only those of process 0 are written out in full.
#[derive(Debug)]
pub struct Membership<'a> {
    job: &'a Job,
    cluster: Cluster,
}

type Work<'a, T> = &'a dyn Fn(&dyn Prepared, &mut Peers, &Search) -> Result<T, Error>;

impl Job {
    /// Takes part in a cluster, whose processes must all have this spec, these settings and the
    /// `input` that was read. Nothing is opened yet.
    ///
    /// # Errors
    /// If a file that the input names can no longer be read.
    pub fn join(&self, cluster: Cluster, input: &Source) -> Result<Membership<'_>, Error> {
        let driver = &self.driver;
        let params = driver.spec.params_text(&driver.settings);
        let cluster = cluster
            .threads(driver.options.threads())
            .cancelled_by(&driver.host.interruption())
            .agree_on("program version", env!("CARGO_PKG_VERSION"))
            .agree_on("spec", &driver.spec.rules_name())
            .agree_on("settings", params.replace('\n', " ").trim_end())
            .agree_on("input", &fingerprint(input.text().trim_end().as_bytes()))
            .agree_on("set of files that the input names", &driver.fingerprint(input)?);
        Ok(Membership { job: self, cluster })
    }
}

impl Membership<'_> {
    /// As [`Job::run`], but a limit is an error.
    ///
    /// # Errors
    /// The first failure of any process.
    pub fn run(&self, detail: Detail) -> Result<Vec<Answer>, ClusterError> {
        self.each(&|prepared, peers, search| prepared.solve_among(peers, search, detail))
    }

    /// As [`Job::explore`] with no further questions, but a limit is an error.
    ///
    /// # Errors
    /// The first failure of any process.
    pub fn explore(&self) -> Result<Vec<Census>, ClusterError> {
        self.each(&|prepared, peers, search| {
            Ok(Census { layers: prepared.explore_among(peers, search)?, ..Census::default() })
        })
    }

    fn each<T>(&self, work: Work<'_, T>) -> Result<Vec<T>, ClusterError> {
        let (job, folders) = (self.job, self.job.folders(false));
        let results = self.cluster.run(|peers| {
            let each = job.instances.iter().enumerate().map(|(index, instance)| {
                let search = match folders {
                    Some(folders) => folders.apply(job.start(), index, &job.input_name),
                    // The spec's solver and store are those for one machine.
                    None => job.driver.given.choose(job.start()),
                };
                work(&*instance.prepare(&search)?, peers, &search)
            });
            each.collect()
        });
        folders.inspect(|folders| match &results {
            Err(ClusterError::Local(error)) => folders.finish(Some(error)),
            _ => folders.finish(None),
        });
        results
    }
}
