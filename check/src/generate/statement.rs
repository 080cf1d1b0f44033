//! Families of accesses, and the branches and loops around them.

use super::expression::Expression;
use super::writer::{Type, Value, Writer, integer};
use super::{Choices, Gpu, Machine};

/// Its text, and whether it is a callback.
pub fn function(machine: &Machine, choices: &mut Choices, number: usize) -> (String, bool) {
    let mut writer = Writer {
        machine,
        choices,
        text: String::new(),
        block: "%entry".to_owned(),
        scope: Vec::new(),
        names: 0,
        array: None,
        members: Vec::new(),
    };
    let mut spaces: Vec<_> = machine.spaces.iter().map(|entry| entry.0).collect();
    spaces.sort_unstable();
    spaces.dedup();
    let pointers = spaces.into_iter().map(|space| (format!("%p{space}"), machine.pointer(space)));
    let integers = [("%c", 1), ("%h", 16), ("%w", 64), ("%s", 32), ("%n", 32)]
        .map(|(name, width)| (name.to_owned(), integer(width)));
    let (mut parameters, is_ordinary) = (Vec::new(), writer.choices.rarely(2));
    let defined = if is_ordinary { writer.defined() } else { "" };
    for (name, ty) in pointers.chain(integers) {
        let attribute = match name.as_str() {
            "%s" => writer.choices.pick(&[
                "",
                "range(i32 0, 4096) ",
                "range(i32 -64, 64) ",
                "noundef range(i32 0, -2147483648) ",
            ]),
            _ => defined,
        };
        parameters.push(format!("{ty} {attribute}{name}"));
        writer.input(name, ty);
    }
    let mut kernel = None;
    if let Some(Gpu { thread_id, kernel: convention, .. }) = machine.gpu {
        writer.line(format_args!("%t = call range(i32 0, 1024) i32 @{thread_id}()"));
        (0..3).for_each(|_| writer.input("%t".to_owned(), integer(32)));
        kernel = (!writer.choices.rarely(8)).then_some(convention);
    }
    let is_callback = is_ordinary && kernel == Some("ptx_kernel") && writer.choices.rarely(5);
    let convention = if is_callback { "internal" } else { kernel.unwrap_or_default() };
    if is_callback {
        writer.load_members();
    }
    let depth = 1 + u32::from(writer.choices.rarely(6));
    let (more, bounds) = if is_ordinary {
        writer.launch(kernel.is_some() && !is_callback)
    } else {
        Default::default()
    };
    if is_callback {
        writer.loop_body()
    } else if is_ordinary {
        writer.ordinary(depth + 1)
    } else {
        writer.statements(depth)
    }
    let processor = if machine.processor.is_empty() {
        String::new()
    } else {
        format!("\"target-cpu\"=\"{}\" ", machine.processor)
    };
    let text = format!(
        "\ndefine {convention} void @f{number}({}{more}) {processor}{bounds}{{\nentry:\n{}  ret void\n}}\n",
        parameters.join(", "),
        writer.text
    );
    (text, is_callback)
}

/// A phi in a loop's header.
struct Carried {
    phi: Value,
    start: String,
    /// Its next value, with `%self` for the phi.
    next: Expression,
    sibling: usize,
}

