//! Ordinary kernels: accesses at computed indices, behind bounds tests and in loops.

use super::arrays::BYTES;
use super::writer::{Value, Writer, integer};

impl Writer<'_> {
    /// The parameters beyond those that every function has, and the attribute that bounds a block.
    pub fn launch(&mut self, is_kernel: bool) -> (String, &'static str) {
        let defined = self.defined();
        let mut parameters = format!(", i32 {defined}%m, i64 {defined}%z, ");
        let Some(gpu) = self.machine.gpu.as_ref() else {
            parameters +=
                "i32 range(i32 0, 1024) %t, i32 %block, i32 %threads, i32 %blocks, i32 %field";
            return (parameters, "");
        };
        self.text += gpu.launch;
        let has_struct = is_kernel && self.choices.rarely(2);
        if has_struct {
            let (space, passed) = gpu.structs;
            parameters +=
                &format!("ptr addrspace({space}) {passed}([{BYTES} x i8]) align 4 %struct");
            let range = self.choices.pick(&["", ", !noundef !{}", ", !range !{i32 1, i32 5000}"]);
            self.line(format_args!(
                "%member = getelementptr inbounds i8, ptr addrspace({space}) %struct, i64 8"
            ));
            if passed == "byval" && self.choices.rarely(4) {
                self.line(format_args!("store i32 %t, ptr addrspace({space}) %member"));
            }
            self.line(format_args!("%field = load i32, ptr addrspace({space}) %member{range}"));
        } else {
            parameters += "i32 %field";
        }
        if self.choices.rarely(8) {
            let space = gpu.stack;
            self.line(format_args!("%local = alloca [8 x i32], addrspace({space})"));
            self.line(format_args!("store volatile i32 %t, ptr addrspace({space}) %local"));
        }
        if self.choices.rarely(5) {
            self.declare_array(gpu.stack, has_struct.then_some(gpu.structs.0));
        }
        (parameters, self.choices.pick(&gpu.bounds))
    }

    pub fn defined(&mut self) -> &'static str {
        if self.choices.rarely(4) { "" } else { "noundef " }
    }

    pub fn ordinary(&mut self, depth: u32) {
        for _ in 0..3 {
            self.private_accesses();
            match self.choices.below(if depth == 0 { 6 } else { 24 }) {
                0..3 => self.arrays(),
                3 => self.library(),
                4 => self.shown(),
                5 if self.choices.rarely(3) => self.family(),
                5 => self.assumption(),
                6..11 => self.bounds_test(depth - 1),
                11..13 => self.library(),
                13..18 => self.counted_loop(depth - 1),
                18..20 => self.checked_loop(),
                20..22 => self.coordinate_loop(depth - 1),
                _ => self.at_a_limit(),
            }
            if !self.choices.rarely(2) {
                break;
            }
        }
        self.private_accesses();
    }

    /// One iteration. It gets no guard if it may wait for another thread, so most don't.
    pub fn loop_body(&mut self) {
        for _ in 0..2 {
            if self.choices.rarely(2) { self.stencil() } else { self.arrays() }
        }
        self.text = self.text.replace("volatile ", "");
        if self.choices.rarely(3) {
            self.barrier();
        }
    }

    fn library(&mut self) {
        match self.choices.below(12) {
            0 | 1 => self.stencil(),
            2 => self.border(),
            3 => self.consecutive(),
            4 => self.vectors(),
            5 | 6 => self.periodic(),
            7 => self.probe(),
            8 => self.strided(),
            9 => self.share(),
            10 => self.channels(),
            _ => self.barrier(),
        }
    }

    fn barrier(&mut self) {
        self.machine.gpu.iter().for_each(|gpu| self.line(gpu.barrier));
    }

    /// Later indices will be computed from this one.
    pub fn remember(&mut self, name: &str, width: u32) {
        let (name, ty) = (name.to_owned(), integer(width));
        self.scope.push(Value { name, ty, text: "an index".to_owned(), is_index: true });
    }

    fn any_index(&mut self, most_depth: usize) -> (String, u32) {
        let (width, depth) = (self.index_width(), self.choices.below(most_depth + 1));
        (self.index(width, depth as u32), width)
    }

    /// One index into several arrays, or its neighbours in one.
    fn arrays(&mut self) {
        let (index, width) = self.any_index(3);
        let element = self.choices.pick(&["float", "i8", "double", "[3 x float]", "<4 x float>"]);
        let flags = self.choices.pick(&["inbounds", "", "inbounds", "inbounds nuw"]);
        for _ in 0..=self.choices.below(3) {
            let ty = match self.choices.pick(&[1, 1, 0, 1, 2]) {
                space @ (0 | 1) if self.machine.gpu.is_some() => self.machine.pointer(space),
                _ => self.any_pointer(),
            };
            let mut root = format!("%p{}", ty.space.expect("a pointer"));
            if self.choices.rarely(6) {
                let start = self.size(64);
                root = self.compute(
                    ty,
                    format!("getelementptr {flags} {element}, {ty} {root}, i64 {start}"),
                );
            }
            let near = match self.choices.pick(&["0", "1", "-1", "0", "size", "1500"]) {
                "0" => index.clone(),
                step => {
                    let step = if step == "size" { self.size(width) } else { step.to_owned() };
                    let name = self.choices.pick(&["add", "sub"]);
                    self.operation(name, width, &index, &step)
                }
            };
            let near = self.cast(&near, width, 64);
            let address = self
                .compute(ty, format!("getelementptr {flags} {element}, {ty} {root}, i64 {near}"));
            let kind =
                if self.choices.rarely(5) { self.choices.below(12) } else { self.choices.below(4) };
            self.access(kind, ty, &address);
            if kind == 3 && self.choices.rarely(2) {
                self.scope.last_mut().expect("the loaded value").is_index = true;
            }
        }
    }

    /// Passes a value on, so that all its bits count.
    pub fn shown(&mut self) {
        let (mut value, mut width) = self.any_index(2);
        if self.choices.rarely(2) {
            (value, width) = (self.test(width, &value), 1);
        }
        self.line(format_args!("call void (...) @use(i{width} {value})"));
    }

    /// A test that ordinary inputs pass.
    fn likely_test(&mut self) -> String {
        let (value, width) = match self.choices.rarely(3) {
            true => {
                let width = self.index_width();
                (self.size(width), width)
            }
            false => self.any_index(1),
        };
        let (predicate, bound) = match self.choices.below(6) {
            0..3 => (self.choices.pick(&["ult", "slt", "ule", "sle"]), self.size(width)),
            3 => ("sgt", self.choices.pick(&["-1", "0", "-100"]).to_owned()),
            4 => ("ult", self.choices.pick(&["100", "256", "4096"]).to_owned()),
            _ => (self.choices.pick(&["ult", "slt", "ule"]), self.limit(width)),
        };
        self.remember(&value, width);
        self.comparison(predicate, width, &value, &bound)
    }

    fn assumption(&mut self) {
        let test = self.likely_test();
        self.line(format_args!("call void @llvm.assume(i1 {test})"));
        self.arrays();
    }

    fn bounds_test(&mut self, depth: u32) {
        let mut test = if self.choices.rarely(4) {
            let (value, width) = self.any_index(1);
            self.remember(&value, width);
            self.test(width, &value)
        } else {
            self.likely_test()
        };
        if self.choices.rarely(3) {
            let other = self.likely_test();
            let both = match self.choices.below(5) {
                0 | 1 => format!("and i1 {test}, {other}"),
                2 | 3 => format!("select i1 {test}, i1 {other}, i1 false"),
                _ => format!("or i1 {test}, {other}"),
            };
            test = self.compute(integer(1), both);
        }
        self.diamond(&test, false, |this, side| {
            if side == 0 || this.choices.rarely(3) {
                this.ordinary(depth);
            }
        });
    }

    /// An operation on an argument that a test keeps just below a limit, or just not.
    fn at_a_limit(&mut self) {
        let (width, edge) = self.choices.pick(&[(32, 24), (64, 32), (64, 31), (32, 24), (64, 32)]);
        let value = if width == 32 { "%m" } else { "%z" };
        let most = (1i64 << edge) - self.choices.pick(&[1, 0]);
        let test = self.comparison("ule", width, value, &most.to_string());
        self.diamond(&test, false, |this, side| {
            (side == 0).then(|| {
                let names = ["mul", "udiv", "mul", "lshr", "srem", "mul", "urem", "ashr", "sdiv"];
                let (name, thread) = (this.choices.pick(&names), this.cast("%t", 32, width));
                let other = this.operation("add", width, &thread, "1");
                let other = if name.ends_with("shr") { "3" } else { &other };
                let result = this.operation(name, width, value, other);
                this.remember(&result, width);
                this.line(format_args!("call void (...) @use(i{width} {result})"));
            })
        });
    }
}
