//! `puzc` on a real pseudo-terminal.

#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::CommandExt;
use std::process::Child;
use std::ptr::{null, null_mut};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::common::puzc;

const LEAVES_SCREEN: &str = "\x1b[?1049l";

struct Terminal {
    child: Child,
    keyboard: File,
    /// The program's end, kept open to look at its modes.
    device: File,
    output: Receiver<Vec<u8>>,
    unread: String,
}

impl Terminal {
    fn open(words: &str, no_colour: &str) -> Self {
        let mut keyboard = 0;
        let mut device = 0;
        let size = libc::winsize { ws_row: 50, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: the pointers are valid for the call, and each new descriptor gets one owner.
        let (keyboard, device) = unsafe {
            assert_eq!(libc::openpty(&mut keyboard, &mut device, null_mut(), null(), &size), 0);
            (File::from_raw_fd(keyboard), File::from_raw_fd(device))
        };
        let mut command = puzc(words.split(' ')).args(["--threads", "1"]).command;
        let end = || device.try_clone().unwrap();
        command.stdin(end()).stdout(end()).stderr(end()).env("TERM", "xterm-256color").env("NO_COLOR", no_colour);
        // SAFETY: both calls are safe between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY, 0);
                Ok(())
            });
        }
        let (sender, output) = channel();
        let mut screen = keyboard.try_clone().unwrap();
        std::thread::spawn(move || {
            let mut bytes = [0; 1 << 16];
            while screen.read(&mut bytes).is_ok_and(|length| length > 0 && sender.send(bytes[..length].into()).is_ok())
            {
            }
        });
        Self { child: command.spawn().unwrap(), keyboard, device, output, unread: String::new() }
    }

    /// Types, and gives what was shown up to the words that are expected.
    #[track_caller]
    fn after(&mut self, keys: &str, expected: &str) -> String {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        loop {
            if let Some(at) = self.unread.find(expected) {
                return self.unread.drain(..at + expected.len()).collect();
            }
            let Ok(bytes) = self.output.recv_timeout(Duration::from_secs(120)) else { panic!("{}", self.unread) };
            self.unread += &String::from_utf8_lossy(&bytes);
        }
    }

    fn is_raw(&self) -> bool {
        // SAFETY: `termios` is plain data, which the call fills in.
        let modes = unsafe {
            let mut modes: libc::termios = std::mem::zeroed();
            assert_eq!(libc::tcgetattr(self.device.as_raw_fd(), &mut modes), 0);
            modes
        };
        modes.c_lflag & (libc::ICANON | libc::ECHO) != libc::ICANON | libc::ECHO
    }

    #[track_caller]
    fn leaves(mut self, keys: &str, status: i32) {
        self.after(keys, LEAVES_SCREEN);
        assert_eq!(self.child.wait().unwrap().code(), Some(status));
        assert!(!self.is_raw());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn top_spin_is_won_by_arrows_digits_and_the_solver() {
    let mut terminal = Terminal::open("play puzzles/classics/top-spin.puz --set endgame=23", "");
    terminal.after("", "3) spin the turntable");
    assert!(terminal.is_raw());
    terminal.after("\x1b[D", "1. slide the beads left");
    terminal.after("3", "2. spin the turntable");
    terminal.after("\x1a", "1 move so far");
    terminal.after("res\t\r", "0 moves so far");
    terminal.after("\r", "1 move so far");
    terminal.after("?", "(4 moves to go)");
    terminal.after("solve\r", "Won in 5 moves!");
    terminal.leaves("\x04", 0);
}

#[test]
fn the_glasses_are_won_with_completion() {
    let mut terminal = Terminal::open("play puzzles/classics/glasses.puz", "");
    terminal.after("", "0:?");
    terminal.after("rea\t", "> reach([");
    terminal.after("\t\t", "> reach([0, 2])");
    terminal.after("\r", "Now choose");
    terminal.after("solve\r", "Won in 5 moves!");
    terminal.leaves("quit\r", 0);
}

#[test]
fn thinking_is_cancelled_and_ctrl_c_restores_the_terminal() {
    let mut terminal = Terminal::open("play puzzles/gallery/hanoi.puz --set discs=30 --set pegs=4", "");
    terminal.after("", "0 moves so far");
    terminal.after("?", "Thinking");
    terminal.after("\x03", "Cancelled.");
    terminal.leaves("\x03", 130);
}

#[test]
fn a_signal_restores_the_terminal() {
    let mut terminal = Terminal::open("play puzzles/gallery/river.puz", "");
    terminal.after("", "0 moves so far");
    // SAFETY: it signals a child that has not been waited for.
    assert_eq!(unsafe { libc::kill(terminal.child.id() as i32, libc::SIGTERM) }, 0);
    terminal.leaves("", 130);
}

#[test]
fn a_long_strategy_shows_its_opening_and_its_spread() {
    let mut terminal = Terminal::open("solve puzzles/gallery/mastermind.puz --set colours=4", "1");
    let shown = terminal.after("", "send the output to a file");
    assert!(shown.contains("1. guess(") && shown.contains("plays") && shown.lines().count() < 50, "{shown}");
}

#[test]
fn colour_is_used_unless_it_is_not_wanted() {
    for (no_colour, has_colour) in [("", true), ("1", false)] {
        let mut terminal = Terminal::open("solve puzzles/classics/barrel.puz --start easy", no_colour);
        terminal.after("", "Start:");
        assert_eq!(terminal.after("", "Moves:").contains("48;5;"), has_colour);
    }
}