impl Writer<'_> {
    fn input(&mut self, name: String, ty: Type) {
        self.scope.push(Value { name, ty, text: String::new(), is_index: false });
    }

    pub fn any_pointer(&mut self) -> Type {
        self.machine.pointer(self.choices.pick(self.machine.spaces).0)
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..3 {
            match self.choices.below(if depth == 0 { 5 } else { 8 }) {
                4 if self.machine.has_buffers => self.buffer_family(),
                3 if self.machine.gpu.is_some() => self.tile(),
                0..5 => self.family(),
                5 => {
                    let condition = self.condition(false);
                    let (condition, is_switch) = (self.emit(&condition, 0), self.choices.rarely(4));
                    self.diamond(&condition, is_switch, |this, side| {
                        if side == 0 || this.choices.rarely(3) {
                            this.statements(depth - 1);
                        }
                    });
                }
                _ => self.cycle(depth - 1),
            }
            if !self.choices.rarely(4) {
                break;
            }
        }
    }

    /// The siblings' numbers, in the order in which they are written.
    fn siblings(&mut self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.choices.pick(&[2, 3, 2, 3, 4, 5])).collect();
        let first = if self.choices.rarely(3) { self.choices.below(order.len()) } else { 0 };
        order.rotate_left(first);
        order
    }

    pub fn family(&mut self) {
        let (ty, depth) = (self.any_pointer(), self.choices.below(4) as u32);
        let address = self.pointer(ty, depth, true);
        let guard = self.choices.rarely(4).then(|| self.condition(true));
        let (kind, is_hoisted) = (self.choices.below(12), self.choices.rarely(3));
        for sibling in self.siblings() {
            let hoisted = is_hoisted.then(|| self.emit(&address, sibling));
            let access = |this: &mut Self| {
                let address = hoisted.clone().unwrap_or_else(|| this.emit(&address, sibling));
                this.access(kind, ty, &address);
            };
            match guard.as_ref().map(|guard| self.emit(guard, sibling)) {
                Some(guard) => {
                    _ = self.diamond(&guard, false, |this, side| (side == 0).then(|| access(this)))
                }
                None => access(self),
            }
        }
    }

    /// What GPU kernels do most: runs of adjacent words in rows, perhaps behind bounds checks.
    fn tile(&mut self) {
        let (space, root) =
            self.choices.pick(&[(3, "@table"), (3, "@shared"), (1, "%p1"), (3, "@table")]);
        let (ty, i32) = (self.machine.pointer(space), integer(32));
        let (lane, origin) =
            (self.choices.pick(&["%t", "%t", "%n"]), self.choices.pick(&["0", "%s", "%n"]));
        let (flags, pitch) = (
            self.choices.pick(&["nsw", "nuw", "nuw nsw", ""]),
            self.choices.pick(&["4", "2", "260", "%s", "1"]),
        );
        let (gap, start) = (self.choices.pick(&[1, 16, 64, 1024]), self.choices.below(5));
        let (guard, kind) =
            (self.choices.pick(&["", "slt", "ult", "", "sge"]), self.choices.below(4));
        let (rows, columns) = (1 + self.choices.below(4), 1 + self.choices.below(3));
        let first = self.compute(i32, format!("add {flags} i32 {lane}, {origin}"));
        for row in 0..rows {
            let row = self.compute(i32, format!("add {flags} i32 {first}, {}", row * gap));
            let run = |this: &mut Self| {
                let scaled = this.compute(i32, format!("mul {flags} i32 {row}, {pitch}"));
                for column in start..start + columns {
                    let index = this.compute(i32, format!("add {flags} i32 {scaled}, {column}"));
                    let address = this.compute(
                        ty,
                        format!("getelementptr inbounds i32, {ty} {root}, i32 {index}"),
                    );
                    this.access(kind, ty, &address);
                }
            };
            if guard.is_empty() {
                run(self);
            } else {
                let is_inside = self.compute(integer(1), format!("icmp {guard} i32 {row}, %n"));
                self.diamond(&is_inside, false, |this, side| (side == 0).then(|| run(this)));
            }
        }
    }

    pub fn access(&mut self, kind: usize, ty: Type, address: &str) {
        let (name, space) = (self.fresh("x"), ty.space.expect("a pointer"));
        self.line(match kind {
            0 | 1 => format!("store i32 0, {ty} {address}, align 4"),
            2 | 3 => format!("{name} = load i32, {ty} {address}, align 4"),
            4 => format!("{name} = load <2 x float>, {ty} {address}, align 4"),
            5 => format!("{name} = load volatile i8, {ty} {address}"),
            6 => format!("{name} = atomicrmw add {ty} {address}, i32 1 monotonic"),
            7 => format!("store {ty} {address}, {ty} {address}"),
            8 => format!("call void (...) @use({ty} {address})"),
            9 => format!(
                "call void @llvm.memset.p{space}.i32({ty} {address}, i8 0, i32 %n, i1 false)"
            ),
            10 => {
                let priority = ["first", "last"][address.len() % 2];
                format!(
                    "{name} = call i64 asm sideeffect \
                     \"createpolicy.fractional.L2::evict_{priority}.b64 $0, 1.0;\", \"=l\"()\n  \
                     call void asm sideeffect \"st.global.L2::cache_hint.b32 [ $0 + 0 ], 0, $1;\", \
                     \"l,l\"({ty} {address}, i64 {name})"
                )
            }
            _ => format!("{name} = load i32, {ty} {address}, !range !{{i32 -8, i32 100}}"),
        });
        if matches!(kind, 3 | 6 | 11) {
            self.scope.push(Value {
                name: name.clone(),
                ty: integer(32),
                text: name,
                is_index: false,
            });
        }
    }

    fn buffer_family(&mut self) {
        let size = self.choices.pick(&["2147483646", "4096", "2147483648", "4294967295", "%w"]);
        let resource = self.fresh("buffer");
        self.line(format_args!(
            "{resource} = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p1, i16 0, i64 {size}, i32 159744)"
        ));
        let depth = self.choices.below(4) as u32;
        let mut offset = self.integer(32, depth, true);
        if self.choices.rarely(2) {
            let off = Expression::Value(
                self.choices.pick(&["-2147483648", "-1", "4096", "-4100", "0"]).to_owned(),
            );
            let varies = self.choices.rarely(2);
            let mut operands = vec![self.condition(varies), offset, off];
            operands[1..].rotate_left(usize::from(self.choices.rarely(4)));
            offset = self.instruction(
                integer(32),
                "select i1 {}, i32 {}, i32 {}".to_owned(),
                &[""],
                operands,
            );
        }
        let (scalar, policy) =
            self.choices.pick(&[("0", 0), ("0", 0), ("0", 2), ("%s", 0), ("0", 8)]);
        for sibling in self.siblings() {
            let offset = self.emit(&offset, sibling);
            self.line(format_args!(
                "call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 0, ptr addrspace(8) {resource}, i32 {offset}, i32 {scalar}, i32 {policy})"
            ));
        }
    }

    /// Phis that start as siblings, and take the same step or nearly.
    fn carried_family(&mut self) -> Vec<Carried> {
        let (own, step_varies) = (Expression::Value("%self".to_owned()), self.choices.rarely(8));
        let step = |this: &mut Self, width| match this.choices.rarely(2) {
            true => this.integer(width, 0, step_varies),
            false => this.constant(width, step_varies),
        };
        let depth = self.choices.below(3) as u32;
        let ty = if self.choices.rarely(2) { integer(self.width()) } else { self.any_pointer() };
        let (start, next) = match ty.space {
            Some(_) => (self.pointer(ty, depth, true), self.gep(ty, own, step)),
            None => {
                let (name, step) =
                    (self.choices.pick(&["add", "add", "add", "sub", "xor"]), step(self, ty.width));
                (self.integer(ty.width, depth, true), self.binary(name, ty.width, [own, step]))
            }
        };
        let carry = |sibling| {
            let phi = Value { name: self.fresh("phi"), ty, text: String::new(), is_index: false };
            Carried { phi, start: self.emit(&start, sibling), next: next.clone(), sibling }
        };
        (0..2 + usize::from(depth > 0)).map(carry).collect()
    }

    fn cycle(&mut self, depth: u32) {
        // A trace has time to see a narrow counter wrap.
        let ty = integer(if self.choices.rarely(3) { 8 } else { self.width() });
        let (name, first, stride) = (
            self.fresh("i"),
            self.choices.pick(&["0", "1", "-3", "100", "-120"]),
            self.choices.pick(&["1", "4", "-1", "32", "-20"]),
        );
        let next = self.binary(
            "add",
            ty.width,
            ["%self", stride].map(|text| Expression::Value(text.to_owned())),
        );
        let mut carried = vec![Carried {
            phi: Value { name, ty, text: String::new(), is_index: false },
            start: first.to_owned(),
            next,
            sibling: 0,
        }];
        if self.choices.rarely(2) {
            carried.extend(self.carried_family());
        }
        let limit = if self.choices.rarely(2) {
            self.integer(ty.width, 0, false)
        } else {
            self.constant(ty.width, false)
        };
        let limit = self.emit(&limit, 0);
        // Addresses that an optimizer has hoisted out of the loop.
        let mut hoisted = Vec::new();
        if self.choices.rarely(2) {
            let (ty, depth) = (self.any_pointer(), self.choices.below(3) as u32);
            let address = self.pointer(ty, depth, true);
            hoisted.extend(
                self.siblings().into_iter().map(|sibling| (ty, self.emit(&address, sibling))),
            );
        }

        let (entry, header, exit) = (self.block.clone(), self.fresh("loop"), self.fresh("exit"));
        self.line(format_args!("br label {header}"));
        self.start_block(&header);
        let phis_at = self.text.len();
        self.scope.extend(carried.iter().map(|carried| carried.phi.clone()));
        let kind = self.choices.below(12);
        hoisted.iter().for_each(|(ty, address)| self.access(kind, *ty, address));
        let base = self.any_pointer();
        let root = Expression::Value(format!("%p{}", base.space.expect("a pointer")));
        let indexed = self.instruction(
            base,
            format!("getelementptr {{flags}} float, {base} {{}}, %type %self"),
            &["", "inbounds"],
            vec![root],
        );
        for Carried { phi, sibling, .. } in &carried[1..] {
            match phi.ty.space {
                Some(_) => self.access(kind, phi.ty, &phi.name),
                None => {
                    let address = self.emit(&applied(&indexed, phi), *sibling);
                    self.access(kind, base, &address);
                }
            }
        }
        if self.choices.rarely(3) {
            let counter = self.choices.pick(
                &carried
                    .iter()
                    .map(|it| it.phi.clone())
                    .filter(|phi| phi.ty.space.is_none())
                    .collect::<Vec<_>>(),
            );
            let distance = self.choices.pick(&[1, -1, 16, -16, 40]);
            let name = self
                .compute(counter.ty, format!("add {} {}, {distance}", counter.ty, counter.name));
            for index in [counter.clone(), Value { name, ..counter }] {
                let address = self.emit(&applied(&indexed, &index), 0);
                self.access(kind, base, &address);
            }
        }
        self.statements(depth);

        let next: Vec<_> =
            carried.iter().map(|it| self.emit(&applied(&it.next, &it.phi), it.sibling)).collect();
        let predicate = self.choices.pick(&["slt", "ult", "ne", "sgt", "sle", "uge", "ne", "eq"]);
        let mut sides =
            [if self.choices.rarely(3) { &carried[0].phi.name } else { &next[0] }, &limit];
        sides.rotate_left(usize::from(self.choices.rarely(4)));
        let test =
            self.compute(integer(1), format!("icmp {predicate} {ty} {}, {}", sides[0], sides[1]));
        let mut ways = [&header, &exit];
        ways.rotate_left(usize::from(predicate == "eq" || self.choices.rarely(6)));
        self.line(format_args!("br i1 {test}, label {}, label {}", ways[0], ways[1]));
        let phi = |(Carried { phi, start, .. }, next): (&Carried, &String)| {
            format!(
                "  {} = phi {} [ {start}, {entry} ], [ {next}, {} ]\n",
                phi.name, phi.ty, self.block
            )
        };
        let phis: String = carried.iter().zip(&next).map(phi).collect();
        self.text.insert_str(phis_at, &phis);
        self.start_block(&exit);
    }
}

/// The instruction with a phi for `%self`, and its type for `%type`.
fn applied(expression: &Expression, phi: &Value) -> Expression {
    let mut result = expression.clone();
    if let Expression::Instruction { text, operands, .. } = &mut result {
        *text = text.replace("%self", &phi.name).replace("%type", &phi.ty.to_string());
        if matches!(&operands[0], Expression::Value(name) if name == "%self") {
            operands[0] = Expression::Value(phi.name.clone());
        }
    }
    result
}
