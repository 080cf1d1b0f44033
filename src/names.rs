//! Reads the names that compilers make up: for Fortran's procedures, OpenMP's regions and lambdas.

/// `_QMweatherPdiffuse` is `weather::diffuse`. flang writes a name in lower case, after a capital that says
/// what it names.
pub fn fortran(symbol: &str) -> Option<String> {
    let rest = symbol.strip_prefix("_Q").filter(|it| it.starts_with(['M', 'F', 'P', 'Q']))?;
    let parts = rest.split(|letter: char| letter.is_ascii_uppercase()).filter(|it| !it.is_empty());
    Some(Vec::from_iter(parts).join("::")).filter(|it| !it.is_empty())
}

/// A `target` region, or a function that was outlined from one.
pub struct Region<'a> {
    /// The symbol of the function that holds it.
    pub function: &'a str,
    pub line: &'a str,
    /// The rest of the symbol.
    pub part: &'a str,
}

impl<'a> Region<'a> {
    pub fn of(stable_symbol: &'a str) -> Option<Self> {
        let rest = stable_symbol.strip_prefix("__omp_offloading_")?;
        rest.rmatch_indices("_l").find_map(|(at, _)| {
            let (function, tail) = (&rest[..at], &rest[at + 2..]);
            let part = tail.trim_start_matches(|letter: char| letter.is_ascii_digit());
            let line = tail.strip_suffix(part).filter(|it| !it.is_empty())?;
            Some(Self { function, line, part })
        })
    }

    pub fn within(&self, function: &str) -> String {
        format!("{function} (line {}) {}", self.line, self.part.trim_matches(['.', '_']))
            .trim_end()
            .to_owned()
    }
}

/// The lambda that a user wrote, which a launcher may have wrapped in lambdas of its own.
#[derive(Debug, PartialEq, Eq)]
pub struct Lambda {
    pub name: String,
    pub wrappers: usize,
}

/// `'lambda'` is a function's first of its signature, and `'lambda0'` its second. `$_0` is a first too.
fn ordinal(part: &str) -> Option<u32> {
    let number = |digits: &str| digits.parse::<u32>().ok();
    match part.strip_prefix("'lambda").and_then(|it| it.strip_suffix('\'')) {
        Some("") => Some(1),
        Some(digits) => number(digits)?.checked_add(2),
        None => number(part.strip_prefix("$_")?)?.checked_add(1),
    }
}

/// `solver::advect: lambda 2`, for a qualified name that has lost what was in its brackets.
fn spell_lambda(bare: &str) -> Option<String> {
    let parts = Vec::from_iter(bare.split("::").map(|it| it.trim_end_matches([' ', '&', '*'])));
    let parts = Vec::from_iter(parts.iter().map(|it| it.trim_end_matches(" const")));
    let first = parts.iter().position(|it| ordinal(it).is_some())?;
    // A template's result stands before its name.
    let function = (parts[..first].join("::") + "::").replace("operator ", "operator-");
    let function = function.replace("::operator::", "::operator()::");
    let scopes = function.rsplit(' ').next()?.rsplit("::").filter(|it| !it.is_empty());
    let mut scopes = Vec::from_iter(scopes.take(2));
    scopes.reverse();
    let numbers = Vec::from_iter(parts.iter().filter_map(|it| Some(ordinal(it)?.to_string())));
    let lambda = format!("lambda {}", numbers.join("."));
    Some(if scopes.is_empty() { lambda } else { format!("{}: {lambda}", scopes.join("::")) })
}

impl Lambda {
    /// A wrapper's name holds that of what it wraps, so the first lambda whose name ends is the user's.
    pub fn within(demangled: &str) -> Option<Self> {
        // For each open bracket, its current item without what is in inner brackets.
        let mut open = vec![String::new()];
        // With the depth of the last item that was counted.
        let mut found: Option<(Self, usize)> = None;
        for letter in demangled.chars().chain([',']) {
            let item = open.last_mut()?;
            let is_operator = item.trim_end_matches(['<', '>', '=', '-']).ends_with("operator");
            match letter {
                '<' | '>' if is_operator => item.push(letter),
                '<' | '(' => open.push(String::new()),
                '>' | ')' | ',' => {
                    let (name, depth) = (spell_lambda(&std::mem::take(item)), open.len());
                    match (&mut found, name) {
                        (None, Some(name)) => found = Some((Self { name, wrappers: 0 }, depth)),
                        (Some((lambda, last)), Some(_)) if depth < *last => {
                            (lambda.wrappers, *last) = (lambda.wrappers + 1, depth)
                        }
                        _ => {}
                    }
                    open.truncate((depth - usize::from(letter != ',')).max(1));
                }
                _ => item.push(letter),
            }
        }
        Some(found?.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fortran_name_has_its_scopes() {
        let names = ["_QMweatherPdiffuse", "_QMaSbFhostPstep_2", "_QFPinner", "_QQmain", "_Quick"];
        let expected = ["weather::diffuse", "a::b::host::step_2", "inner", "main", ""];
        assert_eq!(names.map(|it| fortran(it).unwrap_or_default()), expected);
    }

    #[test]
    fn a_region_has_the_last_line_of_its_symbol() {
        let name = |symbol| Region::of(symbol).map(|it| it.within(it.function));
        assert_eq!(name("__omp_offloading_my_l2_loop_l7").unwrap(), "my_l2_loop (line 7)");
        assert_eq!(name("__omp_offloading_f_l7..omp_par.3").unwrap(), "f (line 7) omp_par.3");
        assert_eq!(name("my_l2"), None);
    }

    #[test]
    fn the_lambda_is_the_users_whatever_wraps_it() {
        let user = "void ns::Op<float>::apply<2>(int, A<int>) const::'lambda0'(int, int)";
        let wrapped =
            format!("go<256, std::if<T>::type lib::each<{user}>(Box, {user} const&)::'lambda'()>");
        for (demangled, name, wrappers) in [
            ("launch<advect(float*)::'lambda'(int)>", "advect: lambda 1", 0),
            ("launch<For<main::$_11, Range<HIP>>, 1u>", "main: lambda 12", 0),
            ("k<(anonymous namespace)::f()::'lambda1'(int), g()::'lambda'()>", "f: lambda 3", 0),
            ("k<f()::'lambda0'()::operator()() const::'lambda'(int)>", "f: lambda 2.1", 0),
            ("k<V::operator<<(int)::'lambda'(int)>", "V::operator<<: lambda 1", 0),
            ("k<V::operator()(int)::'lambda'(int)>", "V::operator(): lambda 1", 0),
            ("k<V::operator int()::'lambda'(int)>", "V::operator-int: lambda 1", 0),
            (&wrapped, "Op::apply: lambda 2", 1),
        ] {
            assert_eq!(Lambda::within(demangled), Some(Lambda { name: name.to_owned(), wrappers }));
        }
        assert_eq!(Lambda::within("copy<lambda_t, (1 > 2)>)>"), None);
    }
}
