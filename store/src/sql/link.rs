//! One connection, on which nothing can hang.
//!
//! Every query is given a JSON value as `$1` and this server's id as `$2`. A whole batch travels in `$1`, so it takes
//! one round trip and one prepared statement whatever its size.

use std::borrow::Cow;
use std::time::Duration;

use serde::{Serialize, Serializer};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, ConnectOptions, Connection, Row as _};

use super::dialect::{Dialect, Target};

/// Stands for `{own_tenure}`: a character's tenure, or null if it is another server's.
///
/// As conditions of their own, these would look rare to PostgreSQL, which would then read the whole batch for each row.
const OWN_TENURE: &str = "CASE WHEN coalesce(holder, $2) = $2 AND coalesce(claimant, $2) = $2 THEN tenure END";
/// For statements that go through the whole database.
const SLOW_TIMEOUT: Duration = Duration::from_secs(3600);

/// Why a transaction failed.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The database is unreachable, busy, full or broken. The transaction may even have been committed.
    #[error("{0}")]
    Away(String),
    /// The database objects to something in the batch, and would take the rest.
    #[error("{0}")]
    Rejected(String),
}

impl Fault {
    /// For where no job is to blame.
    pub fn into_away(self) -> Self {
        Self::Away(self.to_string())
    }
}

pub struct Link {
    connection: AnyConnection,
    pub dialect: &'static Dialect,
    server_id: String,
    timeout: Duration,
}

impl Link {
    pub async fn connect(target: &Target, server_id: &str, timeout: Duration) -> Result<Self, Fault> {
        sqlx::any::install_default_drivers();
        let connection = within(timeout, target.dialect, target.address.connect()).await?;
        let mut link = Self { connection, dialect: target.dialect, server_id: server_id.to_owned(), timeout };
        link.script(&target.settings).await?;
        for row in link.script(target.dialect.encoding).await? {
            let encoding = row.text(0)?;
            if !encoding.starts_with("UTF") {
                return Err(Fault::Away(format!("its encoding is {encoding}, and must be UTF8")));
            }
        }
        Ok(link)
    }

    pub async fn begin(&mut self) -> Result<(), Fault> {
        self.script(self.dialect.begin).await.map(drop)
    }

    /// Waits for the one lock that all servers share, and holds it until the transaction ends.
    pub async fn lock(&mut self) -> Result<(), Fault> {
        self.script(self.dialect.lock).await.map(drop)
    }

    /// Runs statements that take no parameters.
    pub async fn script(&mut self, sql: &str) -> Result<Vec<Row>, Fault> {
        self.script_within(self.timeout, sql).await
    }

    /// As [`script`](Self::script), for statements whose time grows with the database.
    pub async fn slow_script(&mut self, sql: &str) -> Result<Vec<Row>, Fault> {
        self.script_within(SLOW_TIMEOUT, sql).await
    }

    async fn script_within(&mut self, timeout: Duration, sql: &str) -> Result<Vec<Row>, Fault> {
        let rows = sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut self.connection);
        Ok(within(timeout, self.dialect, rows).await?.into_iter().map(Row).collect())
    }

    pub async fn query(&mut self, sql: &'static str, parameter: impl Serialize) -> Result<Vec<Row>, Fault> {
        let sql = sql.replace("{batch}", self.dialect.batch).replace("{now_ms}", self.dialect.now_ms);
        let sql = sql.replace("{own_tenure}", OWN_TENURE).replace("{random_id}", self.dialect.random_id);
        let query = sqlx::query(AssertSqlSafe(sql)).bind(to_json(&parameter)).bind(self.server_id.clone());
        let rows = within(self.timeout, self.dialect, query.fetch_all(&mut self.connection)).await?;
        Ok(rows.into_iter().map(Row).collect())
    }

    /// Runs a query over `{batch}`, unless that would be empty.
    pub async fn batch<T: Serialize>(&mut self, sql: &'static str, items: Vec<T>) -> Result<Vec<Row>, Fault> {
        if items.is_empty() { Ok(Vec::new()) } else { self.query(sql, items).await }
    }

    pub async fn close(self) -> Result<(), Fault> {
        within(self.timeout, self.dialect, self.connection.close()).await
    }
}

async fn within<T>(
    timeout: Duration,
    dialect: &Dialect,
    work: impl Future<Output = sqlx::Result<T>>,
) -> Result<T, Fault> {
    match tokio::time::timeout(timeout, work).await {
        Err(_) => Err(Fault::Away(format!("no answer in {timeout:?}"))),
        Ok(result) => result.map_err(|error| match &error {
            sqlx::Error::Database(cause) if cause.code().is_some_and(|code| (dialect.is_rejection)(&code)) => {
                Fault::Rejected(cause.message().to_owned())
            }
            sqlx::Error::Database(cause) => Fault::Away(cause.message().to_owned()),
            sqlx::Error::Decode(_) | sqlx::Error::ColumnDecode { .. } => unreadable(error),
            _ => Fault::Away(error.to_string()),
        }),
    }
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("texts, numbers and lists of them are always JSON")
}

pub fn unreadable(error: impl std::fmt::Display) -> Fault {
    Fault::Rejected(format!("a row cannot be read: {error}"))
}

/// PostgreSQL's text cannot hold NUL, so it is stored as this and `0`, and this as itself and `1`. JSON has neither.
const ESCAPE: char = '\u{1}';

/// Text on its way into a column. [`Row::text`] brings it back.
pub struct Text<'a>(pub &'a str);

impl Serialize for Text<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut text = Cow::Borrowed(self.0);
        if text.contains(ESCAPE) || text.contains('\0') {
            text = text.replace(ESCAPE, "\u{1}1").replace('\0', "\u{1}0").into();
        }
        serializer.serialize_str(&text)
    }
}

/// A number on its way into a column, which is signed. No tick or tenure counts far enough to be clamped.
pub fn bigint(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

pub struct Row(AnyRow);

impl Row {
    pub fn optional_text(&self, column: usize) -> Result<Option<String>, Fault> {
        let unescape = |text: String| {
            if text.contains(ESCAPE) { text.replace("\u{1}0", "\0").replace("\u{1}1", "\u{1}") } else { text }
        };
        Ok(self.0.try_get::<Option<String>, _>(column).map_err(unreadable)?.map(unescape))
    }

    pub fn text(&self, column: usize) -> Result<String, Fault> {
        self.optional_text(column)?.ok_or_else(|| unreadable("a text is missing"))
    }

    pub fn number(&self, column: usize) -> Result<u64, Fault> {
        self.0.try_get::<i64, _>(column).map_err(unreadable)?.try_into().map_err(unreadable)
    }
}
