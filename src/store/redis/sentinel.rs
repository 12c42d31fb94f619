//! Where the master is: at a fixed address, or where the sentinels say.
//!
//! They are asked all the time, and not only after an error. A deposed master goes on taking writes
//! for some seconds, and a replica that stayed with it would let spent ids pass again.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::Duration;

use redis::{ErrorKind, RedisResult, Value, from_redis_value_ref, pipe};
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::connection::{Connection, with_health_timeout};
use super::{Address, Sentinels, Server, Settings};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone)]
struct Master {
    address: Address,
    /// Rises with each failover, so the highest is the most recent.
    epoch: u64,
}

/// One sentinel's last answer, once it has been asked.
type LastReply = Option<Result<Master, String>>;

pub struct MasterLocator {
    replies: watch::Sender<Vec<LastReply>>,
    _pollers: JoinSet<Infallible>,
}

impl MasterLocator {
    pub fn start(settings: &Settings) -> Self {
        let (replies, mut pollers) = (watch::Sender::new(Vec::new()), JoinSet::new());
        match &settings.server {
            Server::Direct(address) => {
                let (address, epoch) = (address.clone(), 0);
                replies.send_replace(vec![Some(Ok(Master { address, epoch }))]);
            }
            Server::Sentinel(sentinels) => {
                replies.send_replace(vec![None; sentinels.addresses.len()]);
                for index in 0..sentinels.addresses.len() {
                    let (settings, sentinels) = (settings.clone(), sentinels.clone());
                    pollers.spawn(poll_sentinel(settings, sentinels, index, replies.clone()));
                }
            }
        }
        Self {
            replies,
            _pollers: pollers,
        }
    }

    pub async fn master(&self) -> Result<Address, String> {
        self.wait_for(|replies| match latest(replies) {
            Some(master) => Some(Ok(master.address.clone())),
            None => {
                let failures: Option<Vec<_>> =
                    replies.iter().map(|one| one.clone()?.err()).collect();
                Some(Err(failures?.join("; ")))
            }
        })
        .await
    }

    /// Returns when the sentinels name another master. If none of them answers, it keeps waiting.
    pub async fn moved_from(&self, address: &Address) -> String {
        self.wait_for(|replies| {
            let new = &latest(replies)?.address;
            (new != address).then(|| format!("the sentinels have made {new} the master"))
        })
        .await
    }

    async fn wait_for<T>(&self, check: impl Fn(&[LastReply]) -> Option<T>) -> T {
        let mut replies = self.replies.subscribe();
        loop {
            if let Some(result) = check(&replies.borrow_and_update()) {
                return result;
            }
            // This cannot fail while `self` holds a sender.
            let _ = replies.changed().await;
        }
    }
}

fn latest(replies: &[LastReply]) -> Option<&Master> {
    let masters = replies.iter().flatten().flatten();
    masters.max_by_key(|master| master.epoch)
}

async fn poll_sentinel(
    settings: Settings,
    sentinels: Sentinels,
    index: usize,
    replies: watch::Sender<Vec<LastReply>>,
) -> Infallible {
    let address = &sentinels.addresses[index];
    let mut kept = None;
    loop {
        let asking = async {
            let mut connection = match kept.take() {
                Some(connection) => connection,
                None => Connection::open(&settings, address, &sentinels.login, 0).await?,
            };
            let master = ask(&mut connection, &sentinels.master_name).await?;
            kept = Some(connection);
            Ok(master)
        };
        let answer = with_health_timeout(&settings, asking).await;
        let reply = answer.map_err(|cause| format!("sentinel {address}: {cause}"));
        replies.send_modify(|all| all[index] = Some(reply));
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

async fn ask(sentinel: &mut Connection, name: &str) -> RedisResult<Master> {
    // During a failover, the details have the new epoch but still the old address.
    let (details, (host, port)): (HashMap<String, Value>, _) = pipe()
        .cmd("SENTINEL")
        .arg(("MASTER", name))
        .cmd("SENTINEL")
        .arg(("GET-MASTER-ADDR-BY-NAME", name))
        .query_async(&mut sentinel.commands)
        .await?;
    let epoch = details.get("config-epoch");
    let epoch = epoch.ok_or((ErrorKind::UnexpectedReturnType, "the reply has no epoch"))?;
    Ok(Master {
        address: Address { host, port },
        epoch: from_redis_value_ref(epoch)?,
    })
}
