//! Signals, turned into input for the event loop.

use std::io;
use std::sync::mpsc::Sender;
use std::time::Duration;

use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use super::LoopInput;

/// How long the event loop gets to end in order. It may be stuck in a read from a dead disk.
const TIMEOUT: Duration = Duration::from_secs(2);

pub(super) fn forward(sender: Sender<LoopInput>) -> io::Result<()> {
    let mut signals = Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGCONT])?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            let _ = match signal {
                SIGCONT => sender.send(LoopInput::Continued),
                _ => {
                    let _ = sender.send(LoopInput::Terminate(Some(signal)));
                    std::thread::sleep(TIMEOUT);
                    // This runs on its own thread, because writing to the terminal may be what blocks.
                    let _ = std::thread::Builder::new().spawn(super::modes::leave);
                    std::thread::sleep(TIMEOUT / 10);
                    let _ = crossterm::terminal::disable_raw_mode();
                    signal_hook::low_level::exit(128 + signal)
                }
            };
        }
    })?;
    Ok(())
}

/// Stops the whole job, as Ctrl-Z does outside raw mode: the shell takes over only when every process of a pipeline has
/// stopped. Returns when it is continued.
pub(super) fn stop() -> io::Result<()> {
    Ok(rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?)
}
