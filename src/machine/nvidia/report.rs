//! Reads the report of `ptxas -v`.

/// What it says of one function. A function that is copied into its kernels has one for each.
#[derive(Debug)]
pub struct Reported<'a> {
    pub name: &'a str,
    /// The last kernel that ptxas had begun.
    pub kernel: &'a str,
    pub spill_bytes: u32,
    /// Only a kernel has it.
    pub usage: Option<Usage>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub registers: u32,
    /// Zero if ptxas is too old to say.
    pub barriers: u32,
    pub shared_bytes: u32,
}

fn number_before(line: &str, label: &str) -> Option<u32> {
    line.split_once(label)?.0.rsplit(' ').next()?.parse().ok()
}

/// It leaves out whatever is incomplete.
pub fn entries(report: &str) -> Vec<Reported<'_>> {
    let mut entries: Vec<Reported> = Vec::new();
    let (mut kernel, mut name) = ("", None);
    for line in report.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
        if let Some((_, rest)) = line.split_once("Compiling entry function '") {
            kernel = rest.split('\'').next().unwrap_or(rest);
        } else if let Some((_, rest)) = line.split_once("Function properties for ") {
            name = Some(rest.trim());
        } else if let Some(spill_bytes) = number_before(line, " bytes spill stores") {
            entries.extend(name.take().map(|name| Reported {
                name,
                kernel,
                spill_bytes,
                usage: None,
            }));
        } else if let Some(registers) = number_before(line, " registers")
            && line.contains(": Used ")
            && let Some(entry) = entries.iter_mut().rfind(|entry| entry.name == kernel)
        {
            entry.usage = Some(Usage {
                registers,
                barriers: number_before(line, " barriers").unwrap_or(0),
                shared_bytes: number_before(line, " bytes smem").unwrap_or(0),
            });
        }
    }
    entries
}
