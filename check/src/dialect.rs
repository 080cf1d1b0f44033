//! Respells LLVM 22's IR for an older host, so that one generator and one test serve them all.
//!
//! What a host can't say is left out, which only makes fewer values poison. This knows the
//! syntax of the generator and the tests, with one instruction on a line, and not all of LLVM's.

/// The IR that one major version of LLVM reads.
#[derive(Clone, Copy)]
pub struct Dialect(pub u32);

impl Dialect {
    pub fn respell(self, module: &str) -> String {
        module.lines().map(|line| self.line(line) + "\n").collect()
    }

    fn line(self, line: &str) -> String {
        let mut line = line.to_owned();
        if line.trim_start().starts_with(';') {
            return line;
        }
        if self.0 < 22 {
            line = with_narrow_buffer_size(&line).unwrap_or(line);
        }
        if self.0 < 20 {
            line = line.replace("icmp samesign ", "icmp ");
        }
        if self.0 < 19 {
            for opcode in ["getelementptr ", "getelementptr inbounds ", "trunc "] {
                // A flag may stand behind another, so the first is tried again.
                for flag in ["nuw ", "nusw ", "nsw ", "nuw "] {
                    line = line.replace(&format!("{opcode}{flag}"), opcode);
                }
            }
            while let Some(shorter) = without_range_attribute(&line) {
                line = shorter;
            }
        }
        line
    }
}

/// Before LLVM 22, the size of a buffer resource has 32 bits.
fn with_narrow_buffer_size(line: &str) -> Option<String> {
    let (start, arguments) = line.split_once("@llvm.amdgcn.make.buffer.rsrc.p8.")?;
    let (before, after) = arguments.split_once(", i64")?;
    let (size, rest) = after.split_once(',')?;
    let call =
        |size: &str| format!("{start}@llvm.amdgcn.make.buffer.rsrc.{before}, i32{size},{rest}");
    if !size.starts_with(" %") {
        return Some(call(size));
    }
    let narrow = format!(" {}.size", start.split_whitespace().next()?);
    Some(format!(" {narrow} = trunc i64{size} to i32\n{}", call(&narrow)))
}

/// The range of a call's result becomes metadata, and that of an argument is lost.
fn without_range_attribute(line: &str) -> Option<String> {
    let (before, after) = line.split_once(" range(")?;
    let (range, rest) = after.split_once(')')?;
    if !before.contains("call") || before.contains('(') {
        return Some(format!("{before}{rest}"));
    }
    let (low, high) = range.split_once(", ")?;
    let ty = low.split_once(' ')?.0;
    Some(format!("{before}{rest}, !range !{{{low}, {ty} {high}}}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_changes_only_before_its_version() {
        for (since, new, old) in [
            (19, "%a = getelementptr nusw nuw i8, ptr %p", "%a = getelementptr i8, ptr %p"),
            (19, "%a = getelementptr inbounds nuw i8", "%a = getelementptr inbounds i8"),
            (19, "%a = trunc nuw nsw i64 %i to i8", "%a = trunc i64 %i to i8"),
            (19, "define void @f(i8 range(i8 0, 9) %i)", "define void @f(i8 %i)"),
            (19, "%t = call range(i8 0, 9) i8 @f()", "%t = call i8 @f(), !range !{i8 0, i8 9}"),
            (20, "%c = icmp samesign ult i8 %i, 9", "%c = icmp ult i8 %i, 9"),
            (
                22,
                "  %r = call @llvm.amdgcn.make.buffer.rsrc.p8.p1(i16 0, i64 %n, i32 0)",
                "  %r.size = trunc i64 %n to i32\n  \
                 %r = call @llvm.amdgcn.make.buffer.rsrc.p1(i16 0, i32 %r.size, i32 0)",
            ),
        ] {
            assert_eq!(Dialect(since).line(new), new);
            assert_eq!(Dialect(since - 1).line(new), old);
        }
    }
}
