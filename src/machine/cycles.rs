//! What one wave costs, and how those costs make a time.

use std::ops::{Index, IndexMut};

/// What the waves of a SIMD take turns at. A SIMD has only its share of what a unit or the whole GPU
/// has, so there a cycle counts several times.
#[derive(Clone, Copy, Debug)]
pub enum Pipe {
    /// AMD's vector ALU. On NVIDIA, the issue of any instruction.
    Vector,
    /// AMD's scalar unit, or NVIDIA's uniform datapath.
    Scalar,
    /// This and the next three are NVIDIA's.
    Integer,
    IntegerProduct,
    Double,
    /// Reciprocals, conversions and the like.
    Special,
    /// The unit's L1 cache. On NVIDIA it is the shared memory too.
    Access,
    Lds,
    /// The bandwidth of the L2 cache, for spills.
    Cache,
    /// That of memory, which only streamed data needs.
    Memory,
}

const PIPES: usize = Pipe::Memory as usize + 1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cycles {
    pub pipes: [f64; PIPES],
    /// From start to end, with no other wave on its SIMD.
    pub lone: f64,
    /// The part of `Access` that is for scratch memory. It adds no time.
    pub spills: f64,
}

impl Cycles {
    /// These pipes only divide up what is issued, and ptxas's schedule overlaps them.
    pub fn issue(&self) -> f64 {
        use Pipe::*;
        let pipes = [Vector, Integer, IntegerProduct, Double, Special];
        pipes.map(|it| self[it]).into_iter().fold(0.0, f64::max)
    }

    /// What each of so many waves adds to their SIMD's time, if starting one takes `dispatch`.
    ///
    /// No GPU overlaps its bounds perfectly. A second that is as high as the first adds a quarter, and
    /// one that is half as high adds 4%. Of all such norms, the cube fits timings of an MI300 best.
    pub fn time(&self, waves: f64, dispatch: f64) -> f64 {
        use Pipe::*;
        let others = [Scalar, Access, Lds, Cache, Memory].map(|it| self[it]);
        let first = [self.issue(), self.lone / waves, dispatch];
        // Nothing takes under a cycle.
        let bounds = || first.into_iter().chain(others).chain([1.0]);
        let most = bounds().fold(0.0, f64::max);
        most * bounds().map(|it| (it / most).powi(3)).sum::<f64>().cbrt()
    }

    pub(super) fn add(&mut self, other: Self, times: f64) {
        self.pipes.iter_mut().zip(other.pipes).for_each(|(sum, it)| *sum += it * times);
        self.lone += other.lone * times;
        self.spills += other.spills * times;
    }
}

impl Index<Pipe> for Cycles {
    type Output = f64;

    fn index(&self, pipe: Pipe) -> &f64 {
        &self.pipes[pipe as usize]
    }
}

impl IndexMut<Pipe> for Cycles {
    fn index_mut(&mut self, pipe: Pipe) -> &mut f64 {
        &mut self.pipes[pipe as usize]
    }
}
