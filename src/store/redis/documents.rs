//! Documents that all replicas share.

use async_trait::async_trait;
use redis::ToRedisArgs;

use super::RedisStore;
use crate::clock::Millis;
use crate::store::{Document, Documents, Result, Snapshot};

#[async_trait]
impl Documents for RedisStore {
    async fn read(&self, names: &[String], now: Millis) -> Result<Snapshot> {
        let keys = Vec::from_iter(names.iter().map(|name| self.keys.document(name)));
        let (shared_now, data): (Option<Millis>, _) =
            self.link.script("read_documents", keys, &[0; 0]).await?;
        Ok(Snapshot {
            now: shared_now.unwrap_or(now),
            data,
        })
    }

    async fn write_if(
        &self,
        expected: Option<&[u8]>,
        documents: Vec<Document>,
        now: Millis,
    ) -> Result<bool> {
        let (mut keys, mut arguments) = (Vec::new(), vec![expected.unwrap_or_default().to_vec()]);
        for document in documents {
            keys.push(self.keys.document(&document.name));
            let life = document.expires.saturating_sub(now).max(1);
            (document.data, life).write_redis_args(&mut arguments);
        }
        self.link.script("write_documents", keys, arguments).await
    }
}
