//! Remainders that wrap round: on a periodic grid, and in a hash table.

use super::writer::{Writer, integer};

impl Writer<'_> {
    /// The neighbours of a coordinate that is below its extent, or just not.
    pub fn periodic(&mut self) {
        let width = self.index_width();
        let (id, size) = (self.known_index(width), self.divisor(width));
        let neighbours = |this: &mut Self, x: &str| {
            for _ in 0..=this.choices.below(3) {
                let mut sum = x.to_owned();
                for term in this.choices.pick(&[
                    &["1"][..],
                    &["n", "-1"],
                    &["n"],
                    &["x"],
                    &["2"],
                    &["n", "1"],
                    &["-1"],
                    &["x", "1"],
                    &["x", "2"],
                    &["n", "-x"],
                    &["-2", "n"],
                    &["3"],
                    &["n", "-3"],
                ]) {
                    sum = match *term {
                        "n" => this.operation("add", width, &sum, &size),
                        "x" => this.operation("add", width, &sum, x),
                        "-x" => this.operation("sub", width, &sum, &id),
                        constant => this.operation("add", width, &sum, constant),
                    };
                }
                let sign = this.choices.pick(&["u", "u", "s"]);
                let index = match this.choices.rarely(5) {
                    true => this.operation(&format!("{sign}div"), width, &sum, &size),
                    false => this.remainder(sign, width, &sum, &size),
                };
                this.element(&index, width);
            }
        };
        if self.choices.rarely(2) {
            let sign = self.choices.pick(&["u", "u", "s"]);
            let x = self.remainder(sign, width, &id, &size);
            return neighbours(self, &x);
        }
        let predicate = self.choices.pick(&["ult", "slt", "ult", "ule"]);
        let is_inside = self.comparison(predicate, width, &id, &size);
        self.diamond(&is_inside, false, |this, side| (side == 0).then(|| neighbours(this, &id)));
    }

    /// Hashes a key, and looks for it from that slot on.
    pub fn probe(&mut self) {
        let width = self.index_width();
        let (key, slots, ty) = (self.known_index(width), self.size(width), integer(width));
        let hash = |this: &mut Self, key: &str| {
            let factor = if width == 64 { "-7046029254386353131" } else { "-1640531535" };
            this.compute(ty, format!("mul {ty} {key}, {factor}"))
        };
        let first = hash(self, &key);
        let [header, exit, own] = ["loop", "exit", "i"].map(|stem| self.fresh(stem));
        let entry = self.block.clone();
        self.line(format_args!("br label {header}"));
        self.start_block(&header);
        let phi_at = self.text.len();
        if self.choices.rarely(6) {
            self.element(&key, width);
        }
        let slot = self.operation("urem", width, &own, &slots);
        self.element(&slot, width);
        let next = match self.choices.pick(&["1", "1", "2", "again"]) {
            "again" => hash(self, &own),
            step => self.operation("add", width, &slot, step),
        };
        let (found, table) = (self.fresh("found"), self.machine.pointer(1));
        self.line(format_args!("{found} = load i32, {table} %p1"));
        let is_free = self.comparison("eq", 32, &found, "1");
        self.line(format_args!("br i1 {is_free}, label {exit}, label {header}"));
        let phi = format!("  {own} = phi {ty} [ {first}, {entry} ], [ {next}, {} ]\n", self.block);
        self.text.insert_str(phi_at, &phi);
        self.start_block(&exit);
    }
}
