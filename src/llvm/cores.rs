//! Finds cores that the build lets trials use.

use std::sync::LazyLock;
use std::thread;

use jobserver::{Acquired, Client, FromEnvErrorKind};

enum Jobserver {
    None,
    Open(Client),
    /// The build has one, and has kept it from this command.
    Withheld,
}

static JOBSERVER: LazyLock<Jobserver> = LazyLock::new(|| {
    // The crate makes sure that the descriptors are a pipe's, and not the host's own files.
    match unsafe { Client::from_env_ext(true) }.client {
        Ok(client) => Jobserver::Open(client),
        Err(error) => match error.kind() {
            FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver => Jobserver::None,
            _ => Jobserver::Withheld,
        },
    }
});

/// Leave to use one core. A jobserver gets its token back when this is dropped.
pub struct Permit {
    _token: Option<Acquired>,
}

/// A core beside the `used` ones, if the build can spare one now.
pub fn borrow(used: usize) -> Option<Permit> {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    match &*JOBSERVER {
        _ if used >= *CORES => None,
        Jobserver::Open(client) => Some(Permit { _token: Some(client.try_acquire().ok()??) }),
        Jobserver::None => Some(Permit { _token: None }),
        Jobserver::Withheld => None,
    }
}
