use super::parse_list;

#[test]
fn entries_are_read_as_they_are_published() {
    for (line, inside, outside) in [
        ("192.0.2.7", "192.0.2.7", "192.0.2.8"),
        (" 192.0.2.0/25 ; SBL1234", "192.0.2.127", "192.0.2.128"),
        ("192.0.2.9/24#not 192.0.3.0", "192.0.2.0", "192.0.3.0"),
        ("192.0.2.7\t12", "192.0.2.7", "192.0.2.12"),
        ("192.0.2.7 - seen twice", "192.0.2.7", "192.0.2.8"),
        ("\"192.0.2.0/24\",US,,", "192.0.2.255", "192.0.1.255"),
        ("\u{feff}192.0.2.7\u{a0}", "192.0.2.7", "192.0.2.6"),
        ("192.0.2.7:8080", "192.0.2.7", "192.0.2.8"),
        ("192.0.2.7-192.0.2.9", "192.0.2.9", "192.0.2.10"),
        ("192.0.2.7 - 192.0.2.9 x", "192.0.2.8", "192.0.2.6"),
        ("2001:DB8::/32", "2001:db8:ffff::1", "2001:db9::"),
        ("[2001:db8::1]", "2001:db8::1", "2001:db8::2"),
        ("::ffff:192.0.2.7", "192.0.2.7", "192.0.2.8"),
        ("::ffff:192.0.2.0/120", "192.0.2.255", "192.0.3.0"),
        ("192.0.2.0/24", "::ffff:192.0.2.1", "::192.0.2.1"),
        ("224.0.0.0/3", "255.0.0.1", "223.0.0.1"),
        (
            "192.0.2.0 ; for 24 hours, like 192.0.2.9",
            "192.0.2.0",
            "192.0.2.9",
        ),
        ("192.0.2.0,24\n203.0.113.7,3", "192.0.2.0", "192.0.2.1"),
        ("::/0", "2001:db8::1", "192.0.2.1"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let text = ["# 198.51.100.1", "; 198.51.100.1", "", " ", line, ""].join(end);
            let list = parse_list(&text).unwrap();
            let listed = [inside, outside, "198.51.100.1"];
            let listed = listed.map(|address| list.contains(address.parse().unwrap()));
            assert_eq!(listed, [true, false, false], "{text:?}");
        }
    }
}

#[test]
fn a_line_that_could_be_misread_is_named() {
    for line in [
        "<!doctype html>",
        "example.com",
        "192.0.2",
        "192.0.2.0/33",
        "192.0.2.9-192.0.2.1",
        "192.0.2.1-2001:db8::1",
        "192.0.2.1, 192.0.2.2",
        "192.0.2.1;192.0.2.2",
        "192.0.2.1 -192.0.2.9",
        "192.0.2.0 255.255.255.0",
        "192.0.2.0 /24",
        "192.0.2.1 to 192.0.2.9",
        "192.0.2.1 — 192.0.2.9",
        "192.0.2.0 netmask 255.255.255.0",
        "192.0.2.0,24",
        "192.0.2.0 24",
        "\"192.0.2.0\";name;\"24\"",
        "2001:db8::\t32",
        "192.0.2.0;name;192.0.2.255",
        "23.2.2.0/2",
        "2001:db8::/3",
        "Not Found",
    ] {
        let problem = parse_list(&format!("# a\r\n\r\n{line}\r\n")).unwrap_err();
        assert!(
            problem.starts_with(&format!("line 3: {line:?} ")),
            "{problem}"
        );
    }
}

#[test]
fn each_published_form_gives_the_same_list() {
    let spans = |text| {
        format!(
            "{:?}",
            parse_list(text).unwrap_or_else(|problem| panic!("{text}: {problem}"))
        )
    };
    let clean = spans("192.0.2.0/24\n2001:db8::/32");
    for text in [
        r#" [ "192.0.2.0/24", "2001:db8::/32" ] "#,
        r#"{"cidr":"192.0.2.0/24","sblid":"SBL1","rir":"arin"}
           {"cidr":"2001:db8::/32","sblid":"SBL2","rir":"arin"}
           {"type":"metadata","timestamp":1,"records":2}"#,
        r#"{"syncToken":"1","prefixes":[{"ip_prefix":"192.0.2.0/24","region":"a"}],
            "ipv6_prefixes":[{"ipv6_prefix":"2001:db8::/32","region":"a"}]}"#,
        r#"{"creationTime":"1.2.3.4","prefixes":[{"ipv6Prefix":"2001:db8::/32"},{"ipv4Prefix":"192.0.2.0/24"}]}"#,
        "network\n192.0.2.0/24\n2001:db8::/32",
        "# a comment\r\nNo.,Name,CIDR\r\n1,\"A, Inc.\",192.0.2.0/24\r\n,,\r\n\r\n2,\"B\r\nLtd\", 2001:db8::/32\r\n",
        "\"name\";\"range\"\ra;192.0.2.0 - 192.0.2.255\r\"name\";\"range\"\r;2001:db8::/32",
        "ip_start\tip_end\n192.0.2.0\t192.0.2.255\n2001:db8::\t2001:db8:ffff:ffff:ffff:ffff:ffff:ffff",
    ] {
        assert_eq!(spans(text), clean, "{text}");
    }
}

#[test]
fn json_and_csv_that_could_be_misread_name_the_cause() {
    for (text, cause) in [
        (
            "[\n\"192.0.2.0/24\",\n\"23.2",
            "line 3: the JSON is cut short",
        ),
        (r#"["192.0.2.0/24",]"#, "not valid JSON"),
        (r#"["example.com"]"#, "\"example.com\" is not an address"),
        (
            r#"{"message":"rate limit exceeded"}"#,
            "none of the keys cidr",
        ),
        (
            r#"{"prefixes":[{"net":"192.0.2.0/24"}]}"#,
            "none of the keys",
        ),
        (
            "name,cidr\n\na,192.0.2.0/24\nb,23.2.2.0/2",
            "line 4: \"b,23.2.2.0/2\" looks cut short",
        ),
        (
            "name,cidr\na,192.0.2.0/24\nb,23.2.",
            "line 3: \"b,23.2.\" has no address",
        ),
        ("network,bits\n192.0.2.0,24", "prefix length"),
        ("network,mask\n192.0.2.0,255.255.255.0", "several columns"),
        ("source,target\n192.0.2.1,192.0.2.9", "several columns"),
        (
            "ip,name\n192.0.2.1,\"a\n192.0.2.2,b",
            "line 2: \"192.0.2.1,\\\"a\" has a quote",
        ),
        ("example.com\n192.0.2.1", "line 1"),
    ] {
        let problem = parse_list(text).unwrap_err();
        assert!(problem.contains(cause), "{problem}");
    }
}
