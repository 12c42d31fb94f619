//! Writes small MaxMind DB files.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
enum Branch {
    Empty,
    Node(usize),
    Data(usize),
}

/// The networks must not overlap. An IPv6 database keeps IPv4 below `::/96`.
pub fn write(ip_version: u8, records: &[(&str, Value)]) -> Vec<u8> {
    let (mut nodes, mut data) = (vec![[Branch::Empty; 2]], Vec::new());
    for (network, record) in records {
        let network: IpNet = network.parse().unwrap();
        let (bits, length) = match (network.addr(), network.prefix_len()) {
            (IpAddr::V6(v6), length) => (v6.to_bits(), length),
            (IpAddr::V4(v4), length) if ip_version == 6 => (v4.to_bits().into(), length + 96),
            (IpAddr::V4(v4), length) => (u128::from(v4.to_bits()) << 96, length),
        };
        let side = |depth: u8| (bits >> (127 - depth) & 1) as usize;
        let mut node = 0;
        for depth in 0..length - 1 {
            node = match nodes[node][side(depth)] {
                Branch::Node(next) => next,
                _ => {
                    nodes[node][side(depth)] = Branch::Node(nodes.len());
                    nodes.push([Branch::Empty; 2]);
                    nodes.len() - 1
                }
            };
        }
        nodes[node][side(length - 1)] = Branch::Data(data.len());
        data.extend(encode(record));
    }
    let pointer = |branch: &Branch| match *branch {
        Branch::Empty => nodes.len(),
        Branch::Node(next) => next,
        Branch::Data(offset) => nodes.len() + 16 + offset,
    };
    let tree = nodes
        .iter()
        .flatten()
        .flat_map(|branch| (pointer(branch) as u32).to_be_bytes());
    let short = |number: u8| vec![0xa1, number];
    let metadata = [
        ("binary_format_major_version", short(2)),
        ("binary_format_minor_version", short(0)),
        ("build_epoch", vec![0x01, 0x02, 1]),
        ("database_type", encode(&json!("test"))),
        ("description", encode(&json!({ "en": "test" }))),
        ("ip_version", short(ip_version)),
        ("languages", vec![0x00, 0x04]),
        ("node_count", encode(&json!(nodes.len()))),
        ("record_size", short(32)),
    ];
    let marker = b"\xab\xcd\xefMaxMind.com".to_vec();
    [
        tree.collect(),
        vec![0; 16],
        data,
        marker,
        map(metadata.into()),
    ]
    .concat()
}

/// A control byte has the type in its top three bits, and a size of up to 28 in the rest.
fn encode(value: &Value) -> Vec<u8> {
    match value {
        Value::String(text) => [&[0x40 | text.len() as u8], text.as_bytes()].concat(),
        Value::Object(fields) => map(fields
            .iter()
            .map(|(key, value)| (&**key, encode(value)))
            .collect()),
        number => [
            &[0xc4][..],
            &(number.as_u64().unwrap() as u32).to_be_bytes(),
        ]
        .concat(),
    }
}

fn map(fields: Vec<(&str, Vec<u8>)>) -> Vec<u8> {
    let mut bytes = vec![0xe0 | fields.len() as u8];
    for (key, value) in fields {
        bytes.extend([encode(&json!(key)), value].concat());
    }
    bytes
}
