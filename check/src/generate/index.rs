//! The index arithmetic of ordinary kernels: ids, sizes, divisions and clamps.

use super::writer::{Type, Writer, integer};
use crate::number::{mask, sign_bit, signed};

const FLAGS: [&str; 5] = ["", "nsw", "nuw nsw", "nsw", "nuw"];
/// Where a narrower type, or a narrower multiplication, ends.
const LIMITS: [u32; 9] = [31, 32, 24, 16, 10, 30, 23, 12, 33];

impl Writer<'_> {
    pub fn index_width(&mut self) -> u32 {
        self.choices.pick(&[32, 64])
    }

    pub fn operation(&mut self, name: &str, width: u32, a: &str, b: &str) -> String {
        let flags = match name {
            "add" | "sub" | "mul" | "shl" => self.choices.pick(&FLAGS),
            "udiv" | "sdiv" if self.choices.rarely(16) => "exact",
            _ => "",
        };
        self.compute(integer(width), format!("{name} {flags} i{width} {a}, {b}"))
    }

    pub fn comparison(&mut self, predicate: &str, width: u32, a: &str, b: &str) -> String {
        self.compute(integer(1), format!("icmp {predicate} i{width} {a}, {b}"))
    }

    pub fn cast(&mut self, value: &str, from: u32, to: u32) -> String {
        let name = match from.cmp(&to) {
            std::cmp::Ordering::Equal => return value.to_owned(),
            std::cmp::Ordering::Greater => {
                self.choices.pick(&["trunc", "trunc", "trunc nsw", "trunc nuw"])
            }
            std::cmp::Ordering::Less => self.choices.pick(&["zext", "sext", "zext", "zext nneg"]),
        };
        self.compute(integer(to), format!("{name} i{from} {value} to i{to}"))
    }

    fn freeze(&mut self, width: u32, value: &str) -> String {
        self.compute(integer(width), format!("freeze i{width} {value}"))
    }

    /// A constant at or beside a power of two that matters.
    pub fn limit(&mut self, width: u32) -> String {
        let edge = 1u128 << self.choices.pick(&LIMITS).min(width - 1);
        let bits = edge.wrapping_add_signed(self.choices.pick(&[0, -1, 1, -1, -2, -64]));
        signed(bits & mask(width), width).to_string()
    }

    /// A value that is the same in all threads.
    pub fn size(&mut self, width: u32) -> String {
        match self.choices.below(12) {
            9 => self.choices.pick(&["256", "3", "1000", "33", "70000"]).to_owned(),
            kind @ 10.. => {
                let own = self.choices.pick(&[width, 32]);
                let (a, b) = (self.argument(own), self.size(own));
                let name = if kind == 10 { "mul" } else { self.choices.pick(&["add", "sub"]) };
                let value = self.operation(name, own, &a, &b);
                self.cast(&value, own, width)
            }
            _ => self.argument(width),
        }
    }

    /// A size in a descriptor, which may be in constant memory.
    fn loaded(&mut self, width: u32) -> String {
        let (own, member) = (self.index_width(), self.choices.pick(&[0, 8, 16]));
        let (ty, root) = match self.choices.below(3) {
            0 if self.machine.gpu.is_some() => (Type { width: 64, space: Some(4) }, "@sizes"),
            1 => (self.machine.pointer(0), "%p0"),
            _ => (self.machine.pointer(1), "%p1"),
        };
        let address =
            self.compute(ty, format!("getelementptr inbounds i8, {ty} {root}, i64 {member}"));
        let more = self.choices.pick(&["", "", ", !noundef !{}", ", !invariant.load !{}"]);
        let value = self.compute(integer(own), format!("load i{own}, {ty} {address}{more}"));
        self.cast(&value, own, width)
    }

    /// The body of an OpenMP loop starts by finding its sizes through its pointer. Or they are constants,
    /// of which it takes others if it has no pointer.
    pub fn load_members(&mut self) {
        let (space, root) = self.choices.pick(&[(0, "%p0"), (4, "@sizes")]);
        let ty = Type { width: 64, space: Some(space) };
        let is_absent = self.compute(integer(1), "icmp eq ptr %p0, null".to_owned());
        for member in [0, 8, 16, 24] {
            let address =
                self.compute(ty, format!("getelementptr inbounds i8, {ty} {root}, i64 {member}"));
            let own = self.choices.pick(&[64, 32]);
            let mut value = self.compute(integer(own), format!("load i{own}, {ty} {address}"));
            if space == 4 {
                let either = format!("select i1 {is_absent}, i{own} 1, i{own} {value}");
                value = self.compute(integer(own), either);
            }
            self.members.push((value, own));
        }
    }

    fn argument(&mut self, width: u32) -> String {
        if !self.members.is_empty() {
            let member = self.choices.below(self.members.len());
            let (name, own) = self.members[member].clone();
            return self.cast(&name, own, width);
        }
        if self.choices.rarely(6) {
            return self.loaded(width);
        }
        let (name, own) = self.choices.pick(&[
            ("%n", 32),
            ("%w", 64),
            ("%m", 32),
            ("%s", 32),
            ("%z", 64),
            ("%h", 16),
            ("%n", 32),
            ("%field", 32),
        ]);
        self.cast(name, own, width)
    }

    /// `count * threads`, multiplied before or after it is widened.
    pub fn times_block_size(&mut self, count: &str, width: u32) -> String {
        let own = self.choices.pick(&[width, 32]);
        let count = self.compute_wide(count, own);
        let threads = if self.choices.rarely(4) {
            "256".to_owned()
        } else {
            self.compute_wide("%threads", own)
        };
        let product = self.operation("mul", own, &count, &threads);
        self.cast(&product, own, width)
    }

    fn compute_wide(&mut self, value: &str, width: u32) -> String {
        match width {
            32 => value.to_owned(),
            _ => self.compute(integer(width), format!("zext i32 {value} to i{width}")),
        }
    }

    pub fn global_id(&mut self, width: u32) -> String {
        let own = self.choices.pick(&[width, 32]);
        let (first, thread) = (self.times_block_size("%block", own), self.compute_wide("%t", own));
        let id = self.operation("add", own, &first, &thread);
        self.cast(&id, own, width)
    }

    /// Mostly one that a test or a loop has bounded.
    pub fn known_index(&mut self, width: u32) -> String {
        let back = self.choices.below(5);
        let indices = self.scope.iter().rev().filter(|value| value.is_index);
        match indices.cycle().nth(back).filter(|_| back < 4).cloned() {
            Some(index) => self.cast(&index.name, index.ty.width, width),
            None if self.choices.rarely(3) => self.compute_wide("%t", width),
            None => self.global_id(width),
        }
    }

    pub fn index(&mut self, width: u32, depth: u32) -> String {
        let kind = if depth == 0 { 0 } else { self.choices.below(24) };
        let inner = |this: &mut Self| this.index(width, depth - 1);
        match kind {
            0 | 1 => self.known_index(width),
            2..6 => {
                let (row, pitch) = (inner(self), self.size(width));
                let (start, column) =
                    (self.operation("mul", width, &row, &pitch), self.index(width, depth / 2));
                self.operation("add", width, &start, &column)
            }
            6..8 => {
                let (name, a) = (
                    self.choices.pick(&["add", "sub", "add", "mul", "xor", "or", "and"]),
                    inner(self),
                );
                let b = match self.choices.below(4) {
                    0 => self.size(width),
                    1 => self.limit(width),
                    2 => self.known_index(width),
                    _ => self.choices.pick(&["1", "-1", "7", "-100"]).to_owned(),
                };
                self.operation(name, width, &a, &b)
            }
            8..12 => {
                let numerator = inner(self);
                self.division(width, &numerator)
            }
            12..15 => {
                let whole = inner(self);
                self.rejoined(width, &whole)
            }
            15..17 => {
                let value = inner(self);
                self.clamped(width, &value)
            }
            17 => {
                let (value, half) = (inner(self), (width / 2).to_string());
                let high = self.operation("shl", width, &value, &half);
                let by = (width / 2 - self.choices.pick(&[0, 0, 2])).to_string();
                let name = self.choices.pick(&["ashr", "ashr exact", "lshr"]);
                self.operation(name, width, &high, &by)
            }
            18 => {
                let (name, value) = (self.choices.pick(&["lshr", "shl", "ashr"]), inner(self));
                let by = match self.choices.pick(&["2", "5", "12", "31", "size"]) {
                    "size" => self.size(width),
                    by => by.to_owned(),
                };
                self.operation(name, width, &value, &by)
            }
            19 => self.size(width),
            20 => {
                let value = inner(self);
                self.freeze(width, &value)
            }
            21 => {
                let (value, limit) = (inner(self), self.limit(width));
                self.operation("add", width, &value, &limit)
            }
            _ => {
                let value = self.index(96 - width, depth - 1);
                self.cast(&value, 96 - width, width)
            }
        }
    }

    pub fn divisor(&mut self, width: u32) -> String {
        let (least, size) = (signed(sign_bit(width), width), |this: &mut Self| this.size(width));
        match self.choices.below(12) {
            0..6 => size(self),
            6 => self.choices.pick(&["3", "8", "1", "-1", "1000", "-4", "641"]).to_owned(),
            7 => self.choices.pick(&[!least, least, -2, least + 1]).to_string(),
            8 => self.limit(width),
            9 => {
                let size = size(self);
                self.intrinsic("smax", width, &size, "1")
            }
            10 => {
                let (size, most) = (size(self), self.choices.pick(&["65535", "255", "2147483647"]));
                self.operation("and", width, &size, most)
            }
            _ => self.known_index(width),
        }
    }

    /// A remainder, perhaps as LLVM spells it beside a quotient.
    pub fn remainder(&mut self, sign: &str, width: u32, x: &str, divisor: &str) -> String {
        if !self.choices.rarely(2) {
            return self.operation(&format!("{sign}rem"), width, x, divisor);
        }
        let quotient = self.operation(&format!("{sign}div"), width, x, divisor);
        let mut factors = [&quotient[..], divisor];
        factors.rotate_left(self.choices.below(2));
        let product =
            self.compute(integer(width), format!("mul i{width} {}, {}", factors[0], factors[1]));
        self.compute(integer(width), format!("sub i{width} {x}, {product}"))
    }

    fn perhaps_frozen(&mut self, width: u32, value: &str) -> String {
        if self.choices.rarely(3) { self.freeze(width, value) } else { value.to_owned() }
    }

    fn division(&mut self, width: u32, numerator: &str) -> String {
        let (sign, divisor) = (self.choices.pick(&["u", "s"]), self.divisor(width));
        let (x, divisor) =
            (self.perhaps_frozen(width, numerator), self.perhaps_frozen(width, &divisor));
        let divide = |this: &mut Self| match this.choices.rarely(2) {
            true => this.remainder(sign, width, &x, &divisor),
            false => this.operation(&format!("{sign}div"), width, &x, &divisor),
        };
        if !self.choices.rarely(4) {
            return divide(self);
        }
        // Zero must stay harmless on the path that does not divide.
        let predicate = self.choices.pick(&["ne", "sgt"]);
        let can_divide = self.comparison(predicate, width, &divisor, "0");
        self.merged(
            width,
            &can_divide,
            |this, side| if side == 0 { divide(this) } else { x.clone() },
        )
    }

    fn merged(
        &mut self,
        width: u32,
        test: &str,
        arm: impl FnMut(&mut Self, usize) -> String,
    ) -> String {
        let [(a, from), (b, other)] = self.diamond(test, false, arm);
        self.define(integer(width), format!("phi i{width} [ {a}, {from} ], [ {b}, {other} ]"))
    }

    /// Splits an index into coordinates, and puts them together again, or nearly.
    fn rejoined(&mut self, width: u32, whole: &str) -> String {
        let (sign, own) = (self.choices.pick(&["u", "s"]), self.choices.pick(&[width, width, 32]));
        let whole = self.cast(whole, width, own);
        let (mut rest, mut parts) = (self.perhaps_frozen(own, &whole), Vec::new());
        for _ in 0..self.choices.pick(&[1, 2, 1, 3]) {
            let extent = self.divisor(own);
            let other = if self.choices.rarely(16) { self.choices.pick(&["u", "s"]) } else { sign };
            parts.push((self.remainder(other, own, &rest, &extent), extent.clone()));
            rest = self.operation(&format!("{sign}div"), own, &rest, &extent);
        }
        let scale = self.choices.rarely(4).then(|| self.size(width));
        let extension = self.choices.rarely(8).then(|| self.choices.pick(&["zext", "sext"]));
        let extension = extension.unwrap_or(if sign == "u" { "zext" } else { "sext" });
        let widened = |this: &mut Self, value: &str| match own == width {
            true => value.to_owned(),
            false => this.compute(integer(width), format!("{extension} i32 {value} to i{width}")),
        };
        let scaled = |this: &mut Self, value: &str| {
            let value = widened(this, value);
            scale.iter().fold(value, |value, scale| this.operation("mul", width, &value, scale))
        };
        let mut index = scaled(self, &rest);
        for (coordinate, extent) in parts.into_iter().rev() {
            let extent = if self.choices.rarely(12) { self.size(own) } else { extent };
            let (extent, coordinate) = (widened(self, &extent), scaled(self, &coordinate));
            if self.choices.rarely(6) {
                let step = self.choices.pick(&["1", "-1"]);
                index = self.operation("add", width, &index, step);
            }
            let start = self.operation("mul", width, &index, &extent);
            index = self.operation("add", width, &start, &coordinate);
        }
        index
    }

    fn intrinsic(&mut self, name: &str, width: u32, a: &str, b: &str) -> String {
        let ty = integer(width);
        self.compute(ty, format!("call {ty} @llvm.{name}.{ty}({ty} {a}, {ty} {b})"))
    }

    /// A bound of which ranges may, or may just not, show that a value is within it.
    pub fn bound(&mut self, width: u32) -> String {
        match self.choices.below(6) {
            0 | 1 => self.size(width),
            2 => self.choices.pick(&["0", "-1", "1"]).to_owned(),
            3 => self.limit(width),
            4 => self
                .choices
                .pick(&["255", "256", "254", "63", "64", "99", "100", "4095"])
                .to_owned(),
            _ => self.known_index(width),
        }
    }

    pub fn test(&mut self, width: u32, value: &str) -> String {
        let predicate = self
            .choices
            .pick(&["ult", "slt", "sgt", "ule", "sge", "ugt", "sle", "uge", "eq", "ne"]);
        let bound = self.bound(width);
        self.comparison(predicate, width, value, &bound)
    }

    fn clamped(&mut self, width: u32, value: &str) -> String {
        let kind = self.choices.below(4);
        if kind == 0 {
            let (name, bound) =
                (self.choices.pick(&["smin", "smax", "umin", "umax"]), self.bound(width));
            return self.intrinsic(name, width, value, &bound);
        }
        let test = self.test(width, value);
        let wrapped = |this: &mut Self| {
            let (name, size) = (this.choices.pick(&["add", "sub", "and"]), this.size(width));
            this.operation(name, width, value, &size)
        };
        if kind == 1 {
            return self.merged(width, &test, |this, side| {
                if side == 0 { value.to_owned() } else { wrapped(this) }
            });
        }
        let (other, ty) =
            (if kind == 2 { wrapped(self) } else { self.bound(width) }, integer(width));
        self.compute(ty, format!("select i1 {test}, {ty} {value}, {ty} {other}"))
    }
}
