//! Private arrays, which are written and read at computed indices.

use super::writer::{Type, Writer, integer};

/// The bytes of the variable, and of the struct that a kernel is passed.
pub const BYTES: u32 = 48;

impl Writer<'_> {
    /// Declares `%array`, in the entry block. It may be a copy of the kernel's struct.
    pub fn declare_array(&mut self, stack: u32, passed: Option<u32>) {
        let ty = format!("ptr addrspace({stack})");
        self.line(format_args!("%array = alloca [{BYTES} x i8], align 8, addrspace({stack})"));
        let (first, length) = self.choices.pick(&[(0, BYTES), (0, BYTES), (16, 32), (0, 18)]);
        self.line(format_args!("%filled = getelementptr inbounds i8, {ty} %array, i32 {first}"));
        match (self.choices.below(4), passed) {
            (0, _) => {}
            (1 | 2, Some(space)) => self.line(format_args!(
                "call void @llvm.memcpy.p{stack}.p{space}.i32({ty} %filled, ptr addrspace({space}) %struct, i32 {length}, i1 false)"
            )),
            _ => {
                let byte = self.choices.pick(&[0, 0, 0, 1]);
                self.line(format_args!("call void @llvm.memset.p{stack}.i32({ty} %filled, i8 {byte}, i32 {length}, i1 false)"))
            }
        }
        let is_passed = passed == Some(stack) && self.choices.rarely(2);
        self.array = Some((if is_passed { "%struct" } else { "%array" }, stack));
    }

    /// Some stores and loads, whose results are then used.
    pub fn private_accesses(&mut self) {
        let Some((root, space)) = self.array else { return };
        let ty = Type { width: 32, space: Some(space) };
        for _ in 0..=self.choices.below(4) {
            let width = self.index_width();
            let index = self.known_index(width);
            let index = match self.choices.pick(&["3", "3", "1", "7", "any", "2"]) {
                "any" => index,
                "2" => "2".to_owned(),
                mask => self.compute(integer(width), format!("and i{width} {index}, {mask}")),
            };
            let (flags, first) = (
                self.choices.pick(&["inbounds", "inbounds", ""]),
                self.choices.pick(&[16, 0, 16, 32]),
            );
            let member =
                self.compute(ty, format!("getelementptr inbounds i8, {ty} {root}, i32 {first}"));
            let steps = match self.choices.below(12) {
                0 => format!("[2 x i32], {ty} {member}, i{width} {index}, i1 %c"),
                1 => format!("i16, {ty} {member}, i{width} {index}"),
                _ => format!("i32, {ty} {member}, i{width} {index}"),
            };
            let address = self.compute(ty, format!("getelementptr {flags} {steps}"));
            match self.choices.below(32) {
                0 => self.line(format_args!("store float 1.0, {ty} {address}, align 2")),
                1 => self.access(8, ty, &address),
                2..16 => {
                    let value = self.index(32, 1);
                    self.line(format_args!("store i32 {value}, {ty} {address}, align 2"));
                }
                _ => {
                    let value = self.fresh("held");
                    self.line(format_args!("{value} = load i32, {ty} {address}, align 2"));
                    self.line(format_args!("store i32 {value}, {} %p1", self.machine.pointer(1)));
                }
            }
        }
    }
}
