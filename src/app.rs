//! Puts the parts together. This is the only file that knows them all.

use std::io;
use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::Router;

use crate::clock::Clock;
use crate::config::{Config, CurrentConfig, Problems};
use crate::console::{self, Console, ConsoleObserver, History};
use crate::flow::{self, Drawing, Flow};
use crate::policy::ConsoleRules;
use crate::store::{self, Archive, LocalDocuments, Store};
use crate::telemetry::{Observer, Telemetry};
use crate::{http, web};

const SWEEP_INTERVAL: Duration = Duration::from_secs(2);

pub struct App {
    pub config: CurrentConfig,
    pub flow: Arc<Flow>,
    pub store: Arc<dyn Store>,
    pub telemetry: Arc<Telemetry>,
    /// `None` if the console is off.
    console: Option<Arc<Console>>,
}

impl App {
    /// Opens the stores, and tends them for as long as any router or part lives. `max_connections` is
    /// what the server really has room for.
    pub fn start(config: Config, max_connections: usize) -> io::Result<Self> {
        let (startup, clock) = (config.startup.clone(), Clock::system());
        let config = CurrentConfig::new(config);
        let store = store::open(&startup.store, flow::record::VERSION);
        let documents = Arc::clone(&store).shared_documents().unwrap_or_else(|| {
            Arc::new(LocalDocuments::open(
                startup.data_dir.as_deref(),
                clock.now(),
            ))
        });
        let archive = Arc::new(Archive::new(documents, clock.clone()));
        let rules = Arc::new(ConsoleRules::new(Arc::clone(&archive)));

        let history = startup
            .console
            .is_some()
            .then(|| Arc::new(History::new(archive)));
        let observer = history.clone().map(|history| -> Arc<dyn Observer> {
            let config = config.clone();
            Arc::new(ConsoleObserver { history, config })
        });
        let telemetry = Arc::new(Telemetry::new(clock.clone(), observer));
        let drawing = Drawing::new(&startup, max_connections, flow::paint)?;
        let flow = Flow::new(&store, &rules, &telemetry, &clock, drawing, startup.workers)?;

        tokio::spawn(sweep(Arc::downgrade(&store), clock));
        let console = history.map(|history| {
            tokio::spawn(flush(Arc::downgrade(&history)));
            Arc::new(Console {
                config: config.clone(),
                history,
                rules,
                explainer: flow.explainer.clone(),
                store: Arc::clone(&store),
            })
        });
        Ok(Self {
            config,
            flow: Arc::new(flow),
            store,
            telemetry,
            console,
        })
    }

    /// All that `listen` serves, which includes the console unless it has an address of its own.
    pub fn router(&self) -> Router {
        let routes = http::routes(http::Api {
            config: self.config.clone(),
            flow: Arc::clone(&self.flow),
            store: Arc::clone(&self.store),
            telemetry: Arc::clone(&self.telemetry),
        });
        let is_apart = self
            .config
            .get()
            .startup
            .console
            .is_some_and(|console| console.listen.is_some());
        web::finish(match self.console.clone().filter(|_| !is_apart) {
            Some(console) => routes.merge(console::routes(console)),
            None => routes,
        })
    }

    /// For `console_listen`.
    pub fn console_router(&self) -> Router {
        let to_console = axum::routing::get(async || web::pages::redirect("console", None));
        let routes = self
            .console
            .clone()
            .map(console::routes)
            .unwrap_or_default();
        web::finish(
            routes
                .route("/", to_console)
                .fallback(web::ApiError::not_found),
        )
    }

    /// The config was read, at start or for a reload. `problems` are why a reload failed.
    pub async fn report_load(&self, problems: Option<&Problems>) {
        self.telemetry.metrics.count_reload(problems.is_none());
        if let Some(console) = &self.console {
            // This read sets the shared clock, by which replicas' loads are put in order.
            let _ = console.rules.in_force().await;
            console.history.note_load(problems.map(Problems::places));
        }
    }

    /// Call this once no request is left.
    pub async fn stop(&self) {
        if let Some(console) = &self.console {
            console.history.flush_briefly().await;
        }
    }
}

async fn sweep(store: Weak<dyn Store>, clock: Clock) {
    loop {
        tokio::time::sleep(SWEEP_INTERVAL).await;
        let Some(store) = store.upgrade() else { return };
        let now = clock.now();
        // This fails only when the runtime is shutting down.
        let _ = tokio::task::spawn_blocking(move || store.sweep(now)).await;
    }
}

async fn flush(history: Weak<History>) {
    loop {
        tokio::time::sleep(console::FLUSH_INTERVAL).await;
        let Some(history) = history.upgrade() else {
            return;
        };
        history.flush().await;
    }
}
