//! Functions and values as the source has them.

use std::path::Path;

use indexmap::IndexMap;
use inkwell::values::InstructionValue;

use super::{Function, Mirror, ffi, host, stable_symbol};
use crate::ir::NodeId;
use crate::names::{self, Lambda, Region};
use crate::remark::Location;

/// Since LLVM 21, clang gives each OpenCL kernel a twin for other kernels to call.
const TWIN: &str = "__clang_ocl_kern_imp_";

const SOURCE: &str = "gepsink-source";
const FLANG_MODULE: &str = "FIRModule";

/// As profilers show it, with the types of its parameters.
pub fn signature(symbol: &str) -> String {
    ffi::collect(|name| ffi::gepsink_demangle(stable_symbol(symbol).as_str().into(), true, name))
}

/// Reads `FILE:LINE`.
fn place(text: &str) -> Option<Location> {
    let (file, line) = text.rsplit_once(':')?;
    Some(Location { file: file.to_owned(), line: Some(line.parse().ok().filter(|&it| it > 0)?) })
}

impl Function<'_> {
    /// Such as `tiles::copy<float>`.
    pub fn plain_name(&self) -> String {
        let symbol = stable_symbol(&self.name());
        let own = symbol.strip_prefix(TWIN).unwrap_or(&symbol);
        let own = Region::of(own).map_or(own, |it| it.function);
        names::fortran(own)
            .unwrap_or_else(|| ffi::collect(|name| ffi::gepsink_demangle(own.into(), false, name)))
    }

    /// What its author would call it, such as `advect: lambda 2` or `diffuse (line 9)`.
    pub fn short_name(&self) -> String {
        let plain = self.plain_name();
        let name = Lambda::within(&plain).map_or(plain, |it| it.name);
        Region::of(&stable_symbol(&self.name())).map_or(name.clone(), |it| it.within(&name))
    }

    /// Whether it is a copy of a kernel that nothing here calls. No user has written it.
    pub fn is_idle_twin(&self) -> bool {
        self.name().starts_with(TWIN) && self.callers().kernels == 0
    }

    /// The file that the host read the module from. flang's module has no name of its own.
    pub fn module_name(&self) -> String {
        let input =
            host::arguments().pop().filter(|_| host::arguments().iter().any(|it| it == "-fc1"));
        input.unwrap_or_else(|| self.module().get_name().to_string_lossy().into_owned())
    }

    /// For a device link, whose module has none either.
    pub fn record_source(&self) {
        self.set_attribute(SOURCE, &self.locate(None).file);
    }

    /// For a kernel that only launches a lambda or a functor, that of its body.
    pub fn location(&self) -> Location {
        let (plain, symbol) = (self.plain_name(), stable_symbol(&self.name()));
        if let Some(region) = Region::of(&symbol) {
            // Only in Fortran is a region sure to be in the file that was compiled.
            let (own, named) =
                (self.locate(None), names::fortran(region.function).and(region.line.parse().ok()));
            return Location { line: own.line.or(named), ..own };
        }
        let body = match Lambda::within(&plain) {
            _ if !self.is_kernel() || !plain.contains('<') => None,
            Some(Lambda { wrappers: 0, .. }) => self.named_lambda(),
            Some(Lambda { wrappers, .. }) => {
                let deepest = self.busiest_calls().into_iter().take(wrappers + 1).next_back();
                deepest.map(|it| it.0).or_else(|| self.named_lambda())
            }
            None => self.busiest_calls().into_iter().take_while(|it| it.1).last().map(|it| it.0),
        };
        body.unwrap_or_else(|| self.locate(None))
    }

    /// Debug information calls a kernel `launch<(lambda at FILE:LINE:COLUMN)>`.
    fn named_lambda(&self) -> Option<Location> {
        let name = ffi::collect(|name| ffi::gepsink_described_name(self.run, name));
        let rest = name.split_once("(lambda at ")?.1;
        let named = rest.match_indices(')').find_map(|it| place(&place(&rest[..it.0])?.file))?;
        let file = std::path::absolute(Path::new(&named.file)).ok()?.display().to_string();
        // The inlined lambda knows the folder that it was compiled in, which a link does not.
        let mut calls = self.busiest_calls().into_iter().map(|it| it.0);
        calls.find(|it| it.line == named.line).or(Some(Location { file, ..named }))
    }

    /// The inlined `operator()` that holds the most accesses, then the one that does within it, and so on.
    /// Each comes with whether it holds them all.
    fn busiest_calls(&self) -> Vec<(Location, bool)> {
        let places =
            ffi::collect_list(|to| ffi::gepsink_inlined_calls(self.run, "operator()".into(), to));
        let accesses = places.split_inclusive(String::is_empty).map(|it| &it[..it.len() - 1]);
        let mut accesses = Vec::from_iter(accesses);
        let (total, mut calls) = (accesses.len(), Vec::new());
        loop {
            let mut by_call = IndexMap::<_, Vec<_>>::new();
            for (outermost, rest) in accesses.iter().filter_map(|it| it.split_last()) {
                by_call.entry(outermost).or_default().push(rest);
            }
            let Some((call, held)) = by_call.into_iter().max_by_key(|it| it.1.len()) else {
                return calls;
            };
            calls.extend(place(call).map(|it| (it, held.len() == total)));
            accesses = held;
        }
    }

    fn locate(&self, at: Option<InstructionValue>) -> Location {
        let mut line = 0;
        let file = ffi::collect(|file| line = ffi::gepsink_locate(self.run, at, file));
        let file = match self.attribute(SOURCE) {
            recorded if line == 0 && !recorded.is_empty() => recorded,
            _ if file == FLANG_MODULE => self.module_name(),
            _ => file,
        };
        Location { file, line: (line > 0).then_some(line) }
    }
}

impl Mirror<'_> {
    pub fn location(&self, at: Option<NodeId>) -> Location {
        match at.and_then(|id| self.originals.values.get(id.index())?.instruction()) {
            None => self.function.location(),
            at => self.function.locate(at),
        }
    }

    /// The name of a global or of a kernel's parameter, if the module still has it.
    pub fn source_name(&self, node: NodeId) -> Option<String> {
        let value = self.originals.values[node.index()];
        value.variable().map(drop).or(self.function.is_kernel().then_some(()))?;
        let name = ffi::collect(|name| ffi::gepsink_source_name(self.function.run, value, name));
        // clang writes `kernel.tile` or `kernel(int)::tile`, and `p.coerce`.
        let name = name.strip_suffix(".coerce").unwrap_or(&name).rsplit(['.', ':']).next()?;
        name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            .then(|| name.to_owned())
    }
}
