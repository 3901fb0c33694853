//! PostgreSQL's TLS settings. Those that the driver would check less strictly than libpq are refused.
//!
//! The driver checks no certificate under `require`, and always trusts the public authorities, so under `verify-ca`
//! anyone's certificate would pass. Only `verify-full` is sound.

use std::path::PathBuf;

use sqlx::any::AnyConnectOptions;

use crate::Error;

const ADVICE: &str = "use sslmode=verify-full, with sslrootcert=FILE for a private authority";

/// Variables that make libpq stricter and that the driver ignores, each with the values that ask for nothing.
const IGNORED_VARIABLES: [(&str, &[&str]); 10] = [
    ("PGCHANNELBINDING", &["disable", "prefer"]),
    ("PGGSSENCMODE", &["disable", "prefer"]),
    ("PGREQUIREAUTH", &[]),
    ("PGREQUIREPEER", &[]),
    ("PGREQUIRESSL", &["0"]),
    ("PGSERVICE", &[]),
    ("PGSSLCERTMODE", &["allow"]),
    ("PGSSLCRL", &[]),
    ("PGSSLCRLDIR", &[]),
    ("PGSSLMINPROTOCOLVERSION", &["TLSv1", "TLSv1.1", "TLSv1.2"]),
];

/// Finds the settings where libpq does, and writes them into the URL, which the driver puts first.
pub fn settle(address: &mut AnyConnectOptions) -> Result<(), Error> {
    for (name, harmless) in IGNORED_VARIABLES {
        if variable(name).is_some_and(|value| !harmless.contains(&value.as_str())) {
            return Err(Error::Tls(format!("{name} is not supported: unset it, and {ADVICE}")));
        }
    }
    let url = &mut address.database_url;
    let parameter = |name| url.query_pairs().filter(|(key, _)| key == name).last().map(|(_, value)| value.into_owned());
    let mode = parameter("sslmode").or_else(|| variable("PGSSLMODE")).unwrap_or_else(|| "prefer".into());
    let root = parameter("sslrootcert").or_else(|| variable("PGSSLROOTCERT")).or_else(default_root);

    let refuse = |what: String| Err(Error::Tls(format!("{what}: {ADVICE}")));
    let mode = match (mode.as_str(), root.as_deref()) {
        (_, Some("system")) => return refuse("sslrootcert=system is not supported".into()),
        ("verify-ca", _) => return refuse("sslmode=verify-ca would accept any public certificate".into()),
        ("require", Some(root)) => return refuse(format!("sslmode=require would not check against {root}")),
        // The driver's `allow` never tries TLS, even if the database demands it.
        ("allow", _) => "prefer",
        (mode @ ("disable" | "prefer" | "require" | "verify-full"), _) => mode,
        (other, _) => return refuse(format!("there is no sslmode `{other}`")),
    };
    url.query_pairs_mut().append_pair("sslmode", mode).extend_pairs(root.iter().map(|root| ("sslrootcert", root)));
    Ok(())
}

fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned())
}

fn default_root() -> Option<String> {
    let folder = if cfg!(windows) {
        PathBuf::from(variable("APPDATA")?).join("postgresql")
    } else {
        std::env::home_dir()?.join(".postgresql")
    };
    let file = folder.join("root.crt");
    file.exists().then(|| file.display().to_string())
}
