use super::*;

fn context() -> PageContext {
    PageContext {
        hostname: "a.test".into(),
        action: "up".into(),
        cdata: String::new(),
    }
}

fn assert_format<T: Stored + PartialEq + std::fmt::Debug>(value: T, bytes: &[u8]) {
    assert_eq!(*encode(&value, SiteId::of(""), 0).unwrap().data, *bytes);
    assert_eq!(decode::<T>(bytes).unwrap(), value);
    assert!((0..bytes.len()).all(|length| decode::<T>(&bytes[..length]).is_err()));
}

#[test]
fn version_1_is_read_and_still_written() {
    let work = Work {
        iterations: 1000.try_into().unwrap(),
        parts: 8,
        difficulty: 120,
    };
    let challenge = |expected, work, client| Challenge {
        site: SiteId(*b"the site"),
        issued: 300,
        kind_label: "k".into(),
        expected,
        work,
        client,
        context: context(),
        admitted: Admitted::default(),
    };
    assert_format(
            challenge(Expected::Solution(*b"sixteen bytes..."), Some(work), Some(Client::V4([192, 0, 2, 1]))),
            b"\x01the site\xac\x02\x01k\x00sixteen bytes...\x01\xe8\x07\x08\x78\x01\x00\xc0\x00\x02\x01\x06a.test\x02up\x00",
        );
    assert_format(
        challenge(
            Expected::Wait { seconds: 10 },
            None,
            Some(Client::V6(*b"a prefix")),
        ),
        b"\x01the site\xac\x02\x01k\x01\x0a\x00\x01\x01a prefix\x06a.test\x02up\x00",
    );
    assert_format(
        challenge(Expected::Fixed { passes: true }, None, None),
        b"\x01the site\xac\x02\x01k\x02\x01\x00\x00\x06a.test\x02up\x00",
    );
    assert_format(
        Pass {
            solved: 300,
            method: Route::Work,
            rules: Vec::new(),
            context: context(),
        },
        b"\x01\xac\x02\x01\x06a.test\x02up\x00",
    );
}

#[test]
fn version_2_stays_readable() {
    let credit = Credit {
        deadline: 300,
        passes: 5,
    };
    assert_format(credit, b"\x02\xac\x02\x05");
    for (skip, rules, added) in [
        (None, vec!["tor".into()], &b"\x00\x01\x03tor"[..]),
        (Some(Skip::Calm(Slot(300))), vec![], b"\x01\x00\xac\x02\x00"),
        (Some(Skip::ByRule), vec![], b"\x01\x01\x00"),
        (
            Some(Skip::Remembered(credit)),
            vec![],
            b"\x01\x02\xac\x02\x05\x00",
        ),
    ] {
        let challenge = Challenge {
            site: SiteId(*b"the site"),
            issued: 300,
            kind_label: "k".into(),
            expected: Expected::Wait { seconds: 0 },
            work: None,
            client: None,
            context: context(),
            admitted: Admitted {
                skip,
                rules,
                is_later_try: true,
            },
        };
        let start = b"\x02the site\xac\x02\x01k\x01\x00\x00\x00\x06a.test\x02up\x00";
        assert_format(challenge, &[start, added, b"\x01"].concat());
    }
    for (method, rules, bytes) in [
        (
            Route::Puzzle,
            vec!["tor".into()],
            &b"\x02\xac\x02\x00\x06a.test\x02up\x00\x01\x03tor"[..],
        ),
        (
            Route::Silent,
            vec![],
            b"\x02\xac\x02\x02\x06a.test\x02up\x00\x00",
        ),
        (
            Route::Remembered,
            vec![],
            b"\x02\xac\x02\x03\x06a.test\x02up\x00\x00",
        ),
    ] {
        assert_format(
            Pass {
                solved: 300,
                method,
                context: context(),
                rules,
            },
            bytes,
        );
    }
}

#[test]
fn a_later_version_is_not_guessed_at() {
    assert!(
        decode::<Pass>(b"\x03\xac\x02\x01\x06a.test\x02up\x00")
            .unwrap_err()
            .0
            .contains("version")
    );
}
