//! Tells a calculator from any other link, by what the link itself is called.

use std::sync::LazyLock;

use address::Address;
use contract::LinkKind;
use percent_encoding::percent_decode_str;

use crate::filter::Words;
use crate::furniture;

static CALCULATORS: LazyLock<Words> =
    LazyLock::new(|| Words::listed("calculator, calc, estimator"));

/// The kind of the link to `address` whose own text is `name`.
pub(crate) fn of(address: &Address, name: &str) -> LinkKind {
    let path = percent_decode_str(furniture::path(address)).decode_utf8_lossy();
    if CALCULATORS.admit(name) || CALCULATORS.admit_path(&path) {
        LinkKind::Calculator
    } else {
        LinkKind::Link
    }
}
