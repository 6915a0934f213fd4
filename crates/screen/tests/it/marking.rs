//! Markings are found, and mentions pass.

use std::{env, fs, path::Path};

use screen::{
    Marking::{Classified, Cui, Distribution, Proprietary, SourceSelection},
    marking, marking_in_title,
};

#[test]
fn unmistakable_markings_are_found_in_documents_and_titles() {
    for (text, kind) in [
        ("CUI//SP-CTI//NOFORN", Cui),
        ("Radar drawings CUI//SP-CTI", Cui),
        ("CUI//SP-PROPIN pricing for the radar", Cui),
        ("[CUI//FEDCON] Site plan", Cui),
        ("Intro\n**CONTROLLED // SP-EXPT**\nBody", Cui),
        ("C\u{200B}UI//FEDCON", Cui),
        ("(CUI) Test schedule", Cui),
        ("(U) Scope. (CUI) The range is short.", Cui),
        ("<p>Scope</p><p><b>(CUI)</b>&nbsp;The range is short.</p>", Cui),
        ("Plan\nControlled by: Navy\nCUI Category: CTI\nPOC: the office", Cui),
        ("Plan Controlled By: Navy CUI Category: CTI", Cui),
        ("UNCLASSIFIED//FOR OFFICIAL USE ONLY", Cui),
        ("Plan\nFor Official Use Only (FOUO)\nBody", Cui),
        ("FOUO: gate codes", Cui),
        ("Gate codes - FOUO", Cui),
        ("Gate codes (FOUO)", Cui),
        ("SECRET//NOFORN", Classified),
        ("(TS//SCI) the source reports", Classified),
        ("Classified By: 1234\nDerived From: a guide", Classified),
        ("DISTRIBUTION STATEMENT D. Distribution authorized to the Department only.", Distribution),
        ("Source Selection Information — See FAR 2.101 and 3.104", SourceSelection),
        (
            "Ranking of offers SOURCE SELECTION INFORMATION--SEE FAR 2.101 AND 3.104",
            SourceSelection,
        ),
        (
            "This proposal includes data that shall not be disclosed outside the Government and",
            Proprietary,
        ),
        ("Rates. Use or disclosure of data contained on this page is restricted.", Proprietary),
        ("Rates\nPROPRIETARY & CONFIDENTIAL\nBody", Proprietary),
    ] {
        assert_eq!((marking(text), marking_in_title(text)), (Some(kind), Some(kind)), "{text}");
    }
}

#[test]
fn a_bare_banner_marks_a_document_but_not_a_title() {
    for (text, kind) in [
        ("CUI", Cui),
        ("CONTROLLED\n\nThe plan", Cui),
        ("The plan\r\n--- CUI ---\r\n", Cui),
        ("<p>CUI</p><p>The plan</p>", Cui),
        ("### Notes\n\nCUI\n\nThe plan\n\nCUI\n\n### Contact\n\nNone", Cui),
        ("TOP SECRET\nThe plan", Classified),
        ("ACME PROPRIETARY\nRates", Proprietary),
        ("Acme Corp Proprietary Information\nRates", Proprietary),
    ] {
        assert_eq!((marking(text), marking_in_title(text)), (Some(kind), None), "{text}");
    }
}

#[test]
fn mentions_pass() {
    for text in [
        "Controlled Unclassified Information (CUI)",
        "Safeguard Controlled Unclassified Information\n(CUI) under the clause.",
        "Safeguard Controlled Unclassified Information\n(CUI) Program rules apply.",
        "The attachments are CUI. Request access by e-mail.",
        "The drawings are CUI//SP-CTI and need a login.",
        "Use the banner CUI//SP-PROPIN.",
        "CUI//SP-CTI is the banner for technical data",
        "What does \"CUI//NOFORN\" mean?",
        "Mark each page with the following legend:\nSource Selection Information-See FAR 2.101 and 3.104",
        "This proposal includes data that shall not be disclosed outside the Government, in sheets [insert numbers]",
        "Topics\nCUI\nSmall business",
        "Controlled",
        "CONTROLLED SUBSTANCES DISPOSAL",
        "CUI Registry https://example.gov/cui//registry",
        "HTTPS://EXAMPLE.GOV/DOCS//FAR",
        "For Official Use Only (FOUO) documents are exempt.",
        "For Official Use Only (FOUO) Guide",
        "DISTRIBUTION STATEMENT A. Approved for public release.",
        "Distribution Statement D applies to the drawings.",
        "A SECRET clearance is required. (C) Delivery. (S) Spares.",
        "The valve is controlled by: a relay.",
        "Proprietary Information",
        "Protecting Proprietary Information",
        "PARTS ARE PROPRIETARY",
        "",
    ] {
        assert_eq!((marking(text), marking_in_title(text)), (None, None), "{text}");
    }
}

#[test]
#[ignore = "needs LUGGER_CONFORMANCE_DIR"]
fn every_cell_of_the_real_notices_passes() {
    let folder =
        env::var("LUGGER_CONFORMANCE_DIR").expect("LUGGER_CONFORMANCE_DIR names the data folder");
    let bytes =
        fs::read(Path::new(&folder).join("sam-gov/extract-2026-04-24-300rows.csv")).unwrap();
    let (text, ..) = encoding_rs::WINDOWS_1252.decode(&bytes);
    let notices: Vec<_> =
        csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(notices.len(), 300);
    for cell in notices.iter().flatten() {
        assert_eq!((marking(cell), marking_in_title(cell)), (None, None), "{cell}");
    }
}
