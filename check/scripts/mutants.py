"""Faults to put into the plugin. Each one makes some rewrite wrong."""

from typing import NamedTuple


class Mutant(NamedTuple):
    file: str
    old: str
    new: str


FLAGS = "src/rewrite/flags.rs"
INTEGER = "src/address/integer.rs"
DEFINED = "src/rewrite/defined.rs"

MUTANTS = {
    "inbounds-on-any-swap": Mutant(
        FLAGS,
        "if !is_monotone(&[&first.steps[..], &second.steps].concat())",
        "if false",
    ),
    "flags-of-either-gep": Mutant(
        FLAGS, "first.holds & second.holds", "first.holds | second.holds"
    ),
    "nuw-on-a-negative-merge": Mutant(FLAGS, "if !ascends(&tail)", "if false"),
    "inbounds-on-any-split": Mutant(
        FLAGS, "if rest_fits && is_monotone(&steps[same..])", "if true"
    ),
    "through-a-wrapping-zext": Mutant(
        INTEGER, "if holds.contains(Flags::NUW)", "if true"
    ),
    "through-a-wrapping-sext": Mutant(
        INTEGER, "if holds.contains(Flags::NSW)", "if true"
    ),
    "through-a-lossy-trunc": Mutant(
        INTEGER, "signed: flags.contains(Flags::NSW).then", "signed: true.then"
    ),
    "zext-as-sext": Mutant(
        INTEGER, "cast == Cast::SExt || flags.contains(Flags::NNEG)", "true"
    ),
    "every-or-is-an-add": Mutant(
        INTEGER, " if flags.contains(Flags::DISJOINT) =>", " if true =>"
    ),
    "rest-of-a-quotient-wraps": Mutant(
        INTEGER, "if !self.terms.fits(&rest, width, signed)", "if false"
    ),
    "dropped-coefficient": Mutant(
        "src/rewrite/expand.rs",
        "self.builder.scale(value, factor, self.place)",
        "self.builder.scale(value, factor.signum(), self.place)",
    ),
    "dropped-member-offset": Mutant(
        "src/address/decompose.rs", "bits.shifted(offset.into())", "bits.shifted(0)"
    ),
    "carry-out-of-the-low-bits": Mutant(
        "src/address/term.rs",
        "form.trailing_zeros().min(",
        "form.trailing_zeros().saturating_add(1).min(",
    ),
    "phis-with-any-step-are-twins": Mutant(
        "src/address/recurrence.rs",
        "(recurrence.start, recurrence.step.clone(),",
        "(recurrence.start, recurrence.step.with_offset(recurrence.step.offset & !8),",
    ),
    "a-counter-never-wraps": Mutant(
        "src/address/counter.rs",
        "(reach <= self.most).then_some(end)",
        "Some(end.min(reach))",
    ),
    "every-earlier-block-dominates": Mutant(
        "src/ir/body.rs",
        "above <= below && self.cfg.dominates(above.block, below.block)",
        "above <= below",
    ),
    "reuses-a-siblings-poison": Mutant(
        DEFINED, "defined.retain(|id| own.contains(id));", ""
    ),
    "reuses-a-twin-with-flags": Mutant(
        "src/rewrite/builder.rs", " && flags_always_hold(body, self.oracle, twin)", ""
    ),
    "a-guarded-access-is-a-witness": Mutant(
        "src/plan/bases.rs", "it.access.place == self.place && ", ""
    ),
    "a-masked-lane-comes-back": Mutant(
        "src/plan/bases.rs", "if buffer.stays_masked { offset } else { 0 }", "offset"
    ),
    "a-bounds-check-wraps": Mutant(
        "src/plan/rewrites/checks.rs", "{ Binary::SSubSat }", "{ Binary::Sub }"
    ),
    "a-lane-offset-needs-64-bits": Mutant(
        "src/plan/rewrites/scalar.rs", " || !terms.fits(&lane, bits, false)", ""
    ),
    "no-lane-reads-another": Mutant(
        "src/rewrite/cross_lane.rs", "if readers.is_empty()", "if true"
    ),
    "alignment-ignores-the-offset": Mutant(
        "src/plan/rewrites/pairs.rs", ".min(member.offset.trailing_zeros())", ""
    ),
}
