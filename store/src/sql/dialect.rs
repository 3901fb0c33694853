//! All that differs between SQLite and PostgreSQL.

use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::any::AnyConnectOptions;

use super::tls;
use crate::{Error, Options};

const DEFAULT_FILE: &str = "tickwright.db";
/// A save rewrites its whole page, and characters that are saved together are seldom neighbours.
const SQLITE_PAGE_BYTES: u32 = 1024;
/// A checkpoint writes each page once however often it changed, so a long log makes checkpoints cheap.
const SQLITE_LOG_BYTES: u32 = 64 * 1024 * 1024;

pub struct Dialect {
    /// Stands for `{batch}`: a table whose column `item` has the elements of the JSON array `$1`.
    pub batch: &'static str,
    /// Stands for `{now_ms}`.
    pub now_ms: &'static str,
    /// Stands for `{random_id}`: 32 hexadecimal digits.
    pub random_id: &'static str,
    pub begin: &'static str,
    /// Makes other servers that ask for it wait until this transaction ends.
    pub lock: &'static str,
    /// Lets the statements of this transaction take as long as they need.
    pub lift_timeout: &'static str,
    /// Gives the table and the name of each column of the tables in `{batch}`.
    pub columns: &'static str,
    /// Gives the name of the database's encoding.
    pub encoding: &'static str,
    /// Whether an error's code blames what was written or read, and not the state of the database.
    pub is_rejection: fn(&str) -> bool,
}

const SQLITE: Dialect = Dialect {
    batch: "(SELECT value AS item FROM json_each($1)) AS batch",
    now_ms: "CAST(unixepoch('subsec') * 1000 AS BIGINT)",
    random_id: "lower(hex(randomblob(16)))",
    begin: "BEGIN IMMEDIATE",
    // There is only ever one writer.
    lock: "SELECT 1",
    // Only the link times a statement.
    lift_timeout: "SELECT 1",
    columns: "SELECT item ->> 0, name FROM {batch}, pragma_table_info(item ->> 0)",
    encoding: "SELECT encoding FROM pragma_encoding",
    // Corrupt, too big, a constraint or trigger, the wrong type, and not a database.
    is_rejection: |code| code.parse::<u32>().is_ok_and(|extended| matches!(extended & 0xff, 11 | 18..=20 | 26)),
};

const POSTGRES: Dialect = Dialect {
    batch: "(SELECT value AS item FROM json_array_elements(CAST($1 AS json))) AS batch",
    now_ms: "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)",
    random_id: "replace(CAST(gen_random_uuid() AS TEXT), '-', '')",
    // What follows the lock must see what its last holder wrote.
    begin: "BEGIN ISOLATION LEVEL READ COMMITTED",
    // The number is "Tickwrig" in ASCII.
    lock: "SELECT 1 FROM pg_advisory_xact_lock(6082502068817652071)",
    lift_timeout: "SET LOCAL statement_timeout = 0",
    columns: "
        SELECT item ->> 0, CAST(attname AS TEXT) FROM {batch}
        JOIN pg_class ON relname = item ->> 0
        JOIN pg_namespace ON pg_namespace.oid = relnamespace AND nspname = current_schema()
        JOIN pg_attribute ON attrelid = pg_class.oid",
    encoding: "SELECT current_setting('server_encoding')",
    // Bad data, a constraint, past a limit, a trigger, and corrupt.
    is_rejection: |code| matches!(code.get(..2), Some("22" | "23" | "54" | "P0" | "XX")),
};

const POSTGRES_PORT: u16 = 5432;
/// The parameters of a URL that say which database it is, and the others.
const POSTGRES_PLACES: [&str; 4] = ["host", "hostaddr", "port", "dbname"];
const POSTGRES_PARAMETERS: [&str; 8] =
    ["user", "password", "sslmode", "sslrootcert", "sslcert", "sslkey", "application_name", "options"];

/// A database, and how to talk to it.
pub struct Target {
    /// Says where it is, and holds no secret.
    pub name: String,
    /// SQLite's, as an absolute path.
    pub file: Option<PathBuf>,
    pub dialect: &'static Dialect,
    pub address: AnyConnectOptions,
    /// Run on each new connection.
    pub settings: String,
}

