//! Making sure that a proxy which is set is used.

use hyper_util::client::proxy::matcher::Matcher;

use crate::hub::variable;

const VARIABLES: [&str; 6] =
    ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy", "HTTP_PROXY", "http_proxy"];

/// Fails if the HTTP client would reach `endpoint` directly although a proxy is set. It passes over
/// an address that it cannot read, and one that is set for another scheme.
pub(crate) fn check(endpoint: &str) -> Result<(), String> {
    let Some(name) = VARIABLES.into_iter().find(|name| variable(name).is_some()) else {
        return Ok(());
    };
    let address = endpoint.parse().map_err(|error| format!("HF_ENDPOINT: {error}"))?;
    let exceptions = variable("NO_PROXY").or(variable("no_proxy")).unwrap_or_default();
    let any_proxy = Matcher::builder().all("http://localhost").no(exceptions).build_lossy();
    if any_proxy.intercept(&address).is_none() || Matcher::from_env().intercept(&address).is_some()
    {
        return Ok(());
    }
    // The value is not shown, since it may hold a password.
    Err(format!(
        "{name} is set, but the download would not go through it; set {}_PROXY to an address \
         such as http://host:port or socks5h://host:port, or list {} in NO_PROXY",
        address.scheme_str().unwrap_or("https").to_uppercase(),
        address.host().unwrap_or_default(),
    ))
}
