use std::collections::HashSet;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::policy::HashKey;

fn read(text: &str) -> EmailAddress {
    EmailAddress::read(text, HashKey::of("a key")).unwrap()
}

fn domain_of(text: &str) -> Option<String> {
    read(text).mailbox.domain.map(|domain| domain.to_string())
}

#[test]
fn every_spelling_gives_the_same_mailbox() {
    let long_tag = format!("annlee+{}@gmail.com", "x".repeat(15_000));
    let gmail = [
        "AnnLee@GMail.COM",
        "annlee+shop@gmail.com",
        "annlee++a+b@gmail.com",
        "annlee shop@gmail.com",
        "a.n.n..lee.@gmail.com",
        "ann.lee+x.y@googlemail.com",
        "annlee@gmail.com.",
        "annlee@GoogleMail.com..",
        " \t annLee@gmail.com\r\n",
        "\u{a0}annlee @ gmail.com\u{3000}",
        "\"annlee\"@gmail.com",
        "\"ann\\lee+<a@b.example>\"@gmail.com",
        "\"annlee@gmail.com\"",
        "'annlee@gmail.com'",
        "“annlee@gmail.com”",
        "<annlee@gmail.com>",
        "Ann Lee <annlee@gmail.com>",
        "\"Lee, Ann (a@b.example)\" <annlee+1@gmail.com>",
        "(a (b))annlee(c@d.example)@(e)gmail.com",
        "annlee+(@gmail.com",
        "MAILTO:annlee@gmail.com",
        "friends:annlee+a:b@gmail.com;",
        "<@relay.example:annlee@gmail.com>",
        "annlee@gmail.com,",
        "annlee@gmail.com; ",
        "ａｎｎＬｅｅ＋１＠ｇｍａｉｌ．ｃｏｍ",
        "annlee@gmail。com。",
        "\u{feff}ann\u{200b}l\u{ad}ee\u{200d}@gm\u{2060}ail.com\u{200e}",
        "\u{202a}annlee@gmail.com\u{202c}\0",
        &long_tag,
    ];
    for (clean, spellings) in [
        ("annlee@gmail.com", &gmail[..]),
        (
            "jörg@xn--bcher-kva.de",
            &[
                "JO\u{308}RG@Bücher.de",
                "jörg+1@bu\u{308}cher.DE.",
                "jörg@XN--BCHER-KVA.de",
            ],
        ),
        ("15550100@sms.example", &["+15550100@sms.example"]),
        ("root@localhost", &["Root+1@LOCALHOST."]),
        ("ann lee", &[" Ann LEE\n", "ａｎｎ lee\u{200b}"]),
    ] {
        for spelling in spellings {
            assert_eq!(
                read(spelling).mailbox,
                read(clean).mailbox,
                "{spelling:.80}"
            );
            assert_ne!(
                read(spelling).spelling,
                read(clean).spelling,
                "{spelling:.80}"
            );
        }
    }
}

#[test]
fn different_people_keep_different_mailboxes() {
    let texts = [
        "ann.lee@example.com",
        "annlee@example.com",
        "ann-lee@example.com",
        "ann@example.com",
        "ann@example.org",
        "ann@mail.example.com",
        "ann@gmail.com",
        "ann@gmail.com.example",
        "a.nn@notgmail.com",
        "ann@notgmail.com",
        "o'brien@example.com",
        "o'neill@example.com",
        "+1555@example.com",
        "+1556@example.com",
        "ann@straße.de",
        "ann@strasse.de",
        "änn@example.com",
        "ann",
        "ann+1",
        "ann lee",
        "@ann",
        "ann@",
        "\u{200b}",
    ];
    let hashes = HashSet::<_>::from_iter(texts.map(|text| read(text).mailbox.hash));
    assert_eq!(hashes.len(), texts.len());
}

#[test]
fn only_a_keyed_hash_and_a_plain_domain_are_kept() {
    let other = EmailAddress::read("ann@example.com", HashKey::of("another key")).unwrap();
    assert_ne!(other.mailbox.hash, read("ann@example.com").mailbox.hash);
    assert_ne!(other.spelling, read("ann@example.com").spelling);
    assert_eq!(domain_of("a@GoogleMail.com").unwrap(), "gmail.com");
    assert_eq!(domain_of("a@Bücher.de.").unwrap(), "xn--bcher-kva.de");
    let too_long = format!("a@{}com", "ü.".repeat(5000));
    for text in [
        "ann",
        "p@ssword",
        "a@192.0.2.1",
        "a@[::1]",
        "a@b..c",
        "a@<b>.c",
        &too_long,
    ] {
        assert_eq!(domain_of(text), None, "{text:.40}");
    }
    assert!(EmailAddress::read(" \r\n", HashKey::of("a key")).is_none());
}

/// Blocks of mailboxes are stored by this hash.
#[test]
fn the_hash_of_a_mailbox_never_changes() {
    assert_eq!(
        read("ann@example.com").mailbox.hash.to_string(),
        "7c02c1d9f102080050891f175f980b62"
    );
}

