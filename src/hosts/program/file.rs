//! Plans every function of a file, with trials in this program's own back ends.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::json;

use super::answer;
use crate::choose::{Chooser, Decision, Method};
use crate::driver::{Driver, Host, Parameters, Row, Settings, Task};
use crate::llvm::{Function, Module};

#[derive(Deserialize)]
pub struct FileRequest {
    /// What errors call the file.
    name: String,
    /// What the output gets back, if the file had a triple that this LLVM does not know.
    triple: Option<String>,
    parameters: Vec<String>,
    /// For functions that name none.
    processor: String,
}

/// Its table has figures for every function.
struct Measuring(Settings);

impl Host for Measuring {
    fn foresee(&self, later: &Function) -> Option<Parameters> {
        self.0.foresee(later)
    }

    fn choose(&self, chooser: Chooser, method: Method) -> Decision {
        chooser.choose_and_measure(method, |_| true)
    }
}

fn plan_function(
    function: &Function,
    request: &FileRequest,
    host: &Measuring,
    driver: &Driver,
) -> Result<Row, String> {
    let (kernel, target) = (function.name(), function.processor());
    if request.processor.is_empty() && function.attribute("target-cpu").is_empty() {
        return Err(format!("{kernel} has no target-cpu: give --processor"));
    } else if !function.has_known_processor() {
        return Err(format!("LLVM 22 knows no processor '{target}' for its target"));
    }
    let parameters = host.0.of(function).expect("the error has ended the program");
    let task = Task::new(function, parameters, host);
    let decided = driver.decide(&task)?;
    let row = Row::new(kernel, target, &decided.outcome.decision);
    decided.apply();
    driver.finish(function);
    Ok(row)
}

pub fn plan(request: &FileRequest, input: &Path, output: Option<&Path>) -> Result<(), String> {
    let name = &request.name;
    let in_file = |cause| format!("{name}: {cause}");
    let host = Measuring(Settings::from_items(&request.parameters)?);
    let bytes = fs::read(input).map_err(|error| in_file(error.to_string()))?;
    // Triton's modules for NVIDIA have no triple, and nor have tinygrad's.
    let implied = match &request.processor {
        processor if processor.starts_with("sm_") => "nvptx64-nvidia-cuda",
        processor if processor.starts_with("gfx") => "amdgcn-amd-amdhsa",
        _ => "",
    };
    let module = Module::read_for(implied, name, bytes)?;
    module.verify().map_err(|cause| in_file(format!("the IR is not valid: {cause}")))?;
    match module.triple() {
        triple if triple.starts_with("amdgcn") || triple.starts_with("nvptx") => {}
        triple if triple.is_empty() => {
            return Err(in_file("it has no target triple: give --processor".to_owned()));
        }
        triple => return Err(in_file(format!("its target is '{triple}', not amdgcn or nvptx"))),
    }

    let (total, driver, mut result) = (module.definitions(), Driver::default(), Ok(()));
    let visited = module.visit(&request.processor, |function| {
        if result.is_ok() {
            answer(&json!({ "starting": function.name(), "of": total }));
            result = plan_function(function, request, &host, &driver).map(|row| answer(&row));
        }
    });
    visited.and(result).map_err(in_file)?;
    request.triple.iter().for_each(|triple| module.set_triple(triple));
    output
        .map_or(Ok(()), |path| module.write(path).map_err(|cause| format!("cannot write {cause}")))
}
