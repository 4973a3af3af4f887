//! Commands that are refused before any job runs.

use crate::run::Folder;

#[test]
fn a_wrong_command_line_is_rejected_in_either_form() {
    let cases = [
        ("m.pml --frobnicate", "--frobnicate"),
        ("m.pml --memory lots", "512M"),
        ("m.pml --timeout soon", "--timeout"),
        ("m.pml --max-states many", "--max-states"),
        ("m.pml --server ftp://localhost", "not a server's address"),
        ("", "<FILE>"),
        ("absent.pml", "cannot read `absent.pml`"),
        (".", "not supported yet"),
    ];
    let folder = Folder::with_model("");
    for (arguments, cause) in cases {
        folder.check(arguments).says(2, &[cause]);
        let report = folder.check(&format!("{arguments} --json")).json(2);
        let diagnostic = &report["diagnostics"][0];
        assert!(diagnostic["message"].as_str().unwrap().contains(cause), "{report}");
        assert_eq!((diagnostic["line"].as_u64(), diagnostic["severity"].as_str()), (Some(0), Some("error")));
    }
}

#[cfg(unix)]
#[test]
fn a_device_is_not_read() {
    Folder::with(&[]).check("/dev/zero").says(2, &["not an ordinary file"]);
}

#[test]
fn help_does_not_show_the_token() {
    let help = crate::run::Ran::of(Folder::with(&[]).racewalk("check --help").env("RACEWALK_TOKEN", "sesame"));
    help.says(0, &["--max-states", "RACEWALK_TOKEN"]);
    assert!(!help.stdout.contains("sesame"));
}
