//! `racewalk ui`, up to where the browser takes over. The page itself is tested in `web/`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;

use nix::sys::signal::Signal;

use crate::run::Folder;
use crate::signals::send;

fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let pause = || std::thread::sleep(Duration::from_millis(20));
    (0..3000).find_map(|_| look().ok_or_else(pause).ok()).unwrap_or_else(|| panic!("{what} never came"))
}

#[test]
fn the_browser_gets_the_link_in_a_private_file_and_all_ends_with_the_command() {
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGKILL] {
        let folder = Folder::with(&[("xdg-open", "#!/bin/sh\necho \"$@\" > opened\n")]);
        let root = folder.0.path();
        fs::set_permissions(root.join("xdg-open"), fs::Permissions::from_mode(0o700)).unwrap();
        let mut command = folder.racewalk("ui");
        command.env("PATH", root).env("TMPDIR", root).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut ui = command.spawn().unwrap();
        let link = BufReader::new(ui.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let opened =
            wait_for("a browser", || fs::read_to_string(root.join("opened")).ok().filter(|text| !text.is_empty()));
        let page = opened.trim();
        assert_eq!(fs::metadata(page).unwrap().permissions().mode() & 0o777, 0o600);
        assert!(fs::read_to_string(page).unwrap().contains(&link.replace('&', "&amp;")) && !link.contains("rw_"));

        let (address, _) = link.strip_prefix("http://").unwrap().split_once("/#invitation=").unwrap();
        assert!(address.starts_with("127.0.0.1:") && TcpStream::connect(address).is_ok());
        send(&ui, signal);
        assert_eq!(ui.wait().unwrap().signal(), Some(signal as i32));
        assert_eq!(fs::exists(page).unwrap(), signal == Signal::SIGKILL);
        wait_for("the end of the server", || TcpStream::connect(address).err());
    }
}

#[test]
fn a_model_that_the_page_cannot_open_is_refused() {
    let folder = Folder::with_model(&" ".repeat(4 << 20));
    folder.run("ui --no-browser absent.pml").says(2, &["cannot read `absent.pml`"]);
    folder.run("ui --no-browser m.pml").says(4, &["up to 3 MiB"]);
}
