//! The commands that print what is built into the program.

use clap::CommandFactory;
use serde_json::json;

use super::{Arguments, Console, Status, usage};
use crate::diagnostic::{Failure, did_you_mean};
use crate::driver::shipped;
use crate::output::table;

pub fn examples(name: Option<&str>, console: &Console) -> Result<Status, Failure> {
    let all = shipped::all();
    let Some(name) = name else {
        let rows = all.iter().map(|example| vec![example.name.clone(), example.title().to_owned()]);
        let entries = all.iter().map(|example| json!({"name": example.name, "title": example.title()}));
        console.result(|| table::left_aligned(rows), || json!({"examples": entries.collect::<Vec<_>>()}));
        return Ok(Status::Success);
    };
    let example = shipped::find(name).ok_or_else(|| {
        let similar = did_you_mean(name, all.iter().map(|example| example.name.as_str()));
        let help =
            similar.map_or("`puzc examples` lists them".into(), |similar| format!("a similar name is `{similar}`"));
        usage(format!("no shipped puzzle is called `{name}`")).help(help)
    })?;
    console.result(|| example.text.to_owned(), || json!({"name": example.name, "source": example.text}));
    Ok(Status::Success)
}

pub fn completions(shell: clap_complete::Shell, console: &Console) -> Status {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "puzc", &mut script);
    console.print(&String::from_utf8_lossy(&script));
    Status::Success
}

/// One page, with a section for each command.
pub fn manual(console: &Console) -> Status {
    let write = |page: &mut Vec<u8>| -> std::io::Result<()> {
        let command = Arguments::command();
        let whole = clap_mangen::Man::new(command.clone());
        whole.render_title(page)?;
        whole.render_name_section(page)?;
        whole.render_synopsis_section(page)?;
        whole.render_options_section(page)?;
        for subcommand in command.get_subcommands() {
            let name = subcommand.get_name();
            let help = subcommand.clone().bin_name(format!("puzc {name}")).term_width(90).render_long_help();
            page.extend(verbatim(&format!("PUZC {}", name.to_uppercase()), &help.to_string()).bytes());
        }
        page.extend(verbatim("NOTES", &command.get_after_help().map(ToString::to_string).unwrap_or_default()).bytes());
        whole.render_version_section(page)
    };
    let mut page = Vec::new();
    write(&mut page).expect("a vector accepts any bytes");
    console.print(&String::from_utf8_lossy(&page));
    Status::Success
}

fn verbatim(heading: &str, text: &str) -> String {
    let mut section = clap_mangen::roff::Roff::new();
    section.control("SH", [heading]).control("nf", []).text([clap_mangen::roff::roman(text)]).control("fi", []);
    section.to_roff()
}
