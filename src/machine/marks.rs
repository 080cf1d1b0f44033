//! What the IR tells the model of time, in the names of its blocks.
//!
//! Both back ends copy a block's name into a comment, and no name changes an instruction.
//!
//! | Name | The block |
//! | --- | --- |
//! | `gepsink.7.16.16` | Number 7, in a loop of exactly, and of at most, so many trips. 0 is unknown. |
//! | `gepsink.narrow`, `gepsink.general` | The first of one of a guarded kernel's versions |
//! | `gepsink.b7` | Any other, in a function that divides in 64 bits |
//! | Any of these, and then `.d2` | Has two such divisions |
//! | `gepsink.long` | Any other, in a function whose divisions of 64 bits all take the long way |

use crate::ir::Trips;

pub const NARROW_BLOCK: &str = "gepsink.narrow";
pub const LONG_BLOCK: &str = "gepsink.long";
pub const GENERAL_BLOCK: &str = "gepsink.general";
/// Ends the names of the general version's other blocks, and of its values.
pub const GENERAL_SUFFIX: &str = ".general";

/// Where a guard leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Narrow,
    General,
}

impl Version {
    pub fn other(self) -> Self {
        if self == Self::Narrow { Self::General } else { Self::Narrow }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mark {
    /// Of the innermost loop of the IR that it is in.
    pub trips: Option<Trips>,
    pub begins: Option<Version>,
    /// Of 64 bits, by a variable.
    pub divisions: u32,
    pub divides_long: bool,
}

/// `number` only sets it apart from the other blocks.
pub fn loop_block_name(number: usize, trips: Trips) -> String {
    format!("gepsink.{number}.{}.{}", trips.exact.unwrap_or(0), trips.most.unwrap_or(0))
}

/// For a block of a function that divides in 64 bits. `name` is one of the above, or any other.
pub fn with_divisions(name: &str, number: usize, divisions: u32) -> String {
    let name =
        if Mark::parse(name).is_some() { name.to_owned() } else { format!("gepsink.b{number}") };
    if divisions > 0 { format!("{name}.d{divisions}") } else { name }
}

impl Mark {
    /// A name that the back end has made longer, as for a preheader, is none of ours.
    fn parse(name: &str) -> Option<Self> {
        let (name, divisions) = match name.rsplit_once(".d") {
            Some((name, count)) => (name, count.parse().ok()?),
            None => (name, 0),
        };
        let mut mark = Self { divisions, ..Self::default() };
        let number = |text: &str| text.parse::<u32>().ok();
        match name {
            NARROW_BLOCK => mark.begins = Some(Version::Narrow),
            GENERAL_BLOCK => mark.begins = Some(Version::General),
            // LLVM numbers the blocks that have one name.
            _ if name.starts_with(LONG_BLOCK) => mark.divides_long = true,
            _ => {
                let fields = name.trim_end_matches(GENERAL_SUFFIX).strip_prefix("gepsink.")?;
                match fields.split('.').collect::<Vec<_>>()[..] {
                    [plain] => _ = number(plain.strip_prefix('b')?)?,
                    [_, exact, most] => {
                        let [exact, most] =
                            [number(exact)?, number(most)?].map(|it| (it > 0).then_some(it));
                        mark.trips = Some(Trips { exact, most });
                    }
                    _ => return None,
                }
            }
        }
        Some(mark)
    }

    /// What the comment on a block's first line says. None for a block that has no mark, such as one
    /// that the back end has added.
    pub fn of_label(line: &str) -> Option<Self> {
        Self::parse(line.rsplit_once(" %")?.1.trim_end())
    }
}
