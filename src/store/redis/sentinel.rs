//! Where the sentinels say that the master is.
//!
//! A deposed master goes on taking writes for some seconds, and a replica that stayed with it would
//! let spent ids pass again. So each sentinel is asked whenever it announces an event, and the highest
//! epoch wins. The redis crate's client asks only when it connects, and compares no epochs.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::Duration;

use futures_util::StreamExt;
use redis::{ErrorKind, RedisResult, Value, from_redis_value_ref, pipe};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::connection::{Connection, LinkResult, subscribe_to_all, with_health_timeout};
use super::settings::{Address, Sentinels, Settings};

/// How often to ask a sentinel that fails, or allows no subscription.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// How often to ask a subscribed sentinel that announces nothing.
const QUIET_POLL_INTERVAL: Duration = Duration::from_secs(3600);

/// Where one sentinel says that the master is.
#[derive(Clone)]
struct Answer {
    address: Address,
    /// Rises with each failover, so the highest is the most recent.
    epoch: u64,
}

struct Answers {
    /// Each sentinel's last answer, once it has been asked.
    last: Vec<Option<LinkResult<Answer>>>,
    /// The answer with the highest epoch so far, even if its sentinel has since failed.
    newest: Option<Answer>,
}

impl Answers {
    fn record(&mut self, sentinel: usize, answer: LinkResult<Answer>) {
        self.last[sentinel] = Some(answer);
        let masters = self
            .newest
            .iter()
            .chain(self.last.iter().flatten().flatten());
        // Of equal epochs this takes the last, so a current answer wins over the remembered one.
        self.newest = masters.max_by_key(|master| master.epoch).cloned();
    }

    /// The master of the highest epoch, if a sentinel still names it. `None` until one does, or all have replied.
    fn master(&self) -> Option<LinkResult<Address>> {
        let checked = self.last.iter().map(|answer| match (answer.clone()?, &self.newest) {
            (Ok(named), Some(newest)) if named.address != newest.address => Some(Err(format!(
                "a sentinel names {} with epoch {}, but {} had epoch {}. If the sentinels were set up anew, restart this service",
                named.address, named.epoch, newest.address, newest.epoch
            ))),
            (answer, _) => Some(answer.map(|named| named.address)),
        });
        if let Some(address) = checked.clone().flatten().flatten().next() {
            return Some(Ok(address));
        }
        let failures: Option<Vec<_>> = checked.map(|answer| answer?.err()).collect();
        Some(Err(failures?.join("; ")))
    }
}

pub struct MasterWatch {
    answers: watch::Sender<Answers>,
    _followers: JoinSet<Infallible>,
}

impl MasterWatch {
    pub fn start(settings: &Settings, sentinels: &Sentinels) -> Self {
        let count = sentinels.addresses.len();
        let answers = watch::Sender::new(Answers {
            last: vec![None; count],
            newest: None,
        });
        let follow = |index| follow(settings.clone(), sentinels.clone(), index, answers.clone());
        Self {
            _followers: (0..count).map(follow).collect(),
            answers,
        }
    }

    pub async fn master(&self) -> LinkResult<Address> {
        self.wait_for(Answers::master).await
    }

    /// Returns when the sentinels name another master. If none of them answers, it keeps waiting.
    pub async fn moved_from(&self, address: &Address) -> String {
        self.wait_for(|answers| {
            let new = &answers.newest.as_ref()?.address;
            (new != address).then(|| format!("the sentinels have made {new} the master"))
        })
        .await
    }

    async fn wait_for<T>(&self, check: impl Fn(&Answers) -> Option<T>) -> T {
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

async fn follow(
    settings: Settings,
    sentinels: Sentinels,
    index: usize,
    answers: watch::Sender<Answers>,
) -> Infallible {
    let (address, login) = (&sentinels.addresses[index], &sentinels.login);
    let following = async || -> LinkResult<()> {
        let opening = Connection::open(&settings, address, login, 0);
        let mut connection = with_health_timeout(&settings, opening).await?;
        // Subscribed before the first question, so that no change falls between the two.
        let subscribing = subscribe_to_all(&settings, address, login);
        let mut events = with_health_timeout(&settings, subscribing).await?;
        loop {
            let asking = ask(&mut connection, &sentinels.master_name);
            let master = with_health_timeout(&settings, asking).await?;
            answers.send_modify(|all| all.record(index, Ok(master)));
            match &mut events {
                None => sleep(POLL_INTERVAL).await,
                Some(events) => {
                    if let Ok(None) = timeout(QUIET_POLL_INTERVAL, events.next()).await {
                        return Ok(());
                    }
                }
            }
        }
    };
    loop {
        if let Err(cause) = following().await {
            answers
                .send_modify(|all| all.record(index, Err(format!("sentinel {address}: {cause}"))));
        }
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
