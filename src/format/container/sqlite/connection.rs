//! Opens SQLite connections with limits that make a hostile database harmless, and turns SQLite's errors into messages
//! for users.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};

use crate::format::container::{ContainerError, Result};

/// How long to wait for another program to release its lock.
const LOCK_WAIT: Duration = Duration::from_secs(2);

impl From<rusqlite::Error> for ContainerError {
    fn from(error: rusqlite::Error) -> Self {
        let Some(failure) = error.sqlite_error() else { return Self::refused(format!("SQLite says: {error}")) };
        match failure.code {
            _ if failure.extended_code.get() == ffi::SQLITE_READONLY_ROLLBACK => {
                Self::refused("the database has an unfinished transaction. Open it once with the program that owns it")
            }
            ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked => {
                Self::refused("another program has locked the database. Close that program and try again")
            }
            ErrorCode::ReadOnly => Self::refused("the database, or the folder that it is in, is read-only"),
            ErrorCode::OperationInterrupted => {
                Self::refused("a query on the database takes far more steps than its size can explain")
            }
            ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase => Self::corrupt(format!("SQLite says: {error}")),
            _ => Self::refused(format!("SQLite says: {error}")),
        }
    }
}

/// Whether a statement failed because it needs a function, collation, tokenizer or module of the database's own program.
pub(super) fn lacks_extension(error: &rusqlite::Error) -> bool {
    matches!(error, rusqlite::Error::SqlInputError { .. }) || error.sqlite_error_code() == Some(ErrorCode::Unknown)
}

/// Returns the path of the write-ahead log of the database at `path`.
pub(super) fn wal_path(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

/// How a database is opened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    /// Read without locks and without creating files beside it.
    Immutable,
    Write,
}

/// Opens the database at `path`, which must be absolute.
pub(super) fn connect(path: &Path, access: Access) -> Result<Connection> {
    let flags =
        if access == Access::Write { OpenFlags::SQLITE_OPEN_READ_WRITE } else { OpenFlags::SQLITE_OPEN_READ_ONLY };
    let flags = flags | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = match access {
        Access::Immutable => Connection::open_with_flags(immutable_uri(path), flags | OpenFlags::SQLITE_OPEN_URI)?,
        _ => Connection::open_with_flags(path, flags)?,
    };
    connection.busy_timeout(LOCK_WAIT)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    // A repair is no edit by the application. It must not stamp times, fill audit tables or cascade.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, false)?;
    connection.execute_batch("PRAGMA cell_size_check = ON; PRAGMA temp_store = FILE")?;

    // Views and expressions in the schema are programs, so their memory and time are bounded by the size of the data.
    let size = [path.into(), wal_path(path)].iter().filter_map(|it| it.metadata().ok()).map(|it| it.len()).sum::<u64>();
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, (2 * size).clamp(16 << 20, 1_000_000_000) as i32)?;
    const STEPS_PER_CALL: u64 = 10_000;
    let mut calls_left = (20_000_000 + 2_000 * size) / STEPS_PER_CALL;
    connection.progress_handler(
        STEPS_PER_CALL as i32,
        Some(move || {
            calls_left = calls_left.saturating_sub(1);
            calls_left == 0
        }),
    )?;
    Ok(connection)
}

fn immutable_uri(path: &Path) -> String {
    let mut uri = String::from("file:");
    for byte in path.as_os_str().as_encoded_bytes() {
        let _ = write!(uri, "%{byte:02X}");
    }
    uri + "?immutable=1"
}
