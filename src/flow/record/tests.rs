use std::fmt::Debug;

use super::codec::Stored;
use super::*;
use crate::policy::address::Network;
use crate::policy::{PassMethod, Work};
use crate::site_id::SiteId;

fn context() -> PageContext {
    PageContext {
        hostname: "a.test".into(),
        action: "up".into(),
        cdata: String::new(),
    }
}

fn challenge(expected: Expected) -> Challenge {
    Challenge {
        site: SiteId(*b"the site"),
        issued: 300,
        kind_label: "k".into(),
        expected,
        work: None,
        asker: None,
        is_limited: false,
        context: context(),
        skip: None,
        rules: Vec::new(),
        is_later_try: false,
    }
}

fn pass(method: PassMethod, rules: &[&str]) -> Pass {
    Pass {
        solved: 300,
        method,
        context: context(),
        rules: rules.iter().map(|&rule| rule.into()).collect(),
        first_method: None,
        network: None,
    }
}

const OLD_RECEIPT: ReceiptRecord = ReceiptRecord {
    deadline: 300,
    passes: 5,
    network: None,
    first_method: None,
};

fn assert_read<T: Stored + PartialEq + Debug>(value: &T, bytes: &[u8]) {
    assert_eq!(&decode::<T>(bytes).unwrap(), value);
    assert!((0..bytes.len()).all(|length| decode::<T>(&bytes[..length]).is_err()));
}

fn assert_written<T: Stored + PartialEq + Debug>(value: &T, bytes: &[u8]) {
    let written = encode(value, SiteId::of(""), 0).unwrap().data;
    assert_eq!(
        written.escape_ascii().to_string(),
        bytes.escape_ascii().to_string()
    );
    assert_read(value, bytes);
}

#[test]
fn version_1_stays_readable() {
    let puzzle = Challenge {
        work: Some(Work {
            iterations: 1000.try_into().unwrap(),
            parts: 8,
            difficulty: 120,
        }),
        asker: Some(Asker::Plain([192, 0, 2, 1].into())),
        is_limited: true,
        ..challenge(Expected::Solution(*b"sixteen bytes..."))
    };
    assert_read(
        &puzzle,
        b"\x01the site\xac\x02\x01k\x00sixteen bytes...\x01\xe8\x07\x08\x78\x01\x00\xc0\x00\x02\x01\x06a.test\x02up\x00",
    );
    let wait = Challenge {
        asker: Some(Asker::Plain((*b"a prefix\0\0\0\0\0\0\0\0").into())),
        is_limited: true,
        ..challenge(Expected::Wait { seconds: 10 })
    };
    assert_read(
        &wait,
        b"\x01the site\xac\x02\x01k\x01\x0a\x00\x01\x01a prefix\x06a.test\x02up\x00",
    );
    assert_read(
        &challenge(Expected::Fixed { passes: true }),
        b"\x01the site\xac\x02\x01k\x02\x01\x00\x00\x06a.test\x02up\x00",
    );
    assert_read(
        &pass(PassMethod::Work, &[]),
        b"\x01\xac\x02\x01\x06a.test\x02up\x00",
    );
}

#[test]
fn version_2_stays_readable() {
    assert_read(&OLD_RECEIPT, b"\x02\xac\x02\x05");
    for (skip, rules, added) in [
        (None, vec!["tor".into()], &b"\x00\x01\x03tor"[..]),
        (Some(Skip::ByRule), vec![], b"\x01\x00\xac\x02\x00"),
        (Some(Skip::ByRule), vec![], b"\x01\x01\x00"),
        (
            Some(Skip::Remembered(OLD_RECEIPT)),
            vec![],
            b"\x01\x02\xac\x02\x05\x00",
        ),
    ] {
        let challenge = Challenge {
            skip,
            rules,
            is_later_try: true,
            ..challenge(Expected::Wait { seconds: 0 })
        };
        let start = b"\x02the site\xac\x02\x01k\x01\x00\x00\x00\x06a.test\x02up\x00";
        assert_read(&challenge, &[start, added, b"\x01"].concat());
    }
    assert_read(
        &pass(PassMethod::Puzzle, &["tor"]),
        b"\x02\xac\x02\x00\x06a.test\x02up\x00\x01\x03tor",
    );
    assert_read(
        &pass(PassMethod::Silent, &[]),
        b"\x02\xac\x02\x02\x06a.test\x02up\x00\x00",
    );
    assert_read(
        &pass(PassMethod::Remembered, &[]),
        b"\x02\xac\x02\x03\x06a.test\x02up\x00\x00",
    );
}

#[test]
fn version_3_never_changes() {
    let receipt = ReceiptRecord {
        network: Some(Network::V4([192, 0, 2])),
        first_method: Some(PassMethod::Work),
        ..OLD_RECEIPT
    };
    assert_written(&receipt, b"\x03\xac\x02\x05\x01\x00\xc0\x00\x02\x01\x01");
    let remembered = Challenge {
        asker: Some(Asker::Sealed(*b"sixteen bytes...")),
        skip: Some(Skip::Remembered(OLD_RECEIPT)),
        rules: vec!["tor".into()],
        is_later_try: true,
        ..challenge(Expected::Wait { seconds: 0 })
    };
    assert_written(
        &remembered,
        b"\x03the site\xac\x02\x01k\x01\x00\x00\x01\x00sixteen bytes...\x00\x06a.test\x02up\x00\x01\x02\xac\x02\x05\x00\x00\x01\x03tor\x01",
    );
    let pass = Pass {
        first_method: Some(PassMethod::Work),
        network: receipt.network,
        ..pass(PassMethod::Remembered, &["tor"])
    };
    assert_written(
        &pass,
        b"\x03\xac\x02\x03\x06a.test\x02up\x00\x01\x03tor\x01\x01\x01\x00\xc0\x00\x02",
    );
}

#[test]
fn a_later_version_is_not_guessed_at() {
    let error = decode::<Pass>(b"\x04\xac\x02\x01\x06a.test\x02up\x00").unwrap_err();
    assert!(error.0.contains("version"));
}
