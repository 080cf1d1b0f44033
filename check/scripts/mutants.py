"""Faults to put into the plugin. Each one makes some rewrite wrong."""

from typing import NamedTuple


class Mutant(NamedTuple):
    file: str
    old: str
    new: str
    # The parameters of a plan that has the fault. It is checked before all the others.
    plan: str = ""
    # Its IR is right, so only the machine code can show it.
    needs_execution: bool = False


FLAGS = "src/emit/flags.rs"
INTEGER = "src/address/integer.rs"
DEFINED = "src/emit/defined.rs"
REWRITES = "src/plan/rewrites"
GUARD = f"{REWRITES}/guard"
ADDRESSES = "src/plan/addresses"
FAULTS = "src/plan/faults"
GUARDED = "narrow+guard"
ARRAYS = "narrow+rows+arrays"


def unprotected(kind: str) -> Mutant:
    """The last stage without one of its parts."""
    call = f"{kind}::protect(sight, &mut shield);"
    return Mutant(f"{FAULTS}/mod.rs", call, "", needs_execution=True)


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
        "src/address/quotient.rs",
        "if !self.terms.fits(&rest, width, signed)",
        "if false",
    ),
    "dropped-coefficient": Mutant(
        "src/emit/expand.rs",
        "self.builder.scale(value, factor, self.place)",
        "self.builder.scale(value, factor.signum(), self.place)",
    ),
    "dropped-member-offset": Mutant(
        "src/address/decompose.rs", "sum.shifted(offset.into())", "sum.shifted(0)"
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
        "src/facts/counter.rs",
        "(reach <= climb.most).then_some(end)",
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
        "src/emit/builder.rs",
        "self.facts.flags_always_hold(twin)",
        "self.facts.order.len() > 0",
    ),
    "a-guarded-access-is-a-witness": Mutant(
        f"{ADDRESSES}/lowering.rs", "it.access.place == self.place && ", ""
    ),
    "a-masked-lane-comes-back": Mutant(
        f"{ADDRESSES}/lowering.rs",
        "if buffer.stays_masked { offset } else { 0 }",
        "offset",
    ),
    "a-bounds-check-wraps": Mutant(
        "src/plan/rewrites/checks.rs", "{ Binary::SSubSat }", "{ Binary::Sub }"
    ),
    "a-lane-offset-needs-64-bits": Mutant(
        f"{ADDRESSES}/scalar.rs", " || !terms.fits(&lane, bits, false)", ""
    ),
    "no-lane-reads-another": Mutant(
        "src/emit/cross_lane.rs",
        "if readers.is_empty()",
        "if true",
        needs_execution=True,
    ),
    "a-buffer-offset-may-be-negative": unprotected("buffers"),
    "a-division-looks-small": unprotected("division"),
    "a-wide-product-looks-short": unprotected("products"),
    "alignment-ignores-the-offset": Mutant(
        f"{ADDRESSES}/pairs.rs", ".min(member.offset.trailing_zeros())", ""
    ),
    "a-guard-passes-twice-as-much": Mutant(
        "src/llvm/guard.rs",
        "ty.const_int(self.bits.into(), false)",
        "ty.const_int((self.bits + 1).into(), false)",
        GUARDED,
    ),
    "a-guard-in-ptx-passes-twice-as-much": Mutant(
        "src/llvm/guard.rs", "ptx_limit(self.bits)", "ptx_limit(self.bits + 1)", GUARDED
    ),
    "a-barrier-has-two-versions": Mutant(
        f"{GUARD}/mod.rs", "!collective.iter().any(follows)", "true", GUARDED
    ),
    "a-loops-body-waits-in-two-versions": Mutant(
        f"{GUARD}/mod.rs", "is_callback() && is_plain()", "is_callback()", GUARDED
    ),
    "a-load-moves-above-a-store": Mutant(
        f"{GUARD}/candidates.rs", "if has_effect {", "if false {", GUARDED
    ),
    "a-guard-tests-poison": Mutant(
        f"{GUARD}/test.rs", "if self.is_defined(id) {", "if true {", GUARDED
    ),
    "a-centre-has-no-offset": Mutant(
        f"{GUARD}/test.rs", "member.offset - first)", "member.offset)", GUARDED
    ),
    "the-border-is-inside": Mutant(
        f"{GUARD}/test.rs", ".max(1) + 1)", ".max(1))", GUARDED
    ),
    "a-store-sets-every-slot": Mutant(
        f"{REWRITES}/arrays/mod.rs",
        "values[&first]));\n            }",
        "node.operands[0]));}",
        ARRAYS,
    ),
    "no-loop-writes-a-slot": Mutant(
        f"{REWRITES}/arrays/mod.rs",
        "!writers.any(",
        "!writers.by_ref().skip(9).any(",
        ARRAYS,
    ),
    "a-shuffle-has-one-input": Mutant(
        f"{REWRITES}/vectors.rs", "[(from / length) as usize]", "[0]", GUARDED
    ),
    "a-shifted-constant-is-truncated": Mutant(
        f"{REWRITES}/shifts.rs", "constant >> NARROW", "constant / (1 << 32)", GUARDED
    ),
    "twice-the-divisor-wraps-once": Mutant(
        f"{REWRITES}/wraps.rs", "least, (2, -1))", "least, (2, 0))", GUARDED
    ),
    "a-negative-value-is-below": Mutant(
        "src/facts/relation.rs", " if !signed || range.min >= 0", "", GUARDED
    ),
    "the-next-element-never-wraps": Mutant(
        f"{REWRITES}/consecutive.rs", "most < low_bits(", "most <= low_bits(", GUARDED
    ),
    "a-rough-quotient-is-exact": Mutant(
        "src/emit/reciprocal.rs", "(Add, guess, 1), words", "(Add, guess, 0), words"
    ),
    "a-walk-ignores-a-wrap": Mutant(
        f"{REWRITES}/walk.rs",
        "(is_exact || stage",
        "(true || stage",
        "narrow+rows+walk",
    ),
    "thawed-with-its-flags": Mutant(
        f"{REWRITES}/thaw.rs",
        "edited.drop_flags(id);",
        "",
        GUARDED,
    ),
    "a-negative-dividend-is-unsigned": Mutant(
        f"{REWRITES}/ranges.rs",
        "op.is_signed() && a.min >= 0 && b.min >= 0",
        "op.is_signed() && b.min >= 0",
        GUARDED,
    ),
    "the-last-trip-is-not-tested": Mutant(
        f"{REWRITES}/traps.rs",
        "builder.shift(it.limit, -1, place)",
        "builder.shift(it.limit, -2, place)",
        GUARDED,
    ),
    "a-trap-moves-above-a-store": Mutant(
        f"{REWRITES}/traps.rs",
        "!body[NodeId::new(id)].flags.contains(Flags::HAS_EFFECT)",
        "id < body.len()",
        GUARDED,
    ),
    "a-joined-remainder-has-no-sign": Mutant(
        f"{REWRITES}/join.rs",
        "if is_signed { Binary::SDiv }",
        "if is_signed { Binary::UDiv }",
        GUARDED,
    ),
    "a-lane-offset-needs-no-bias": Mutant(
        f"{ADDRESSES}/lane_offset.rs",
        "range.add(Interval::point(bias))",
        "range.add(Interval::point(bias.max(BIAS)))",
        GUARDED,
    ),
    "small-buffers-have-no-negative-offsets": Mutant(
        f"{ADDRESSES}/distance.rs",
        "min: 1 - (1 << 31),",
        "min: 0,",
        "narrow;assume-small-buffers",
    ),
    "a-count-is-never-negative": Mutant(
        f"{ADDRESSES}/count.rs",
        "resize(count, WIDE, true,",
        "resize(count, WIDE, false,",
        GUARDED,
    ),
    "33-bits-are-narrow": Mutant(
        f"{REWRITES}/narrow.rs",
        "all(|it| it.fits(NARROW, signed))",
        "all(|it| it.fits(NARROW + 1, signed))",
        GUARDED,
    ),
    "every-dividend-is-small": Mutant(
        f"{REWRITES}/divide.rs",
        "_ => Dividend::Unsigned,",
        "_ => Dividend::Small,",
        GUARDED,
    ),
    "a-stepped-divisor-may-be-zero": Mutant(
        f"{REWRITES}/step.rs",
        "Binary::UMax, magnitude, one,",
        "Binary::UMax, magnitude, zero,",
        GUARDED,
    ),
    "25-bits-are-short": Mutant(
        f"{REWRITES}/short.rs", "max: MASK }", "max: MASK + 1 }", GUARDED
    ),
    "a-stride-may-have-33-bits": Mutant(
        f"{REWRITES}/strides.rs", "fits(NARROW, s", "fits(NARROW + 1, s", GUARDED
    ),
    "a-chain-loses-its-first-step": Mutant(
        f"{REWRITES}/strides.rs",
        "steps.into_iter().zip(offsets) {",
        "steps.into_iter().zip(offsets).rev().take(2) {",
        GUARDED,
    ),
    "the-first-lane-has-the-last-share": Mutant(
        f"{GUARD}/shares.rs", "spread: facts.of(lane).max", "spread: 0", GUARDED
    ),
    "a-share-is-divided-by-more": Mutant(
        f"{GUARD}/shares.rs", "by.ilog2())", "by.ilog2() + 1)", GUARDED
    ),
    "a-run-has-one-more-element": Mutant(
        f"{REWRITES}/ranges.rs", "(0..run)", "(0..=run)", "narrow"
    ),
    "any-word-is-its-whole": Mutant(
        f"{REWRITES}/ranges.rs",
        "fits(NARROW, true)",
        "fits(NARROW + 1, true)",
        "narrow",
    ),
    "a-factor-keeps-its-sign": Mutant(
        f"{REWRITES}/negate.rs", "Binary::Sub, zero,", "Binary::Add, zero,", "narrow"
    ),
    "all-policies-are-alike": Mutant(
        "src/llvm/asm.rs", '"evict_last" => Some(1)', '"evict_last" => Some(0)', GUARDED
    ),
    "a-hidden-counter-keeps-its-start": Mutant(
        f"{REWRITES}/once.rs",
        "body[phi].ty, &[phi], place",
        "body[phi].ty, &[start], place",
        "once+rows",
    ),
    "a-term-goes-with-its-flags": Mutant(
        f"{REWRITES}/flags.rs",
        "far.into_iter().for_each(|id| edited.drop_flags(id));",
        "edited.set_operand(far[0], 1, body[far[0]].operands[0]);",
        "flags",
    ),
    "a-cast-skips-a-step": Mutant(
        f"{REWRITES}/casts.rs", "geps.iter().rev() {", "geps.iter().rev().skip(1) {"
    ),
    "at-most-is-less": Mutant(
        "src/facts/scope.rs",
        "Relation::LessOrEqual { signed } => (signed, 0),",
        "Relation::LessOrEqual { signed } => (signed, 1),",
        GUARDED,
    ),
    "no-sum-wraps": Mutant(
        "src/facts/rules.rs",
        "if flags.contains(Flags::NSW) { all.within(result) }",
        "if true { all.within(result) }",
        GUARDED,
    ),
    "a-loop-runs-once": Mutant(
        "src/facts/mod.rs", "if assumed.contains(found) {", "if true {", GUARDED
    ),
    "a-block-has-half-its-threads": Mutant(
        "src/facts/mod.rs",
        "below(threads.into())",
        "below(threads.div_ceil(2).into())",
        GUARDED,
    ),
    "a-counter-stops-at-any-limit": Mutant(
        "src/facts/counter.rs",
        "first <= limit.min || tests.any(starts_short)",
        "start.min < limit.max || tests.any(starts_short)",
        GUARDED,
    ),
}
