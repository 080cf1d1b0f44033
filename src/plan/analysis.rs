//! A body's accesses and their groups.

use super::access::{Access, accesses};
use super::group::{Group, groups};
use super::neighbours::locate;
use crate::address::{Decomposer, Options};
use crate::ir::{Body, Oracle};

pub struct Analysis<'a> {
    pub decomposer: Decomposer<'a>,
    pub accesses: Vec<Access>,
    pub groups: Vec<Group>,
    pub assume_no_wrap: bool,
}

impl<'a> Analysis<'a> {
    pub fn new(body: &'a Body, oracle: &'a dyn Oracle, assume_no_wrap: bool) -> Self {
        let accesses = accesses(body, oracle);
        let promised: Vec<_> =
            accesses.iter().filter(|_| assume_no_wrap).map(|access| access.address).collect();
        let mut decomposer =
            Decomposer::new(body, oracle, Options { recurrences: true, promised: &promised });
        let mut groups = groups(&mut decomposer, &accesses);
        locate(&decomposer, &mut groups);
        Self { decomposer, accesses, groups, assume_no_wrap }
    }
}