#[test]
fn no_text_gives_a_domain_that_needs_escaping() {
    let rng = &mut StdRng::seed_from_u64(1);
    let pieces =
        Vec::from_iter("a|ü|@|@b.|.|+|\"|\\|(|)|<|>|%0a|xn--|\n|\u{200d}|ß|＠|.com".split('|'));
    let mut with_domain = 0;
    for _ in 0..3000 {
        let length = rng.random_range(0..10);
        let text = String::from_iter((0..length).map(|_| *pieces.choose(rng).unwrap())) + "z";
        let _ = DomainList::parse(&text);
        if let Some(domain) = domain_of(&text) {
            assert!(
                domain
                    .chars()
                    .all(|c| matches!(c, 'a'..='z' | '0'..='9' | '.' | '-')),
                "{text:?}"
            );
            with_domain += 1;
        }
    }
    assert!(with_domain > 100);
}

#[test]
fn a_domain_covers_those_below_it() {
    let covers = |domain, address| {
        EmailTarget::Domain(Domain::parse(domain).unwrap()).covers(&read(address))
    };
    assert!(covers("spam.example", "a@Spam.Example."));
    assert!(covers("@spam.example", "a@x.y.spam.example"));
    assert!(covers(".example", "a@spam.example"));
    assert!(
        covers("gmail.com", "a@googlemail.com") && covers("googlemail.com", "a@googlemail.com")
    );
    assert!(!covers("googlemail.com", "a@gmail.com"));
    assert!(!covers("spam.example", "a@nospam.example"));
    assert!(!covers("spam.example", "spam.example@other.example"));
    assert!(!covers("x.spam.example", "a@spam.example"));
}

#[test]
fn a_list_is_read_as_people_save_and_download_it() {
    for text in [
        "spam.example\nbücher.example",
        "# a title\r\n\r\n SPAM.example. # since May\r\n\u{feff}xn--bcher-kva.example\r\n",
        "spam.example\rbücher.example\r",
        "@spam.example\n*@*.bücher.example",
        "; a remark\n// another\n.spam.example\n*.bücher.example",
        "\"spam.example\",\n'bücher.example',\n,,\n",
        "spam.example\tREJECT no thanks\nbücher.example 550",
        "0.0.0.0 spam.example\n127.0.0.1\tbücher.example",
        "! a filter list\n||spam.example^\n||bücher.example^",
        "https://spam.example/\nhttp://bücher.example",
        "Domain\nspam.example\nDomain\nbücher.example",
        "No.;Name;Added\n1;spam.example;01.02.2024\n2;\"bücher.example\";\n;;\n",
        "mx,domain,note\nmail.example,spam.example,\"a, b\"\nmail.example,bücher.example,see mail.example",
        "[\n  \"spam.example\",\n  \"b\\u00fccher.example\"\n]",
        r#"{"domains": ["spam.example", {"domain": "bücher.example"}], "allow": ["mail.example"]}"#,
    ] {
        let list = DomainList::parse(text).unwrap_or_else(|problem| panic!("{text}: {problem}"));
        let covered = ["a@spam.example", "a@x.bücher.example", "a@mail.example"];
        assert_eq!(
            covered.map(|address| list.covers(&read(address))),
            [true, true, false],
            "{text}"
        );
    }
    assert!(DomainList::parse("# nothing yet\n").unwrap().is_empty());
}

#[test]
fn a_list_that_could_be_misread_is_refused_with_its_cause() {
    for (text, cause) in [
        (
            "a.example\nann@gmail.com",
            "line 2: \"ann@gmail.com\" is an address",
        ),
        ("a.example\n\ncom", "line 3: \"com\" is not a domain"),
        ("a.example\nspam .com", "line 2"),
        ("a.example\n*", "line 2"),
        ("a.example\nb\u{fffd}cher.example", "line 2"),
        ("192.0.2.0/24", "is not a domain"),
        ("a.example, b.example", "has a second domain"),
        (
            "domain\na.example\nb.example,c.example",
            "has a second domain",
        ),
        ("404: Not Found", "line 1"),
        ("<!DOCTYPE html>\n<html>\na.example", "line 1"),
        (
            "Our list\ndomain,added\na.example,today",
            "title above the header",
        ),
        ("one,two\na.example,b.example", "several columns"),
        (
            "domain,note\na.example,\"open\nb.example,x",
            "line 2: \"a.example,\\\"open\" has a quote",
        ),
        ("[\"a.example\", \"b.exa", "cut short"),
        ("// ours\n[\n\"a.example\"\n]", "not valid JSON"),
        ("[\"a.example\", 7]", "the value 7"),
        ("{\"message\": \"Not Found\"}", "no array of domains"),
    ] {
        let problem = DomainList::parse(text).err().unwrap_or_default();
        assert!(problem.contains(cause), "{text}: {problem}");
    }
}
