//! What all of this crate's HTTP clients have in common.

use std::time::Duration;

use ureq::{config::ConfigBuilder, http::Uri, typestate::AgentScope};

/// The settings for a client of `url`, which follows no redirect and takes any status as an answer.
/// The error completes a sentence about the address, and does not quote it.
pub(crate) fn configure(
    url: &str,
    timeout: Duration,
) -> Result<ConfigBuilder<AgentScope>, &'static str> {
    let uri: Uri = url.parse().map_err(|_| "is not like http://127.0.0.1:7700")?;
    match uri.scheme_str() {
        Some("http") => {}
        Some("https") if cfg!(feature = "tls") => {}
        Some("https") => return Err("needs a build with the `tls` feature"),
        _ => return Err("must start with http:// or https://"),
    }
    let config = ureq::Agent::config_builder()
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        .max_redirects(0)
        // Shorter than the time after which a hall closes an idle connection.
        .max_idle_age(Duration::from_secs(5))
        .input_buffer_size(16 << 10)
        .output_buffer_size(16 << 10);
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback());
    Ok(if is_loopback || host == "localhost" { config.proxy(None) } else { config })
}
