//! Writes a function's text, and knows which values are in scope.

use std::fmt::{self, Write};

use super::{Choices, Machine};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    /// For a pointer, of its index.
    pub width: u32,
    pub space: Option<u32>,
}

pub const fn integer(width: u32) -> Type {
    Type { width, space: None }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.space {
            Some(space) => write!(f, "ptr addrspace({space})"),
            None => write!(f, "i{}", self.width),
        }
    }
}

#[derive(Clone)]
pub struct Value {
    pub name: String,
    pub ty: Type,
    /// The text of its instruction, if an equal one may stand in for it.
    pub text: String,
    /// Whether an ordinary kernel's indices are computed from it.
    pub is_index: bool,
}

pub struct Writer<'a> {
    pub machine: &'a Machine,
    pub choices: &'a mut Choices,
    pub text: String,
    pub block: String,
    /// The values that dominate the end of the text.
    pub scope: Vec<Value>,
    pub names: usize,
    /// The private array, and its address space.
    pub array: Option<(&'static str, u32)>,
    /// Sizes that stand for the arguments, with their widths.
    pub members: Vec<(String, u32)>,
}

impl Writer<'_> {
    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("%{stem}{}", self.names)
    }

    pub fn line(&mut self, line: impl fmt::Display) {
        writeln!(self.text, "  {line}").expect("a string takes any text");
    }

    pub fn start_block(&mut self, label: &str) {
        writeln!(self.text, "{}:", &label[1..]).expect("a string takes any text");
        self.block = label.to_owned();
    }

    pub fn define(&mut self, ty: Type, text: String) -> String {
        let name = self.fresh("v");
        self.line(format_args!("{name} = {text}"));
        self.scope.push(Value { name: name.clone(), ty, text, is_index: false });
        name
    }

    /// Reuses an equal instruction, as an optimizer would have.
    pub fn compute(&mut self, ty: Type, text: String) -> String {
        match self.scope.iter().find(|value| value.text == text) {
            Some(known) => known.name.clone(),
            None => self.define(ty, text),
        }
    }

    /// Writes two arms, and a block where they meet. Gives each arm's result and last block.
    pub fn diamond<T>(
        &mut self,
        condition: &str,
        is_switch: bool,
        mut arm: impl FnMut(&mut Self, usize) -> T,
    ) -> [(T, String); 2] {
        let [first, second, join] = ["then", "else", "join"].map(|stem| self.fresh(stem));
        match is_switch {
            true => self.line(format_args!("switch i1 {condition}, label {second} [ i1 true, label {first} i1 false, label {second} ]")),
            false => self.line(format_args!("br i1 {condition}, label {first}, label {second}")),
        }
        let results = [(0, first), (1, second)].map(|(side, label)| {
            let outer = self.scope.len();
            self.start_block(&label);
            let result = arm(self, side);
            self.line(format_args!("br label {join}"));
            self.scope.truncate(outer);
            (result, self.block.clone())
        });
        self.start_block(&join);
        results
    }
}
