//! A launch, as its JSON gives it. docs/checking.md describes each field.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::kernel::{Description, MAX_BLOCK_THREADS};

pub type Triple = [u32; 3];
/// By their offsets. The bytes between them are zero.
pub type Members = BTreeMap<u32, Value>;

/// How many workgroups run besides the first and the last, unless the launch names some.
const INNER_GROUPS: u64 = 4;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    pub block: Triple,
    pub grid: Triple,
    #[serde(default)]
    pub groups: Vec<Triple>,
    pub arguments: Vec<Value>,
    #[serde(default)]
    pub variables: BTreeMap<String, Contents>,
    /// None stands for all that there is, of which only what is written limits occupancy.
    #[serde(default = "no_bytes")]
    pub shared_bytes: Option<u32>,
    #[serde(default)]
    pub global_offset: Triple,
    #[serde(default = "usual_step_limit")]
    pub step_limit: u64,
    #[serde(default = "usual_reach")]
    pub reach: [u64; 2],
    #[serde(default)]
    pub fill: u8,
    #[serde(default)]
    pub invented: bool,
    #[serde(default)]
    pub time: bool,
    pub own_share: Option<f64>,
    #[serde(default)]
    pub read: BTreeMap<String, u32>,
    #[serde(default)]
    pub listing: bool,
}

fn no_bytes() -> Option<u32> {
    Some(0)
}

fn usual_step_limit() -> u64 {
    3_000_000
}

fn usual_reach() -> [u64; 2] {
    [1 << 26, 1 << 30]
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Value {
    I8(i128),
    I16(i128),
    I32(i128),
    I64(i128),
    F32(f64),
    F64(f64),
    Buffer(Buffer),
    Pointer {
        to: String,
        #[serde(default)]
        offset: i64,
    },
    /// A pointer to so many bytes of shared memory, or to an even share of all.
    Shared(Option<u32>),
    Struct(Members),
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Buffer {
    pub contents: Contents,
    pub size: Option<u64>,
    pub name: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Contents {
    Generated(crate::contents::Generator),
    /// Its bytes, over and over.
    File(PathBuf),
    Struct(Members),
}

/// The first and the last workgroup, and some that lie evenly between them in each dimension.
fn spread_over(grid: Triple) -> Vec<Triple> {
    let inner = (0..INNER_GROUPS).map(|n| {
        std::array::from_fn(|axis| {
            let place = 2 * ((n + axis as u64) % INNER_GROUPS) + 1;
            (u64::from(grid[axis]) * place / (2 * INNER_GROUPS)) as u32
        })
    });
    let mut groups: Vec<_> = inner.chain([[0; 3], grid.map(|size| size - 1)]).collect();
    groups.sort_by_key(|&[x, y, z]| [z, y, x]);
    groups.dedup();
    groups
}

impl Launch {
    pub fn threads(&self) -> u32 {
        self.block.iter().fold(1, |all, &size| all.saturating_mul(size))
    }

    /// Refuses a launch that the kernel can't be given, and chooses workgroups if it names none.
    pub fn completed(mut self, kernel: &Description) -> Result<Launch> {
        let Launch { block, grid, .. } = self;
        ensure!(
            (1..=MAX_BLOCK_THREADS).contains(&self.threads()),
            "a block has 1 to {MAX_BLOCK_THREADS} threads, not {block:?}"
        );
        ensure!(!grid.contains(&0), "the grid {grid:?} is empty");
        let most = kernel.max_grid_threads;
        ensure!(
            (0..3).all(|axis| u64::from(grid[axis]) * u64::from(block[axis]) <= most),
            "a grid of {grid:?} blocks of {block:?} has over {most} threads in one dimension"
        );
        for group in &self.groups {
            let is_inside = (0..3).all(|axis| group[axis] < grid[axis]);
            ensure!(is_inside, "the workgroup {group:?} is outside the grid {grid:?}");
        }
        let (given, wanted) = (self.arguments.len(), kernel.parameters.len());
        ensure!(given == wanted, "{} takes {wanted} arguments, not {given}", kernel.symbol);
        let is_share = self.own_share.is_none_or(|share| (0.0..=1.0).contains(&share));
        ensure!(is_share, "own_share must be from 0 to 1");
        if self.groups.is_empty() {
            self.groups = spread_over(grid);
        }
        Ok(self)
    }
}
