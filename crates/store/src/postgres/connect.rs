//! From a `postgres://` URL to connections.

use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::config::SslMode;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls::{self, TlsOptions, Verify};
use crate::{Error, Result};

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Connector {
    pub config: Config,
    pub tls: MakeRustlsConnect,
    /// `allow` and `prefer` try the other way when the first is turned down.
    fallback: Option<SslMode>,
}

impl Connector {
    /// tokio-postgres knows three of libpq's six `sslmode` values and no certificate options,
    /// so those parameters are taken out of the URL and handled here.
    pub fn parse(url: &str) -> Result<Connector> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut mode, mut options, mut rest) = (None, TlsOptions::default(), Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            let value = percent_decode_str(value).decode_utf8_lossy().into_owned();
            match key {
                "sslmode" => mode = Some(value),
                "sslrootcert" => options.roots = Some(value),
                "sslcert" => options.certificate = Some(value),
                "sslkey" => options.key = Some(value),
                _ => rest.push(pair),
            }
        }
        // Anyone can get a certificate from a public authority, so against those the name is checked too.
        let is_public = options.roots.as_deref().is_none_or(|roots| roots == "system");
        let usual = if is_public && options.roots.is_some() { "verify-full" } else { "prefer" };
        let (first, fallback, verify) = match mode.as_deref().unwrap_or(usual) {
            "disable" => (SslMode::Disable, None, Verify::Nothing),
            "allow" => (SslMode::Disable, Some(SslMode::Require), Verify::Nothing),
            "prefer" => (SslMode::Prefer, Some(SslMode::Disable), Verify::Nothing),
            // As in libpq, naming a root certificate turns `require` into `verify-ca`.
            "require" if options.roots.is_none() => (SslMode::Require, None, Verify::Nothing),
            "require" | "verify-ca" if !is_public => (SslMode::Require, None, Verify::Chain),
            "require" | "verify-ca" | "verify-full" => (SslMode::Require, None, Verify::ChainAndName),
            _ => {
                return Err(Error::Setup(
                    "sslmode must be disable, allow, prefer, require, verify-ca or verify-full".into(),
                ));
            }
        };
        let mut config: Config = format!("{base}?{}", rest.join("&")).parse().map_err(|error| {
            Error::Setup(format!("the PostgreSQL URL is not valid: {}", Error::from(error)))
        })?;
        config
            .ssl_mode(first)
            .keepalives_idle(Duration::from_secs(10))
            .tcp_user_timeout(Duration::from_secs(20));
        if config.get_application_name().is_none() {
            config.application_name("reknock");
        }
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        Ok(Connector { config, tls: tls::connector(&options, verify)?, fallback })
    }

    /// Finds the way to connect that works, and returns it with a first connection.
    pub async fn establish(url: &str) -> Result<(Connector, Client)> {
        let mut connector = Connector::parse(url)?;
        let client = connector.connect().await;
        let client =
            client.map_err(|error| Error::Setup(format!("cannot connect to PostgreSQL: {error}")))?;
        Ok((connector, client))
    }

    pub async fn connect(&mut self) -> Result<Client> {
        let first = self.connect_as(&self.config).await;
        let (Err(_), Some(fallback)) = (&first, self.fallback) else { return first };
        let config = self.config.clone().ssl_mode(fallback).clone();
        let Ok(client) = self.connect_as(&config).await else { return first };
        self.fallback = Some(self.config.get_ssl_mode());
        self.config = config;
        Ok(client)
    }

    async fn connect_as(&self, config: &Config) -> Result<Client> {
        let (client, connection) = tokio::time::timeout(CONNECT_TIMEOUT, config.connect(self.tls.clone()))
            .await
            .map_err(|_| Error::Unavailable("no answer in time".into()))??;
        tokio::spawn(connection);
        Ok(client)
    }
}
