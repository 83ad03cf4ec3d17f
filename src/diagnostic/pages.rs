//! The longer explanation of each code, taken from the manual.

use super::Code;

const MANUAL: &str = include_str!("../../docs/diagnostics.md");

/// The code's section of the manual, as plain text with its examples indented.
pub fn page(code: Code) -> String {
    let heading = format!("## {}", code.as_str());
    let section =
        MANUAL.lines().skip_while(|line| *line != heading).skip(1).take_while(|line| !line.starts_with("## "));
    let mut page = format!("{}: ", code.as_str());
    let mut is_example = false;
    for line in section.skip_while(|line| line.is_empty()) {
        if let Some(tags) = line.strip_prefix("```") {
            is_example = !is_example;
            page.extend(tags.split_once("file=").map(|(_, name)| format!("In `{name}`:\n\n")));
        } else if is_example && !line.is_empty() {
            page += &format!("    {line}\n");
        } else {
            page += line.strip_prefix("**").and_then(|title| title.strip_suffix("**")).unwrap_or(line);
            page.push('\n');
        }
    }
    page
}

#[test]
fn every_code_has_a_wrong_and_a_right_example() {
    for &code in Code::ALL {
        let section = MANUAL.split("\n## ").find(|section| section.starts_with(code.as_str()));
        let section = section.unwrap_or_else(|| panic!("docs/diagnostics.md has no section for {}", code.as_str()));
        if code == Code::Internal {
            // Only a bug in puzc gives it.
            continue;
        }
        let (wrong, right) =
            section.split_once("\nRight:").or(section.split_once("\nBetter:")).unwrap_or_else(|| panic!("{code:?}"));
        assert!(wrong.matches(code.as_str()).count() > 1, "no example gives {}", code.as_str());
        assert!(right.contains("```puz") || right.contains("```console"), "no example mends {}", code.as_str());
    }
}
