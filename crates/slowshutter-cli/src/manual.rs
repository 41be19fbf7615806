//! The manual page, made from the same text as `--help`.

use std::io;

use clap_mangen::Man;

/// One page, with a section for each command that has flags.
pub fn page() -> io::Result<Vec<u8>> {
    let (mut root, mut page) = (crate::args::root().disable_help_subcommand(true), Vec::new());
    root.build();
    let man = Man::new(root.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    for command in root.get_subcommands() {
        let mut section = Vec::new();
        let man = Man::new(command.clone());
        man.render_description_section(&mut section)?;
        man.render_synopsis_section(&mut section)?;
        man.render_options_section(&mut section)?;
        let section = String::from_utf8_lossy(&section).replace(".SH DESCRIPTION\n", "").replace(".SH", ".SS");
        page.extend(format!(".SH \"SLOWSHUTTER {}\"\n{section}", command.get_name().to_uppercase()).bytes());
    }
    page.extend(b".SH \"EXIT STATUS\"\n0 when done, 1 when a job failed, and 2 for wrong usage.\n");
    Ok(page)
}
