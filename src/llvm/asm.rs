//! What the text of an inline asm tells.

use crate::ir::Target;

/// The eviction priority, as a number, if it is exactly what Triton writes to make a cache policy.
pub fn policy(text: &str) -> Option<u8> {
    let statement = text.strip_prefix("mov.u64 $0, 0x0;").unwrap_or(text).trim();
    let priority = statement.strip_prefix("createpolicy.fractional.L2::")?;
    match priority.strip_suffix(".b64 $0, 1.0;")? {
        "evict_first" => Some(0),
        "evict_last" => Some(1),
        _ => None,
    }
}

/// Whether a function may hold two copies of it. It may if all its labels and declarations are its own. In PTX those within braces are (PTX ISA,
/// 11.1), but a variable there that is no register would be two. On AMDGPU only labels that are numbers are.
pub fn defines_nothing_outside(text: &str, target: Target) -> bool {
    // The braces of an operand, as in `${0:c}`, are no block's.
    let mut parts = text.split("${");
    let first = parts.next().unwrap_or_default().to_owned();
    let text = parts.fold(first, |text, it| text + "$x" + it.split_once('}').map_or(it, |it| it.1));
    let mut depth = 0u32;
    for piece in text.split_inclusive(['\n', ';', '{', '}']) {
        // A label may have a statement behind it.
        for statement in piece.replace("::", "").split_inclusive(':') {
            let mut words = statement.trim_end_matches([':', ';', '{', '}']).split_whitespace();
            let Some(first) = words.next().or(statement.ends_with(':').then_some("$x")) else {
                continue;
            };
            let is_label = statement.ends_with(':') && words.next().is_none();
            let is_own = match target {
                Target::Nvptx if is_label => depth > 0,
                Target::Nvptx => !first.starts_with('.') || depth > 0 && first.starts_with(".reg"),
                _ if is_label => first.bytes().all(|letter| letter.is_ascii_digit()),
                _ => !first.starts_with('.'),
            };
            if !is_own {
                return false;
            }
            if !is_label {
                break;
            }
        }
        match piece.chars().next_back() {
            Some('{') => depth += 1,
            Some('}') if depth == 0 => return false,
            Some('}') => depth -= 1,
            _ => {}
        }
    }
    // A comment may hide a brace, or stand before a label.
    depth == 0 && !text.contains("/*") && !text.contains("//")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_policy_is_one_statement_for_all_accesses() {
        let made =
            |rest| policy(&format!("mov.u64 $0, 0x0;\n\tcreatepolicy.fractional.L2::{rest}"));
        assert_eq!(made("evict_first.b64 $0, 1.0;"), Some(0));
        assert_eq!(made("evict_last.b64 $0, 1.0;"), Some(1));
        assert_eq!(made("evict_last.b64 $0, 0.5;"), None);
        assert_eq!(made("evict_last.b64 $0, 1.0; bar.sync 0;"), None);
    }

    #[test]
    fn ptx_may_define_only_within_its_braces() {
        let is_local = |text| defines_nothing_outside(text, Target::Nvptx);
        for text in [
            "",
            "mov.u16 $0, 0x0;\n\t@$3 ld.global.L1::evict_last.b16 { $0 }, [ $1 + 0 ];",
            "{\n\t.reg .pred P1;\n\twait:\n\tmbarrier.try_wait.b64 P1, [$0], $1;\n\t@!P1 bra wait;\n}",
            "{ .reg.b32 t; again: add.u32 t, t, 1; }",
        ] {
            assert!(is_local(text), "{text}");
        }
        for text in [
            "here:",
            "here : bra here;",
            "mark_${0:c}: ret;",
            "add.u32 $0, $0, 1; here: ret;",
            ".reg .b32 t;",
            "{ ret; } .reg .b32 t;",
            "{ .shared .b32 t; }",
            "{ in: .shared .b32 t; }",
            "{ .reg .b32 t;",
            "mov.b32 t, 0; }",
            "// {\n here: // }",
        ] {
            assert!(!is_local(text), "{text}");
        }
    }

    #[test]
    fn amdgpu_may_define_only_numbered_labels() {
        let texts = [
            "1: ds_read_b32 $0, $1 offset:16\ns_branch 1b",
            "here:",
            ".macro m",
            "{ here: }",
            "mark_${0:c}:",
        ];
        assert_eq!(
            texts.map(|it| defines_nothing_outside(it, Target::Amdgpu)),
            [true, false, false, false, false]
        );
    }
}
