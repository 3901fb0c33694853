//! TLS for `https` and `wss`, with the ciphers that netcode uses.
//!
//! Their provider is named, because rustls panics at its default in a program that links two.
#![expect(deprecated, reason = "it lacks post-quantum key exchange, but the other provider is minutes of C to build")]

use std::sync::{Arc, LazyLock};

use rustls::{ClientConfig, RootCertStore, crypto::ring::default_provider};
use ureq::{Agent, config::ConfigBuilder, tls::TlsConfig, typestate::AgentScope};

pub fn config() -> Arc<ClientConfig> {
    static CONFIG: LazyLock<Arc<ClientConfig>> = LazyLock::new(|| {
        let builder = ClientConfig::builder_with_provider(default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().expect("the provider has the default versions");
        let roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
        builder.with_root_certificates(roots).with_no_client_auth().into()
    });
    CONFIG.clone()
}

/// How to ask things of a server. The game's datagrams take no proxy, so requests take none either.
#[doc(hidden)]
pub fn http_config() -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(default_provider().into());
    Agent::config_builder().tls_config(tls.build()).http_status_as_error(false).proxy(None)
}
