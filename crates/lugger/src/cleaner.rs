//! Lends Trawl's URL rules to `lugger add` and to the portal.

use curate::Cleaner;
use trawl::Trawl;

/// Cleans typed links by the URL rules of the settings.
pub(crate) fn cleaner(settings: &settings::File) -> Result<Cleaner, settings::Error> {
    let trawl = Trawl::new(settings)?;
    Ok(Cleaner::new(move |address, title, via| {
        trawl.clean_typed(address, title, via).map_err(|why| why.to_string())
    }))
}
