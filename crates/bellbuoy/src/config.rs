//! Reads Bellbuoy's sections of the settings, and resolves them into places to deliver to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use contract::Name;
use secrecy::SecretString;
use serde::Deserialize;
use settings::{Error, File, SecretVar, Spanned};

use crate::alert::{self, Address, SigningKey};
use crate::forge::{self, Forge};

/// The most `[[alert]]` sections. Each keeps a connection to the hub open.
const MAX_ALERT_TARGETS: usize = 16;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sections {
    forge: ForgeSection,
    alert: Vec<AlertSection>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ForgeSection {
    kind: forge::Kind,
    path: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AlertSection {
    kind: Spanned<alert::Kind>,
    name: Option<Spanned<Name>>,
    url_env: Spanned<SecretVar>,
    secret_env: Option<Spanned<SecretVar>>,
}

/// Everywhere that Bellbuoy delivers to.
#[derive(Debug)]
pub(crate) struct Targets {
    pub forge: Forge,
    pub alerts: BTreeMap<Name, alert::Target>,
}

impl Targets {
    pub fn read(file: &File, data: &Path) -> Result<Self, Error> {
        let Sections { forge, alert } = file.read()?;
        let folder = forge.path.map_or_else(|| data.join("repos"), |path| file.resolve(path));
        let forge = match forge.kind {
            forge::Kind::Git => Forge::Git(folder),
        };
        Ok(Self { forge, alerts: alert_targets(file, &alert)? })
    }

    /// Changes when the settings do, and holds no secret.
    pub fn summary(&self) -> String {
        let alerts = self.alerts.iter().map(|(name, target)| format!("{name}={}", target.kind));
        [self.forge.to_string()].into_iter().chain(alerts).collect::<Vec<_>>().join("\n")
    }
}

fn alert_targets(
    file: &File,
    sections: &[AlertSection],
) -> Result<BTreeMap<Name, alert::Target>, Error> {
    if let Some(extra) = sections.get(MAX_ALERT_TARGETS) {
        let message = format!("there can be at most {MAX_ALERT_TARGETS} alert targets");
        return Err(file.error_at(extra.kind.span(), message));
    }
    let mut clients = alert::Clients::default();
    let mut targets = BTreeMap::new();
    for (index, section) in sections.iter().enumerate() {
        let kind = *section.kind.get_ref();
        let name = section.name.clone().unwrap_or_else(|| {
            // Counted within its kind, so that adding a target of another kind renames nothing.
            let earlier = sections[..index].iter().filter(|other| other.kind == section.kind);
            let name = format!("{kind}-{}", earlier.count() + 1);
            Spanned::new(
                section.kind.span(),
                name.parse().expect("a kind and a number make a name"),
            )
        });
        if targets.contains_key(name.get_ref()) {
            return Err(file.error_at(name.span(), format!("two alert targets are named `{name}`")));
        }
        let address = secret(file, &section.url_env, Address::parse)?;
        let key = section.secret_env.as_ref().map(|var| secret(file, var, SigningKey::parse));
        let http = clients.reaching(&address).map_err(|error| {
            let cause = anyhow::Error::new(error);
            file.error_at(section.url_env.span(), format!("cannot prepare to send: {cause:#}"))
        })?;
        targets
            .insert(name.into_inner(), alert::Target::new(kind, address, key.transpose()?, http));
    }
    Ok(targets)
}

/// Reads and parses the secret in a variable. `parse` fails with what it expected.
fn secret<T>(
    file: &File,
    var: &Spanned<SecretVar>,
    parse: fn(&SecretString) -> Result<T, &'static str>,
) -> Result<T, Error> {
    let name = var.get_ref().name();
    let mistaken = |expected| format!("the variable {name} must hold {expected}");
    let value = var.get_ref().read().and_then(|text| parse(&text).map_err(mistaken));
    value.map_err(|message| file.error_at(var.span(), message))
}
