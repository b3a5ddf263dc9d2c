//! Asking Agones's allocator for a relay.

use std::{path::PathBuf, time::Duration};

use serde::Deserialize;
use serde_json::json;

use super::COUNTER;
use crate::{hall::placement::Allocate, http_client};

const TIMEOUT: Duration = Duration::from_secs(2);

/// Where a hall finds Agones's allocator, and which game servers it asks for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Allocator {
    /// The allocator's address, such as `https://agones-allocator.agones-system`.
    pub url: String,
    /// The namespace of the Fleet. Default `default`.
    pub namespace: String,
    /// The name of the Fleet. Default `retick-relay`.
    pub fleet: String,
    /// A folder with the hall's `tls.crt` and `tls.key`, and the `ca.crt` that the allocator's
    /// certificate is checked with. It needs the `tls` feature.
    pub certificates: Option<PathBuf>,
}

impl Allocator {
    /// The allocator at `url`, with no certificates.
    pub fn new(url: impl Into<String>) -> Self {
        let (namespace, fleet) = ("default".to_owned(), "retick-relay".to_owned());
        Self { url: url.into(), namespace, fleet, certificates: None }
    }

    pub(in crate::server) fn connect(self) -> Result<Allocate, String> {
        let url = format!("{}/gameserverallocation", self.url.trim().trim_end_matches('/'));
        let config = http_client::configure(&url, TIMEOUT)
            .map_err(|why| format!("the allocator's address {why}"))?;
        let config = match &self.certificates {
            #[cfg(feature = "tls")]
            Some(folder) => config.tls_config(mutual_tls(folder)?),
            #[cfg(not(feature = "tls"))]
            Some(_) => return Err("certificates need a build with the `tls` feature".to_owned()),
            None => config,
        };
        let (agent, request) = (ureq::Agent::from(config.build()), self.request().to_string());
        Ok(Box::new(move || allocate(&agent, &url, &request).map_err(|error| error.to_string())))
    }

    /// A relay that has rooms comes before an empty one, so that the Fleet can shrink.
    fn request(&self) -> serde_json::Value {
        let selector = |state| {
            json!({
                "matchLabels": { "agones.dev/fleet": self.fleet },
                "gameServerState": state,
                "counters": { COUNTER: { "minAvailable": "1" } },
            })
        };
        json!({
            "namespace": self.namespace,
            "gameServerSelectors": [selector("ALLOCATED"), selector("READY")],
            "counters": { COUNTER: { "action": "Increment", "amount": "1" } },
        })
    }
}

fn allocate(
    agent: &ureq::Agent,
    url: &str,
    request: &str,
) -> Result<String, Box<dyn std::error::Error>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Allocation {
        game_server_name: String,
    }
    let mut response = agent.post(url).content_type("application/json").send(request)?;
    let body = response.body_mut().read_to_vec()?;
    match response.status().as_u16() {
        200 => Ok(serde_json::from_slice::<Allocation>(&body)?.game_server_name),
        429 => Err("no game server of the Fleet has room".into()),
        status => Err(format!("the allocator answered with status {status}").into()),
    }
}

#[cfg(feature = "tls")]
fn mutual_tls(folder: &std::path::Path) -> Result<ureq::tls::TlsConfig, String> {
    use ureq::tls::{ClientCert, PemItem, PrivateKey, RootCerts, TlsConfig, parse_pem};

    let fault = |name: &str, cause: &str| format!("{}: {cause}", folder.join(name).display());
    let read = |name| std::fs::read(folder.join(name)).map_err(|e| fault(name, &e.to_string()));
    let certificates = |name| {
        let certificate = |item| match item {
            Ok(PemItem::Certificate(certificate)) => Some(certificate),
            _ => None,
        };
        let all: Vec<_> = parse_pem(&read(name)?).filter_map(certificate).collect();
        if all.is_empty() { Err(fault(name, "holds no certificate in PEM")) } else { Ok(all) }
    };
    let key = PrivateKey::from_pem(&read("tls.key")?);
    let key = key.map_err(|_| fault("tls.key", "holds no private key in PEM"))?;
    Ok(TlsConfig::builder()
        .client_cert(Some(ClientCert::new_with_certs(&certificates("tls.crt")?, key)))
        .root_certs(RootCerts::new_with_certs(&certificates("ca.crt")?))
        .build())
}
