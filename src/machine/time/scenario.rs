//! The one table of what a compiler can't know of a launch.

use crate::machine::marks::Version;

/// The most trips that a loop is assumed to have.
pub const MANY_TRIPS: u32 = 1024;

/// For loops whose count is not known: those of an outermost loop, and of one that is inside another.
pub const TRIPS: [(u32, u32); 6] =
    [(1, 1), (4, 4), (16, 16), (64, 64), (MANY_TRIPS, MANY_TRIPS), (MANY_TRIPS, 1)];

pub const WARM: Scenario = Scenario {
    trips: TRIPS[0],
    data: Data::InL2,
    busy: 1.0,
    idle_waves: 0.0,
    has_small_blocks: false,
    version: Version::Narrow,
};
pub const STREAMED: Scenario = Scenario { data: Data::Streamed, ..WARM };

/// Each of these is modelled at each number of trips.
const LAUNCHES: [Scenario; 8] = [
    WARM,
    STREAMED,
    Scenario { data: Data::InL1, ..WARM },
    Scenario { data: Data::Far, ..WARM },
    Scenario { busy: 0.5, ..WARM },
    Scenario { idle_waves: 0.75, ..WARM },
    Scenario { has_small_blocks: true, ..WARM },
    Scenario { version: Version::General, ..WARM },
];

/// Where loads find their words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    InL1,
    InL2,
    /// In memory, but waves share them, so only its latency counts.
    Far,
    /// Every word comes from memory or goes there, and takes of its bandwidth.
    Streamed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scenario {
    pub trips: (u32, u32),
    pub data: Data,
    /// The chance that a wave enters code which a branch may skip.
    pub busy: f64,
    /// The share of the waves that enter no such code, as those beyond the edge of an array.
    pub idle_waves: f64,
    /// Blocks have fewer threads than they may, so shared memory holds fewer waves.
    pub has_small_blocks: bool,
    /// Where a guard leads.
    pub version: Version,
}

impl Scenario {
    pub fn all() -> impl Iterator<Item = Self> {
        LAUNCHES.into_iter().flat_map(|it| TRIPS.map(|trips| Self { trips, ..it }))
    }

    /// A plan must gain in these, and must only not lose much in the others.
    pub fn is_usual(self) -> bool {
        [WARM, STREAMED].contains(&Self { trips: WARM.trips, ..self })
    }
}
