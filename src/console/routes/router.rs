//! Which handler serves which path, and who may call it.

use std::mem;
use std::sync::Arc;

use axum::handler::Handler;
use axum::http::Method;
use axum::middleware::from_fn_with_state;
use axum::routing::{MethodFilter, on};
use axum::{Extension, Router};

use super::access::Access::{self, Operator, SiteChanges, SiteReads};
use super::access::{self, Routes};
use super::rules::List;
use super::{
    Console, changes, daily, events, explain, page, preview, rules, session, setup, site_edits,
    sites, summary, tokens,
};

/// The handler of a route that is open to sites must find its site with `Caller::find_site`, unless
/// the path has a `{key}`, which `access` checks.
pub fn routes(console: Arc<Console>) -> Router {
    let mut table = Table::new(Arc::clone(&console));
    table.add("GET session", SiteReads, session::session);
    table.add("GET sites", SiteReads, sites::list);
    table.add("POST sites", Operator, site_edits::create);
    table.add("GET sites/{key}", SiteReads, sites::show);
    table.add("PATCH sites/{key}", SiteChanges, site_edits::edit);
    table.add("DELETE sites/{key}", Operator, site_edits::delete);
    table.add("POST sites/{key}/secrets", SiteChanges, site_edits::rotate);
    table.add("POST sites/{key}/tokens", Operator, tokens::create);
    table.add("DELETE sites/{key}/tokens/{id}", Operator, tokens::delete);
    table.add("POST preview", SiteReads, preview::preview);
    table.add("GET changes", SiteReads, changes::list);
    table.add("GET setup", SiteReads, setup::setup);
    table.add("GET summary", SiteReads, summary::summary);
    table.add("GET daily", SiteReads, daily::daily);
    table.add("GET daily.csv", SiteReads, daily::download);
    table.add("GET events", SiteReads, events::events);
    table.add("POST explain", SiteReads, explain::explain);
    for list in [List::Blocks, List::Allowances, List::Attacks] {
        let (name, list) = (list.name(), Extension(list));
        table.add(&format!("GET {name}"), SiteReads, rules::list.layer(list));
        table.add(
            &format!("POST {name}"),
            SiteChanges,
            rules::start.layer(list),
        );
        table.add(
            &format!("DELETE {name}/{{id}}"),
            SiteChanges,
            rules::end.layer(list),
        );
    }
    let api = table.router.layer(Extension(Routes::from(table.routes)));
    api.with_state(console).merge(page::routes())
}

/// Puts every route behind [`access::admit`].
struct Table {
    console: Arc<Console>,
    router: Router<Arc<Console>>,
    routes: Vec<(String, Access)>,
}

impl Table {
    fn new(console: Arc<Console>) -> Self {
        Self {
            console,
            router: Router::new(),
            routes: Vec::new(),
        }
    }

    fn add<T: 'static>(
        &mut self,
        line: &str,
        access: Access,
        handler: impl Handler<T, Arc<Console>>,
    ) {
        let (method, path) = line.split_once(' ').expect("a method and a path");
        let method: Method = method.parse().expect("a method");
        let filter = MethodFilter::try_from(method).expect("a standard method");
        let admit = from_fn_with_state((Arc::clone(&self.console), access), access::admit);
        let (path, route) = (
            format!("/console/api/{path}"),
            on(filter, handler).route_layer(admit),
        );
        self.router = mem::take(&mut self.router).route(&path, route);
        self.routes.push((line.into(), access));
    }
}
