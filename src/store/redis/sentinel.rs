//! Where the sentinels say that the master is.
//!
//! A deposed master goes on taking writes for some seconds, all of which are lost. So every sentinel
//! is polled, and the highest epoch wins. The redis crate's client asks only when it connects, and
//! compares no epochs.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::Duration;

use redis::{ErrorKind, RedisResult, Value, from_redis_value_ref, pipe};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::connection::{Connection, LinkResult, with_health_timeout};
use super::settings::{Address, Sentinels, Settings};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Where one sentinel says that the master is.
#[derive(Clone)]
struct Answer {
    address: Address,
    /// Rises with each failover, so the highest is the most recent.
    epoch: u64,
}

/// Each sentinel's last answer, once it has been asked.
type Answers = Vec<Option<LinkResult<Answer>>>;

fn newest(answers: &Answers) -> Option<&Answer> {
    answers
        .iter()
        .flatten()
        .flatten()
        .max_by_key(|answer| answer.epoch)
}

pub struct MasterWatch {
    answers: watch::Sender<Answers>,
    _pollers: JoinSet<Infallible>,
}

impl MasterWatch {
    pub fn start(settings: &Settings, sentinels: &Sentinels) -> Self {
        let count = sentinels.addresses.len();
        let answers = watch::Sender::new(vec![None; count]);
        let poll = |index| poll(settings.clone(), sentinels.clone(), index, answers.clone());
        Self {
            _pollers: (0..count).map(poll).collect(),
            answers,
        }
    }

    /// Waits until one sentinel has answered, or all have failed.
    pub async fn master(&self) -> LinkResult<Address> {
        self.wait_for(|answers| {
            if let Some(newest) = newest(answers) {
                return Some(Ok(newest.address.clone()));
            }
            let failures: Option<Vec<_>> = answers.iter().map(|one| one.clone()?.err()).collect();
            Some(Err(failures?.join("; ")))
        })
        .await
    }

    /// Returns when the sentinels name another master. One that has missed a failover is ignored.
    pub async fn moved_from(&self, address: &Address) -> String {
        let mut epoch = 0;
        self.wait_for(|answers| {
            let newest = newest(answers)?;
            if newest.address == *address {
                epoch = newest.epoch;
            }
            let has_moved = newest.address != *address && newest.epoch >= epoch;
            has_moved.then(|| format!("the sentinels have made {} the master", newest.address))
        })
        .await
    }

    async fn wait_for<T>(&self, mut check: impl FnMut(&Answers) -> Option<T>) -> T {
        let mut answers = self.answers.subscribe();
        loop {
            if let Some(result) = check(&answers.borrow_and_update()) {
                return result;
            }
            // This cannot fail while `self` holds a sender.
            let _ = answers.changed().await;
        }
    }
}

async fn poll(
    settings: Settings,
    sentinels: Sentinels,
    index: usize,
    answers: watch::Sender<Answers>,
) -> Infallible {
    let address = &sentinels.addresses[index];
    let record = |answer| answers.send_modify(|all| all[index] = Some(answer));
    let polling = async || -> LinkResult<Infallible> {
        let opening = Connection::open(&settings, address, &sentinels.login, 0);
        let mut connection = with_health_timeout(&settings, opening).await?;
        loop {
            let asking = ask(&mut connection, &sentinels.master_name);
            record(Ok(with_health_timeout(&settings, asking).await?));
            sleep(POLL_INTERVAL).await;
        }
    };
    loop {
        let Err(cause) = polling().await;
        record(Err(format!("sentinel {address}: {cause}")));
        sleep(POLL_INTERVAL).await;
    }
}

async fn ask(sentinel: &mut Connection, name: &str) -> RedisResult<Answer> {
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
    Ok(Answer {
        address: Address { host, port },
        epoch: from_redis_value_ref(epoch)?,
    })
}
