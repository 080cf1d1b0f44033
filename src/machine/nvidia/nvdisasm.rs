//! Lists cubins with NVIDIA's nvdisasm.

use std::path::Path;
use std::process::Command;

use super::cubin::{TextSection, cut_apart};
use super::tool::{Scratch, run};

/// nvdisasm may be older than ptxas. The first of each pair shares the encodings of the second.
const FAMILIES: [(u8, u8); 2] = [(103, 100), (121, 120)];
/// Where a cubin of those has its number.
const NUMBER_AT: usize = 49;
/// Older code has a word of control for every three instructions, and can't be listed as raw code.
const FIRST_RAW: u8 = 70;

/// As 90 and `a`, for `sm_90a`.
fn number_and_suffix(processor: &str) -> Option<(u8, &str)> {
    let name = processor.strip_prefix("sm_")?;
    let digits = name.trim_end_matches(char::is_alphabetic);
    Some((digits.parse().ok()?, &name[digits.len()..]))
}

fn knows(nvdisasm: &Path, number: u8) -> bool {
    let usage = run(Command::new(nvdisasm).arg("--help"));
    usage.is_ok_and(|usage| usage.contains(&format!("'SM{number}'")))
}

/// The processor as whose code this nvdisasm must read that of `number`, if it is another.
fn stand_in(nvdisasm: &Path, number: u8) -> Option<u8> {
    let (_, family) = FAMILIES.into_iter().find(|it| it.0 == number)?;
    (!knows(nvdisasm, number)).then_some(family)
}

/// Whether this nvdisasm reads code for the processor.
#[cfg(feature = "program")]
pub fn can_list(nvdisasm: &Path, processor: &str) -> bool {
    number_and_suffix(processor)
        .is_some_and(|(number, _)| knows(nvdisasm, stand_in(nvdisasm, number).unwrap_or(number)))
}

fn disassemble(nvdisasm: &Path, bytes: &[u8], options: &[&str]) -> Result<String, String> {
    let file = Scratch::new(bytes)?;
    run(Command::new(nvdisasm).args(options).args(["--no-dataflow", "-hex", &file.path()]))
}

/// The listing of each cubin. `processor` is spelled as in their PTX, such as `sm_90a`.
///
/// nvdisasm takes longer to start than a small kernel takes to compile, so one run lists all that
/// can be read as raw code. Each of the others takes a run of its own.
pub fn listings(nvdisasm: &Path, processor: &str, cubins: &[&[u8]]) -> Vec<Result<String, String>> {
    let processor = number_and_suffix(processor);
    let stand_in = processor.and_then(|(number, _)| stand_in(nvdisasm, number));
    let sections: Vec<_> = cubins.iter().map(|it| TextSection::read(it)).collect();
    let raw: Vec<_> = sections.iter().flatten().flatten().collect();
    let together = || {
        let (number, suffix) = processor.filter(|it| it.0 >= FIRST_RAW && !raw.is_empty())?;
        let name = format!("SM{}{suffix}", stand_in.unwrap_or(number));
        let bytes: Vec<u8> = raw.iter().flat_map(|section| section.bytes).copied().collect();
        Some(cut_apart(&disassemble(nvdisasm, &bytes, &["--binary", &name]).ok()?, &raw))
    };
    let alone = |cubin: &[u8]| {
        let mut cubin = cubin.to_vec();
        if let Some((own, family)) = cubin.get_mut(NUMBER_AT).zip(stand_in) {
            *own = family;
        }
        disassemble(nvdisasm, &cubin, &["--print-code"])
    };
    let mut parts = together().into_iter().flatten();
    let list = |(cubin, sections): (&&[u8], &Option<Vec<TextSection>>)| {
        let own: Vec<_> = sections.iter().flatten().map(|_| parts.next().flatten()).collect();
        let whole = own.into_iter().collect::<Option<String>>().filter(|it| !it.is_empty());
        whole.map_or_else(|| alone(cubin), Ok)
    };
    cubins.iter().zip(&sections).map(list).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_cubin_is_read_as_its_familys_only_if_nvdisasm_lacks_its_own() {
        let folder = tempfile::tempdir().unwrap();
        let (source, program) = (folder.path().join("source"), folder.path().join("nvdisasm"));
        let script = format!(
            "#!/bin/sh\ncase $1 in --help) echo \"'SM100','SM120','SM121'\" ;;\n\
             *) od -An -tu1 -j{NUMBER_AT} -N1 $4 ;; esac\n"
        );
        fs::write(&source, script).unwrap();
        // A program that this process had written could still be open in another test's child.
        run(Command::new("install").args([&source, &program])).unwrap();
        let read_as = |number: u8| {
            let listed = listings(&program, &format!("sm_{number}a"), &[&[number; 64]]);
            listed[0].as_ref().unwrap().trim().to_owned()
        };
        assert_eq!([90, 103, 121].map(read_as), ["90", "100", "121"]);
    }
}
