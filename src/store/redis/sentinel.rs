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

use super::connection::{Connection, patiently};
use crate::config::store::{Address, Redis, Sentinels, Server};

const ASK_EVERY: Duration = Duration::from_millis(250);

#[derive(Clone)]
struct Master {
    address: Address,
    /// Rises with each failover, so the highest is the latest news.
    epoch: u64,
}

/// One sentinel's last answer, once it has been asked.
type Opinion = Option<Result<Master, String>>;

pub struct Locator {
    opinions: watch::Sender<Vec<Opinion>>,
    _askers: JoinSet<Infallible>,
}

impl Locator {
    pub fn start(settings: &Redis) -> Self {
        let (opinions, mut askers) = (watch::Sender::new(Vec::new()), JoinSet::new());
        match &settings.server {
            Server::At(address) => {
                let (address, epoch) = (address.clone(), 0);
                opinions.send_replace(vec![Some(Ok(Master { address, epoch }))]);
            }
            Server::Watched(sentinels) => {
                opinions.send_replace(vec![None; sentinels.addresses.len()]);
                for index in 0..sentinels.addresses.len() {
                    let (settings, sentinels) = (settings.clone(), sentinels.clone());
                    askers.spawn(keep_asking(settings, sentinels, index, opinions.clone()));
                }
            }
        }
        Self {
            opinions,
            _askers: askers,
        }
    }

    pub async fn master(&self) -> Result<Address, String> {
        self.wait_for(|opinions| match latest(opinions) {
            Some(master) => Some(Ok(master.address.clone())),
            None => {
                let failures: Option<Vec<_>> =
                    opinions.iter().map(|one| one.clone()?.err()).collect();
                Some(Err(failures?.join("; ")))
            }
        })
        .await
    }

    /// Silent sentinels move nothing: the master serves on without them.
    pub async fn moved_from(&self, address: &Address) -> String {
        self.wait_for(|opinions| {
            let new = &latest(opinions)?.address;
            (new != address).then(|| format!("the sentinels have made {new} the master"))
        })
        .await
    }

    async fn wait_for<T>(&self, news: impl Fn(&[Opinion]) -> Option<T>) -> T {
        let mut opinions = self.opinions.subscribe();
        loop {
            if let Some(news) = news(&opinions.borrow_and_update()) {
                return news;
            }
            // This cannot fail while `self` holds a sender.
            let _ = opinions.changed().await;
        }
    }
}

fn latest(opinions: &[Opinion]) -> Option<&Master> {
    let masters = opinions.iter().flatten().flatten();
    masters.max_by_key(|master| master.epoch)
}

async fn keep_asking(
    settings: Redis,
    sentinels: Sentinels,
    index: usize,
    opinions: watch::Sender<Vec<Opinion>>,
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
        let answer = patiently(&settings, asking).await;
        let opinion = answer.map_err(|cause| format!("sentinel {address}: {cause}"));
        opinions.send_modify(|all| all[index] = Some(opinion));
        tokio::time::sleep(ASK_EVERY).await;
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
