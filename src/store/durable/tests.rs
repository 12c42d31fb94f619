//! The local documents and their file.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use tempfile::TempDir;

use super::*;
use crate::clock::{MINUTE, Millis};
use crate::store::folder::DataFolder;

/// Merging joins the bytes.
fn open(folder: &Path) -> LocalDocuments {
    let folder = Arc::new(DataFolder::new(folder.into(), String::new()));
    LocalDocuments::in_folder(folder, |_, stored, added| Some([stored, added].concat()))
}

async fn put(documents: &LocalDocuments, name: &str, data: &str) {
    let document = Document {
        name: name.into(),
        data: data.into(),
        expires: 5 * MINUTE,
    };
    assert!(documents.write_if(None, vec![document], 0).await.unwrap());
}

async fn get(documents: &LocalDocuments, name: &str) -> Option<String> {
    let data = documents.read(&[name.into()], 0).await.unwrap().data;
    data[0]
        .clone()
        .map(|bytes| String::from_utf8(bytes).unwrap())
}

async fn reopened(folder: &TempDir, now: Millis) -> LocalDocuments {
    let documents = open(folder.path());
    documents.save(now).await.unwrap();
    documents
}

#[tokio::test]
async fn the_file_forgets_what_has_expired_and_ignores_a_half_made_one() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("console.new"), "half made").unwrap();
    let documents = open(folder.path());
    put(&documents, "a", "kept").await;
    documents.save(0).await.unwrap();
    drop(documents);
    assert_eq!(get(&reopened(&folder, 0).await, "a").await.unwrap(), "kept");
    reopened(&folder, 5 * MINUTE).await;
    assert_eq!(get(&reopened(&folder, 0).await, "a").await, None);
}

#[tokio::test]
async fn what_is_written_while_another_has_the_folder_is_merged_with_theirs() {
    let folder = TempDir::new().unwrap();
    let (first, second) = (reopened(&folder, 0).await, open(folder.path()));
    for (documents, name) in [(&first, "first"), (&second, "second")] {
        put(documents, name, name).await;
        put(documents, "both", name).await;
    }
    first.save(0).await.unwrap();
    assert!(
        second
            .save(0)
            .await
            .unwrap_err()
            .0
            .contains("another process")
    );
    drop(first);
    for _ in 0..2 {
        second.save(0).await.unwrap();
    }
    drop(second);
    let third = reopened(&folder, 0).await;
    for (name, data) in [
        ("first", "first"),
        ("second", "second"),
        ("both", "firstsecond"),
    ] {
        assert_eq!(get(&third, name).await.unwrap(), data);
    }
}

#[test]
fn a_folder_that_another_service_has_taken_is_never_taken_over() {
    let folder = TempDir::new().unwrap();
    let claim =
        |owner: &str| DataFolder::new(folder.path().into(), owner.into()).claim_or_explain();
    claim("a.toml\nkey").unwrap();
    assert!(
        claim("b.toml\nother")
            .unwrap_err()
            .0
            .contains("another service")
    );
    claim("renamed.toml\nkey").unwrap();
}

#[tokio::test]
async fn a_file_of_a_later_version_is_left_alone() {
    let folder = TempDir::new().unwrap();
    reopened(&folder, 0).await;
    let database = redb::Database::open(folder.path().join("console.redb")).unwrap();
    let transaction = database.begin_write().unwrap();
    let format = redb::TableDefinition::<&str, u8>::new("format");
    transaction
        .open_table(format)
        .unwrap()
        .insert("version", 2)
        .unwrap();
    transaction.commit().unwrap();
    drop(database);
    for _ in 0..2 {
        let documents = open(folder.path());
        assert!(
            documents
                .save(0)
                .await
                .unwrap_err()
                .0
                .contains("newer release")
        );
        assert_eq!(documents.damage(), None);
    }
}
