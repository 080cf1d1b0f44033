//! Products of a lane's place and a size: rows of an array, and shares of a split reduction.

use super::writer::{Writer, integer};

impl Writer<'_> {
    /// The start of a lane's row. Its stride has 64 bits, or about as many bytes as a word can count.
    fn row(&mut self) -> String {
        let (row, long) = (self.global_id(32), integer(64));
        let name = self.choices.pick(&["zext", "zext", "sext"]);
        let row = self.compute(long, format!("{name} i32 {row} to i64"));
        let stride = match self.choices.pick(&[30, 31, 12, 29, 64]) {
            64 => self.size(64),
            bits => {
                let (size, mask) = (self.size(32), (1u32 << bits) - 1);
                let word = self.compute(integer(32), format!("and i32 {size}, {mask}"));
                self.compute(long, format!("{name} i32 {word} to i64"))
            }
        };
        self.operation("mul", 64, &row, &stride)
    }

    /// An element that is reached in a step for each dimension.
    pub fn strided(&mut self) {
        let (ty, mut address) = (self.machine.pointer(1), "%p1".to_owned());
        for kind in
            self.choices.pick(&[&["row"][..], &["own", "row", "size"], &["row", "row", "own"]])
        {
            let index = match *kind {
                "row" => self.row(),
                "own" => self.known_index(64),
                _ => self.size(64),
            };
            let flags = self.choices.pick(&["inbounds", ""]);
            let element = self.choices.pick(&["float", "float", "i8", "[3 x i16]"]);
            address = self.compute(
                ty,
                format!("getelementptr {flags} {element}, {ty} {address}, i64 {index}"),
            );
        }
        let kind = self.choices.below(4);
        self.access(kind, ty, &address);
    }

    /// Elements of a lane's share of a reduction, which are tested in 32 bits and wrapped in more.
    pub fn share(&mut self) {
        let (width, word) = (self.choices.pick(&[64, 64, 32]), integer(32));
        let first = match self.choices.rarely(3) {
            true => self.size(32),
            false => self.operation("shl", 32, "%block", "10"),
        };
        let name = self.choices.pick(&["add", "or", "or disjoint"]);
        let id = self.compute(word, format!("{name} i32 {first}, %t"));
        let (name, by) =
            self.choices.pick(&[("sdiv", 96), ("udiv", 3), ("lshr", 2), ("sdiv", 64), ("udiv", 1)]);
        let part = self.compute(word, format!("{name} i32 {id}, {by}"));
        let (part, size, count) =
            (self.cast(&part, 32, width), self.size(width), self.divisor(width));
        let start = self.operation("mul", width, &size, &part);
        for offset in ["0", "8", "16"] {
            let at = self.operation("add", width, &start, offset);
            let [a, b] = [&at, &count].map(|it| self.cast(it, width, 32));
            let predicate = self.choices.pick(&["slt", "ult", "sle"]);
            let is_inside = self.comparison(predicate, 32, &a, &b);
            self.diamond(&is_inside, false, |this, side| {
                let rest = this.remainder(if side == 0 { "s" } else { "u" }, width, &at, &count);
                this.element(&rest, width);
                Some(())
            });
        }
    }

    /// The channels of elements that follow each other. Some are past a multiple of their count, or just not.
    pub fn channels(&mut self) {
        let width = self.index_width();
        let id = self.known_index(width);
        let id = self.compute(integer(width), format!("and i{width} {id}, {}", (1 << 28) - 1));
        let (first, count) =
            (self.operation("shl", width, &id, "2"), self.choices.pick(&["12", "6", "96", "20"]));
        for offset in ["1", "3", "4", "2"] {
            let (at, sign) =
                (self.operation("add", width, &first, offset), self.choices.pick(&["u", "s"]));
            let index = match self.choices.rarely(3) {
                true => self.operation(&format!("{sign}div"), width, &at, count),
                false => self.remainder(sign, width, &at, count),
            };
            self.element(&index, width);
        }
    }
}
