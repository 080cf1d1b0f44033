//! Indices that are a constant apart: those of a stencil, of a mirrored border, and of consecutive elements.

use super::writer::{Writer, integer};

impl Writer<'_> {
    /// Loads or stores an element, in a way that waits for no other thread.
    pub fn element(&mut self, index: &str, width: u32) {
        let (ty, wide) = (self.machine.pointer(1), self.cast(index, width, 64));
        let flags = self.choices.pick(&["inbounds", ""]);
        let address =
            self.compute(ty, format!("getelementptr {flags} float, {ty} %p1, i64 {wide}"));
        let kind = self.choices.below(4);
        self.access(kind, ty, &address);
    }

    fn offsets(&mut self) -> &'static [i64] {
        self.choices.pick(&[&[-1, 0, 1][..], &[0, 1], &[1, -2, 2, -1], &[0, 3, 65536], &[-1, -2]])
    }

    /// `j - low + offset`, in one of the spellings that LLVM leaves.
    fn subscript(&mut self, j: &str, low: &str, offset: i64) -> String {
        let word = integer(32);
        let plain = |this: &mut Self, name, a: &str, b: &str| match this.choices.rarely(4) {
            true => this.operation(name, 32, a, b),
            false => this.compute(word, format!("{name} i32 {a}, {b}")),
        };
        match self.choices.below(4) {
            0 => {
                let centre = plain(self, "sub", j, low);
                plain(self, "add", &centre, &offset.to_string())
            }
            1 => {
                let near = plain(self, "add", j, &offset.to_string());
                plain(self, "sub", &near, low)
            }
            2 => {
                let less = self.compute(word, format!("xor i32 {low}, -1"));
                let sum = plain(self, "add", j, &less);
                plain(self, "add", &sum, &(offset + 1).to_string())
            }
            _ => {
                let start = plain(self, "sub", &offset.to_string(), low);
                plain(self, "add", &start, j)
            }
        }
    }

    /// A row's neighbours, in an array with a lower bound.
    pub fn stencil(&mut self) {
        let (j, low, pitch) = (self.known_index(32), self.size(32), self.size(64));
        let (column, is_shifted) = (self.known_index(64), self.choices.rarely(4));
        let long = integer(64);
        for &offset in self.offsets() {
            let row = if is_shifted {
                let wide = self.global_id(64);
                let high = self.operation("shl", 64, &wide, "32");
                let addend = (offset << 32) + self.choices.pick(&[0, 0, 0, 1, -1]);
                let sum = self.operation("add", 64, &high, &addend.to_string());
                self.compute(long, format!("ashr i64 {sum}, 32"))
            } else {
                let row = self.subscript(&j, &low, offset);
                let name = self.choices.pick(&["sext", "sext", "sext", "zext nneg", "zext"]);
                self.compute(long, format!("{name} i32 {row} to i64"))
            };
            let start = self.operation("mul", 64, &row, &pitch);
            let index = self.operation("add", 64, &start, &column);
            self.element(&index, 64);
        }
    }

    /// Coordinates that are mirrored at both ends of an axis.
    pub fn border(&mut self) {
        let (y, size, word) = (self.known_index(32), self.size(32), integer(32));
        let doubled = self.operation("shl", 32, &size, "1");
        let period = match self.choices.pick(&["0", "-2", "-1", "-3"]) {
            "0" => doubled,
            less => self.operation("add", 32, &doubled, less),
        };
        let (name, is_folded) = (self.choices.pick(&["srem", "urem"]), self.choices.rarely(2));
        for offset in self.offsets() {
            let mut near = self.operation("add", 32, &y, &offset.to_string());
            if is_folded {
                let sign = self.compute(word, format!("ashr i32 {near}, 31"));
                near = self.compute(word, format!("xor i32 {sign}, {near}"));
            }
            let rest = self.operation(name, 32, &near, &period);
            let back = self.operation("sub", 32, &period, &rest);
            let predicate = self.choices.pick(&["slt", "ult", "sge", "sle"]);
            let test = self.comparison(predicate, 32, &rest, &size);
            let index = self.compute(word, format!("select i1 {test}, i32 {rest}, i32 {back}"));
            self.element(&index, 32);
        }
    }

    /// The coordinates of elements that follow each other.
    pub fn consecutive(&mut self) {
        let width = self.index_width();
        let (id, extents) = (self.known_index(width), [self.divisor(width), self.divisor(width)]);
        let is_aligned = !self.choices.rarely(3);
        let first = if is_aligned { self.operation("shl", width, &id, "2") } else { id };
        for offset in self.choices.pick(&[&[0, 1][..], &[0, 1, 2, 3], &[1, 0, 2], &[0, 1, 3, 4]]) {
            let mut rest = match offset {
                0 => first.clone(),
                1..4 if is_aligned => {
                    self.compute(integer(width), format!("or disjoint i{width} {first}, {offset}"))
                }
                _ => self.operation("add", width, &first, &offset.to_string()),
            };
            for extent in &extents {
                let coordinate = self.remainder("u", width, &rest, extent);
                rest = self.operation("udiv", width, &rest, extent);
                self.element(&coordinate, width);
            }
            self.element(&rest, width);
        }
    }

    /// The same in a vector, as Triton's pipeline leaves it.
    pub fn vectors(&mut self) {
        let (width, length) = (self.index_width(), self.choices.pick(&[2, 4, 3]));
        let ty = format!("<{length} x i{width}>");
        let define = |this: &mut Self, text: String| {
            let name = this.fresh("vector");
            this.line(format_args!("{name} = {text}"));
            name
        };
        let constants = |this: &mut Self, width: u32, element: &dyn Fn(u32) -> u32| {
            let one = |at| match this.choices.rarely(24) {
                true => format!("i{width} poison"),
                false => format!("i{width} {}", element(at)),
            };
            format!("<{}>", (0..length).map(one).collect::<Vec<_>>().join(", "))
        };
        let splat = |this: &mut Self, value: String| {
            let first = define(this, format!("insertelement {ty} poison, i{width} {value}, i64 0"));
            let mask = constants(this, 32, &|_| 0);
            define(
                this,
                format!("shufflevector {ty} {first}, {ty} poison, <{length} x i32> {mask}"),
            )
        };
        let (id, divisor, steps) =
            (self.known_index(width), self.divisor(width), constants(self, width, &|at| at));
        let (id, divisor, flags) =
            (splat(self, id), splat(self, divisor), self.choices.pick(&["", "nsw", "nuw"]));
        let mut value = define(self, format!("add {flags} {ty} {id}, {steps}"));
        for _ in 0..=self.choices.below(3) {
            let text = match self.choices.pick(&[
                "sdiv", "urem", "udiv", "srem", "mul nsw", "freeze", "select", "shuffle", "load",
            ]) {
                "freeze" => format!("freeze {ty} {value}"),
                "select" => {
                    let test = define(self, format!("icmp slt {ty} {value}, {divisor}"));
                    format!("select <{length} x i1> {test}, {ty} {value}, {ty} {id}")
                }
                "shuffle" => {
                    let mask = constants(self, 32, &|at| (3 * at + 1) % (2 * length));
                    format!("shufflevector {ty} {value}, {ty} {id}, <{length} x i32> {mask}")
                }
                "load" => {
                    let loaded =
                        define(self, format!("load {ty}, {} %p1", self.machine.pointer(1)));
                    format!("sub {ty} {value}, {loaded}")
                }
                name => format!("{name} {ty} {value}, {divisor}"),
            };
            value = define(self, text);
        }
        if self.choices.rarely(3) {
            self.line(format_args!("store {ty} {value}, {} %p1", self.machine.pointer(1)));
        }
        for at in 0..length {
            let index =
                self.define(integer(width), format!("extractelement {ty} {value}, i64 {at}"));
            self.element(&index, width);
        }
    }
}
