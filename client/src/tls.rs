//! TLS for `wss`, with the ciphers and the roots that HTTP requests have.

use std::sync::{Arc, LazyLock};

use rustls::{ClientConfig, RootCertStore, crypto::aws_lc_rs};

/// The provider is named, because rustls panics at its default in a program that links two.
pub fn config() -> Arc<ClientConfig> {
    static CONFIG: LazyLock<Arc<ClientConfig>> = LazyLock::new(|| {
        let builder = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().expect("the provider has the default versions");
        let roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
        builder.with_root_certificates(roots).with_no_client_auth().into()
    });
    CONFIG.clone()
}