impl Target {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let timeout = options.timing.timeout;
        let Some(url) = &options.url else {
            // It moves with its folder.
            let target = Self::sqlite(&options.state.join(DEFAULT_FILE), None, timeout)?;
            return Ok(Self { name: format!("{DEFAULT_FILE} in the state folder"), ..target });
        };
        match url.split_once(':') {
            Some(("postgres" | "postgresql", _)) => Self::postgres(url, timeout),
            Some(("sqlite", rest)) => {
                let rest = rest.strip_prefix("//").unwrap_or(rest);
                let (path, query) = rest.split_once('?').map_or((rest, None), |(path, query)| (path, Some(query)));
                let pages_max = query.map(|query| {
                    let pages = query.strip_prefix("max_page_count=").and_then(|pages| pages.parse().ok());
                    pages.ok_or_else(|| Error::Url("may have only ?max_page_count=N after SQLite's path".into()))
                });
                Self::sqlite(Path::new(path), pages_max.transpose()?, timeout)
            }
            _ => Err(Error::Url("must start with postgres:// or sqlite:".into())),
        }
    }

    /// Lets SQLite skip its syncs, for a database that need not outlast a power cut.
    pub fn skip_syncs(&mut self) {
        if self.file.is_some() {
            self.settings.push_str("PRAGMA synchronous = OFF;");
        }
    }

    pub fn error(&self, cause: impl ToString) -> Error {
        Error::Database { name: self.name.clone(), cause: cause.to_string() }
    }

    fn sqlite(path: &Path, pages_max: Option<u32>, timeout: Duration) -> Result<Self, Error> {
        let path = std::path::absolute(path).map_err(|error| Error::Url(format!("has a bad path: {error}")))?;
        let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
        let settings = format!(
            "PRAGMA busy_timeout = {};
             PRAGMA page_size = {SQLITE_PAGE_BYTES};
             PRAGMA journal_mode = WAL;
             PRAGMA wal_autocheckpoint = {};
             PRAGMA synchronous = FULL;
             PRAGMA fullfsync = ON;
             PRAGMA foreign_keys = ON;
             PRAGMA temp_store = MEMORY;
             PRAGMA max_page_count = {};",
            timeout.as_millis(),
            SQLITE_LOG_BYTES / SQLITE_PAGE_BYTES,
            pages_max.unwrap_or(u32::MAX),
        );
        let name = format!("sqlite:{}", path.display());
        let address = parse(&format!("sqlite:{escaped}?mode=rwc"))?;
        Ok(Self { name, file: Some(path), dialect: &SQLITE, address, settings })
    }

    /// The timeouts are set on the server too, so that a connection that was cut off does not keep its locks.
    fn postgres(url: &str, timeout: Duration) -> Result<Self, Error> {
        let timeout_ms = timeout.as_millis();
        let settings = format!(
            "SET statement_timeout = {timeout_ms};
             SET idle_in_transaction_session_timeout = {timeout_ms};
             SET client_min_messages = warning;
             SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';"
        );
        let mut address = parse(url)?;
        let parts = &address.database_url;
        // The driver would log any other with its value, which may be a password.
        let is_known = |key: &str| {
            POSTGRES_PARAMETERS.contains(&key) || POSTGRES_PLACES.contains(&key) || key.starts_with("options[")
        };
        if let Some((key, _)) = parts.query_pairs().find(|(key, _)| !is_known(key)) {
            let known = [&POSTGRES_PLACES[..], &POSTGRES_PARAMETERS].concat().join(", ");
            return Err(Error::Url(format!("has the parameter `{key}`, which is none of {known}")));
        }
        let places = parts.query_pairs().filter(|(key, _)| POSTGRES_PLACES.contains(&&**key));
        let places: String = places.map(|(key, value)| format!(" {key}={value}")).collect();
        let (host, port) = (parts.host_str().unwrap_or_default(), parts.port().unwrap_or(POSTGRES_PORT));
        let name = format!("postgres://{host}:{port}{}{places}", parts.path());
        tls::settle(&mut address)?;
        Ok(Self { name, file: None, dialect: &POSTGRES, address, settings })
    }
}

fn parse(url: &str) -> Result<AnyConnectOptions, Error> {
    let address = url.parse::<AnyConnectOptions>().map_err(|error| Error::Url(format!("cannot be read: {error}")))?;
    // An unescaped `/`, `?` or `#` would turn the rest of a password into something that errors quote.
    let parts = &address.database_url;
    let mut keys = parts.query_pairs().map(|(key, _)| key);
    if parts.path().contains('@') || parts.fragment().is_some() || keys.any(|key| key.contains('@')) {
        return Err(Error::Url("needs the punctuation in its password to be percent-encoded".into()));
    }
    Ok(sqlx::ConnectOptions::disable_statement_logging(address))
}
