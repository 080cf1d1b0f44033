//! Work limits. Past one, a value is opaque or an opportunity is passed over; no result is wrong.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    Terms,
    /// It bounds all recursion over terms.
    Nesting,
    Factors,
    Incoming,
    Ancestors,
    Loops,
    Recomputed,
    CountedLoops,
    CountedDepth,
    Condition,
    Ranged,
    Guarded,
}

impl Limit {
    const fn entry(self) -> (usize, &'static str, &'static str) {
        const OPAQUE: &str = "so it is not taken apart completely";
        const UNCOUNTED: &str = "so the estimate does not count trips";
        match self {
            Self::Terms => (64, "an address has more than {} terms", OPAQUE),
            Self::Nesting => (32, "an address nests more than {} deep", OPAQUE),
            Self::Factors => (16, "a product has more than {} factors", OPAQUE),
            Self::Incoming => (64, "a phi has more than {} incoming edges", OPAQUE),
            Self::Ancestors => (
                256,
                "an address is computed from more than {} values",
                "so the farthest are not reused",
            ),
            Self::Loops => (
                32,
                "more than {} loops hold many registers",
                "so nothing is recomputed in the others",
            ),
            Self::CountedLoops => (64, "a function has more than {} loops", UNCOUNTED),
            Self::CountedDepth => (8, "loops nest more than {} deep", UNCOUNTED),
            Self::Condition => {
                (128, "a condition ends a chain of more than {} instructions", UNCOUNTED)
            }
            Self::Ranged => (
                16384,
                "a function has more than {} values",
                "so its index arithmetic is not narrowed",
            ),
            Self::Guarded => {
                (96, "indices rest on more than {} values of the launch", "so there is no guard")
            }
            Self::Recomputed => (
                4096,
                "a loop reads more than {} invariant values",
                "so the others are not recomputed",
            ),
        }
    }

    pub const fn most(self) -> usize {
        self.entry().0
    }

    pub fn message(self) -> String {
        let (most, cause, effect) = self.entry();
        format!("{}, {effect}", cause.replace("{}", &most.to_string()))
    }
}
