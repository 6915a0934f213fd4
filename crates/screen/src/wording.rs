//! The wording of each marking, and of the sentences that quote one.

use crate::Marking::{self, Classified, Cui, Distribution, Proprietary, SourceSelection};

/// What may stand before the `//` of a banner or portion mark. Longer names come first.
pub(crate) const LEVELS: &[(&str, Marking)] = &[
    ("TOP SECRET", Classified),
    ("SECRET", Classified),
    ("CONFIDENTIAL", Classified),
    ("UNCLASSIFIED", Cui),
    ("CONTROLLED", Cui),
    ("CUI", Cui),
    ("SBU", Cui),
    ("TS", Classified),
    ("S", Classified),
    ("C", Classified),
    ("U", Cui),
];

/// Portion marks without a `//`. `(C)` and `(S)` are left out, because lists are lettered so.
pub(crate) const PORTION_MARKS: &[(&str, Marking)] =
    &[("CUI", Cui), ("FOUO", Cui), ("SBU", Cui), ("TS", Classified)];

/// Banners that are also headings and menu items. They count in capitals, on a first or last line.
pub(crate) const BARE_BANNERS: &[(&str, Marking)] = &[
    ("CUI", Cui),
    ("CONTROLLED", Cui),
    ("CONTROLLED UNCLASSIFIED INFORMATION", Cui),
    ("SBU", Cui),
    ("OUO", Cui),
    ("SECRET", Classified),
    ("TOP SECRET", Classified),
    ("CONFIDENTIAL", Classified),
    ("PROPRIETARY", Proprietary),
    ("PROPRIETARY INFORMATION", Proprietary),
    ("PROPRIETARY DATA", Proprietary),
    ("SOURCE SELECTION INFORMATION", SourceSelection),
];

/// Phrases that are a marking when they have a line to themselves, or label one in capitals.
pub(crate) const STAMPS: &[(&str, Marking)] = &[
    ("FOR OFFICIAL USE ONLY", Cui),
    ("OFFICIAL USE ONLY", Cui),
    ("FOUO", Cui),
    ("SENSITIVE BUT UNCLASSIFIED", Cui),
    ("LAW ENFORCEMENT SENSITIVE", Cui),
    ("NOFORN", Cui),
    ("SOURCE SELECTION SENSITIVE", SourceSelection),
    ("PROCUREMENT SENSITIVE", SourceSelection),
    ("COMPANY PROPRIETARY", Proprietary),
    ("COMPANY CONFIDENTIAL", Proprietary),
    ("PROPRIETARY AND CONFIDENTIAL", Proprietary),
    ("PROPRIETARY CONFIDENTIAL", Proprietary),
    ("CONFIDENTIAL AND PROPRIETARY", Proprietary),
    ("CONFIDENTIAL PROPRIETARY", Proprietary),
    ("PROPRIETARY DO NOT", Proprietary),
];

/// The opening words of prescribed legends, whose endings vary.
pub(crate) const LEGENDS: &[(&str, Marking)] = &[
    ("SOURCE SELECTION INFORMATION SEE FAR", SourceSelection),
    ("THIS PROPOSAL INCLUDES DATA THAT SHALL NOT BE DISCLOSED", Proprietary),
    ("USE OR DISCLOSURE OF DATA CONTAINED ON THIS", Proprietary),
    ("USE OR DISCLOSURE OF THE DATA CONTAINED ON THIS", Proprietary),
    ("DISTRIBUTION AUTHORIZED TO", Distribution),
];

/// The first line of a designation or classification block, and a field that confirms it.
pub(crate) const BLOCKS: &[(&str, &[&str], Marking)] = &[
    ("controlled by:", &["cui categor", "dissemination control", "ldc:", "poc:"], Cui),
    ("classified by:", &["derived from:", "declassify on:", "reason:"], Classified),
];

/// Words with which a guide or a solicitation introduces a marking that it quotes.
pub(crate) const QUOTING_WORDS: &[&str] =
    &["mark", "legend", "banner", "label", "example", "e.g", "such as", "following", "stamp"];

/// Words that make a banner the subject of a sentence.
pub(crate) const PREDICATES: &[&str] = &[
    "is",
    "are",
    "and",
    "or",
    "means",
    "indicates",
    "applies",
    "must",
    "may",
    "marking",
    "markings",
    "banner",
];
