//! The messages for mistakes in rules, lists and databases.

use serde_json::json;

use super::{mmdb, start};
use crate::visitor::config;

#[tokio::test]
async fn each_mistake_is_named_with_its_place() {
    let countries = mmdb::write(4, &[("10.0.0.0/8", json!({ "country_code": "NZ" }))]);
    let cities = mmdb::write(4, &[("10.0.0.0/8", json!({ "city": "Nelson" }))]);
    let files: [(&str, &[u8]); 3] = [
        ("bad.txt", b"# a\n10.0.0.1\n10.0.0\n"),
        ("c.mmdb", &countries),
        ("city.mmdb", &cities),
    ];
    let rule = |keys| format!("[[site.rule]]\nthen = 'flag'\n{keys}");
    for (geoip, top, site, problem) in [
        (
            "",
            "[lists]\nx = 'bad.txt'",
            rule("list = 'x'"),
            "bad.txt, line 3: \"10.0.0\" is not an address",
        ),
        (
            "",
            "[lists]\nx = 'gone.txt'",
            rule(""),
            "lists.x: cannot read",
        ),
        (
            "",
            "",
            rule("list = 'tor'"),
            "site 1, rule 1, list: \"tor\" is not a name in [lists]",
        ),
        (
            "'bad.txt'",
            "",
            rule("asn = 1"),
            "bad.txt is not a MaxMind DB file",
        ),
        (
            "'city.mmdb'",
            "",
            rule(""),
            "city.mmdb has neither networks",
        ),
        (
            "'c.mmdb'",
            "",
            rule("asn = 1"),
            "asn: needs a MaxMind DB file of networks",
        ),
        (
            "",
            "",
            rule("country = 'NZ'"),
            "country: needs a MaxMind DB file of countries",
        ),
        (
            "'c.mmdb'",
            "",
            rule("country = 'NZL'"),
            "is not a two-letter country code",
        ),
        ("'c.mmdb'", "", rule("country = 'UK'"), "\"GB\""),
        (
            "",
            "",
            rule("header.Accept = '('"),
            "rule 1, header.Accept: is not a regular expression",
        ),
        ("", "", rule("header.'A b' = ''"), "is not a header's name"),
        ("", "", rule("range = '10.0.0.1'"), "did you mean ranges?"),
        (
            "",
            "",
            rule("name = 'a\"b'"),
            "name: must be 1 to 64 characters",
        ),
        (
            "",
            "[[rule]]\nname = 'x'\nthen = 'flag'",
            rule("name = 'x'"),
            "another rule is named \"x\"",
        ),
        ("", "[[rule]]", rule(""), "rule 1, then: is missing"),
        (
            "",
            "",
            "[site.rule]".into(),
            "write [[site.rule]], with two brackets",
        ),
        (
            "",
            "",
            "[site.limits]\ncalm_heat = 30".into(),
            "site 1, limits.busy_heat: is 20",
        ),
    ] {
        let config = format!("geoip = [{geoip}]\n{}", config(top, &site));
        let problems = start(&config, &files).await.err().expect(problem);
        assert!(
            problems.contains(problem) && !problems.contains('\n'),
            "{problems}"
        );
    }
}
