//! What a function's code would be under another symbol.
//!
//! The symbol is also in the names of what belongs to the function: its shared arrays, and OpenMP's
//! descriptions of it. A lambda's number is also in the names of what belongs to the lambda. A wrong guess
//! at these only fails to match a fingerprint.

use crate::names::Region;

pub struct Renamed<'a> {
    symbol: &'a str,
    /// The code, cut after each global's name: what stands before the name, and the name.
    pieces: Vec<(&'a str, &'a str)>,
}

/// What the names of a C++ function's static variables have of its symbol, or those of a region's other parts.
fn stem(symbol: &str) -> &str {
    match Region::of(symbol) {
        Some(region) => &symbol[..symbol.len() - region.part.len()],
        None => symbol.strip_prefix("_Z").unwrap_or(symbol),
    }
}

/// `E0_` and `E1_`, if that is where the symbols first differ. So ends the name of a lambda, after its `Ul`.
fn lambda_numbers<'a>(one: &'a str, other: &'a str) -> Option<(&'a str, &'a str)> {
    let same = one.bytes().zip(other.bytes()).take_while(|it| it.0 == it.1).count();
    let start =
        one.get(..same)?.trim_end_matches(|it: char| it.is_ascii_digit()).strip_suffix('E')?;
    let number = |symbol: &'a str| symbol[start.len()..].split_inclusive('_').next();
    number(one).zip(number(other))
}

impl<'a> Renamed<'a> {
    /// `code` has a space after each word.
    pub fn new(mut code: &'a str, symbol: &'a str) -> Self {
        let mut pieces = Vec::new();
        while let Some(at) = code.find('@') {
            let (before, rest) = code.split_at(at + 1);
            let name;
            (name, code) = rest.split_at(rest.find(' ').unwrap_or(rest.len()));
            pieces.push((before, name));
        }
        pieces.push((code, ""));
        Self { symbol, pieces }
    }

    pub fn under(&self, other: &str) -> String {
        let (numbers, mut code) = (lambda_numbers(self.symbol, other), String::new());
        for &(before, name) in &self.pieces {
            code += before;
            if name == self.symbol {
                code += other;
            } else if !name.starts_with("llvm.") && name.contains(stem(self.symbol)) {
                code += &name.replacen(stem(self.symbol), stem(other), 1);
            } else if let Some(((old, new), (start, rest))) = numbers.zip(name.split_once("Ul")) {
                code.extend([start, "Ul", &rest.replacen(old, new, 1)]);
            } else {
                code += name;
            }
        }
        code
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_belongs_to_a_kernel_or_its_lambda_is_renamed_with_it() {
        let code = |n: &str| {
            let kernel = format!("_Z2goIZ1fvEUliE{n}_EvT_");
            let own = format!("@_ZZ{}E3sum @_ZZZ1fvENKUliE{n}_clEiE4tile", stem(&kernel));
            (format!("define @{kernel} {own} @other E0_ "), kernel)
        };
        for (old, new) in [("", "0"), ("0", ""), ("9", "10"), ("10", "11")] {
            let ((old, stored), (new, symbol)) = (code(old), code(new));
            assert_eq!(Renamed::new(&new, &symbol).under(&stored), old);
        }
    }
}
