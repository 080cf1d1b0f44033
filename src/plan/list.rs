//! The rewrites that exist, and the plans that are made of them.

use super::draft::{Action, Rewrite};
use super::rewrites::{checks, pairs, rebuild, recompute, rows, scalar, share};

pub const REWRITES: &[Rewrite] = &[
    Rewrite { name: "share", does: "share bases", action: Action::Bases(share::join) },
    Rewrite { name: "rebuild", does: "rebuild bases", action: Action::Bases(rebuild::join) },
    Rewrite { name: "rows", does: "chain rows", action: Action::Bases(rows::join) },
    Rewrite { name: "scalar", does: "use scalar bases", action: Action::Bases(scalar::join) },
    Rewrite { name: "pairs", does: "", action: Action::Bases(pairs::join) },
    Rewrite { name: "checks", does: "", action: Action::Edit(checks::rebase) },
    Rewrite { name: "recompute", does: "recompute", action: Action::Priced(recompute::recompute) },
];

/// Each plan's name and its rewrites, in the order in which plans are numbered. Users keep both
/// names and numbers, so a new plan goes at the end. A name leaves out the small rewrites that
/// nearly every plan has.
pub const PLANS: &[(&str, &str)] = &[
    ("share+rows", "share+rows+pairs+checks"),
    ("share+rows+recompute2", "share+rows+pairs+checks+recompute2"),
    ("share+rows+recompute4", "share+rows+pairs+checks+recompute4"),
    ("share+rows+recompute16", "share+rows+pairs+checks+recompute16"),
    ("rebuild+rows", "rebuild+rows+pairs+checks"),
    ("share", "share"),
    ("share+rows+scalar", "share+rows+scalar+pairs+checks"),
    ("rebuild+rows+recompute2", "rebuild+rows+pairs+checks+recompute2"),
    ("share+rows+scalar+recompute4", "share+rows+scalar+pairs+checks+recompute4"),
];
