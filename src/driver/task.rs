//! A function, as its host hands it to the driver.

use std::cell::OnceCell;

use serde::Deserialize;

use super::back_end::OwnBackEnd;
use super::trials::Compiler;
use super::{Parameter, Parameters};
use crate::choose::{Chooser, Decision, Method};
use crate::gpu::Launch;
use crate::ir::Target;
use crate::llvm::{Function, Mirror, stable_symbol};
use crate::project::LockKey;

/// All that differs between hosts. The methods that have a body are as the passes need them.
pub trait Host {
    /// The parameters that a function will have in its turn. None if it is to be left alone.
    fn foresee(&self, later: &Function) -> Option<Parameters>;

    fn choose(&self, chooser: Chooser, method: Method) -> Decision {
        chooser.choose(method)
    }

    fn compiler<'a>(
        &'a self,
        mirror: &'a Mirror<'a>,
        parameters: &'a Parameters,
    ) -> Box<dyn Compiler + 'a> {
        Box::new(OwnBackEnd::new(mirror, parameters))
    }

    /// A caller gives the warnings and writes the record itself, since it has a cache of kernels.
    fn caller(&self) -> Option<&Caller> {
        None
    }
}

/// What another compiler, which has sent a copy of its module, knows besides.
#[derive(Deserialize)]
pub struct Caller {
    /// What the copy hides of the function.
    hidden: String,
    /// Changes with the caller's own module, and whenever it would compile that differently.
    pub compiler: String,
    pub launch: Launch,
    /// The positions of the arguments that point into buffers of less than 2 GiB.
    pub small_arguments: Vec<u32>,
}

pub struct Task<'f> {
    pub function: &'f Function<'f>,
    pub parameters: Parameters,
    pub host: &'f dyn Host,
    code: OnceCell<String>,
    mirror: OnceCell<Option<Mirror<'f>>>,
}

impl<'f> Task<'f> {
    pub fn new(function: &'f Function<'f>, parameters: Parameters, host: &'f dyn Host) -> Self {
        Self { function, parameters, host, code: OnceCell::new(), mirror: OnceCell::new() }
    }

    /// What its fingerprint is made of. A promise changes the code that a plan's name stands for.
    pub fn code(&self) -> &str {
        self.code.get_or_init(|| {
            let Self { function, parameters, .. } = self;
            let promises = [Parameter::AssumeNoWrap, Parameter::AssumeSmallBuffers];
            let mut code =
                format!("{}{:?}", function.own_code(), promises.map(|it| parameters.has(it)));
            if let Some(Caller { hidden, launch, small_arguments, .. }) = self.host.caller() {
                code += &format!("{hidden}{:?}", (launch.threads, small_arguments));
            }
            code
        })
    }

    pub fn lock_key(&self) -> LockKey {
        let function = self.function;
        LockKey::new(stable_symbol(&function.name()), function.processor_or_generic(), self.code())
    }

    /// None if the function is not to be planned.
    pub fn mirror(&self) -> Option<&Mirror<'f>> {
        let read = || {
            let Self { function, parameters, .. } = self;
            let is_ours =
                function.target() != Target::Other || parameters.has(Parameter::AnyTarget);
            let is_wanted = is_ours && !parameters.has(Parameter::Off);
            #[cfg_attr(not(feature = "program"), expect(unused_mut))]
            let mut mirror = is_wanted.then(|| Mirror::new(function, true))??;
            #[cfg(feature = "program")]
            mirror.state_small_buffers(self.host.caller().map_or(&[], |it| &it.small_arguments));
            Some(mirror)
        };
        self.mirror.get_or_init(read).as_ref()
    }
}
