//! `GET /console/api/summary`

use std::cmp::Reverse;

use axum::extract::{RawQuery, State};
use axum::{Extension, Json};
use serde::Serialize;
use serde_json::{Value, json};

use super::api::{Result, Shared, parameter, site_key, unavailable};
use super::blockers::Blockers;
use super::caller::Caller;
use super::gate;
use crate::clock::{Millis, SECOND, rfc3339};
use crate::console::history::{Counts, Emails, Figures, Row, Scope, Summary, Window};
use crate::console::{mailbox_id, reasons};
use crate::policy::PassMethod;
use crate::policy::address::Target;
use crate::site_id::SiteId;
use crate::web::ApiError;

const MAX_ROWS: usize = 20;
const METHODS: [PassMethod; 4] = [
    PassMethod::Puzzle,
    PassMethod::Silent,
    PassMethod::Remembered,
    PassMethod::Work,
];

pub(super) async fn summary(
    State(console): Shared,
    Extension(caller): Extension<Caller>,
    RawQuery(query): RawQuery,
) -> Result<Json<Value>> {
    let (config, history, query) = (
        console.config_with_providers().await,
        &console.history,
        query.as_deref(),
    );
    let site = caller.find_site(&config, parameter(query, "site").as_deref())?;
    let window = parameter(query, "window").map_or(Ok(Window::Hour), |name| {
        serde_json::from_value(name.into())
            .map_err(|_| ApiError::bad_request("window must be 1h, 24h or 7d"))
    })?;
    let scope = site.map(|site| site.id).into();
    history.catch_up().await;
    let counted = if caller.is_operator() {
        Scope::All
    } else {
        scope
    };
    let since = history.head(counted).await.map_err(unavailable)?.since;
    let Summary { now, tally, chart } =
        history.summary(scope, window).await.map_err(unavailable)?;
    let undecided = history.undecided(scope, config.challenge_ttl.as_millis() as Millis);
    let undecided = undecided.await.map_err(unavailable)?;

    let (figures, locations, geoip) = (&tally.figures, &tally.locations, &config.rules.geoip);
    // Rules that cannot be read have a check of their own.
    let console_rules = console.rules.list().await.unwrap_or_default();
    let blockers = Blockers::new(&config, &caller, &console_rules);
    let site = site.map(|site| site.id);
    let seconds = |percent| {
        let time = figures.solve_times.percentile(percent);
        time.map(|time| time as f64 / SECOND as f64)
    };
    let method = |method| {
        let counts = figures.methods.get(&method).copied().unwrap_or_default();
        with_counts(json!({ "route": method }), counts)
    };
    let period =
        |&(time, counts): &(Millis, Counts)| with_counts(json!({ "time": rfc3339(time) }), counts);
    let reply = json!({
        "window": window,
        "from": chart.first().map(|&(time, _)| rfc3339(time)),
        "now": rfc3339(now),
        "since": rfc3339(since.0.unwrap_or(now)),
        "step_seconds": window.step() / SECOND,
        "gave_up": figures.total.unfinished(),
        "undecided": undecided.min(figures.total.unfinished()),
        "first_try": { "answered": figures.first_tries, "right": figures.first_tries_right },
        "solve_seconds": { "count": figures.solve_times.count(), "median": seconds(50), "p90": seconds(90) },
        "chart": Vec::from_iter(chart.iter().map(period)),
        "routes": METHODS.map(method),
        "actions": rows("action", actions(figures), String::clone),
        "sites": rows("site", figures.sites.rows(), |&site| site_key(&config, site)),
        "refusals": refusals(figures),
        "rules": rules(figures, |name| caller.sees_rule(&config, name)),
        "networks": networks(&blockers, site, locations.networks.rows(), |network| Target::Range(network.range())),
        "asns": geoip.has_asn().then(|| networks(&blockers, site, locations.asns.rows(), Target::Asn)),
        "countries": geoip.has_country().then(|| networks(&blockers, site, locations.countries.rows(), Target::Country)),
        "gate": gate::describe(&figures.gate),
        "mailboxes": mailboxes(&tally.emails),
        "domains": domains(&tally.emails),
    });
    Ok(Json(with_counts(reply, figures.total)))
}

fn with_counts(fields: Value, counts: Counts) -> Value {
    #[derive(Serialize)]
    struct Both {
        #[serde(flatten)]
        fields: Value,
        #[serde(flatten)]
        counts: Counts,
    }
    json!(Both { fields, counts })
}

fn rows<K, T: Serialize>(field: &str, rows: Vec<Row<K>>, name: impl Fn(&K) -> T) -> Vec<Value> {
    let row = |row: &Row<K>| {
        with_counts(
            json!({ field: name(row.key), "exact": row.is_exact }),
            row.counts,
        )
    };
    rows.iter().take(MAX_ROWS).map(row).collect()
}

/// Anybody can ask for challenges under made-up actions, so those that led to passes come first.
fn actions(figures: &Figures) -> Vec<Row<'_, String>> {
    let mut rows = figures.actions.rows();
    rows.sort_by_key(|row| (row.counts.passed == 0, Reverse(row.counts.started)));
    rows
}

/// A verify comes from a back end, and so counts for no network.
fn networks<K: Copy>(
    blockers: &Blockers,
    site: Option<SiteId>,
    rows: Vec<Row<K>>,
    target: impl Fn(K) -> Target,
) -> Vec<Value> {
    let row = |row: &Row<K>| {
        let target = target(*row.key);
        json!({
            "network": target.to_string(),
            "provider": blockers.provider(target),
            "blocked_by": blockers.of(target, site, None),
            "challenges": row.counts.challenges,
            "passed": row.counts.passed,
            "refused": row.counts.refused,
            "limited": row.counts.limited,
            "offered": row.counts.offered,
            "paid": row.counts.paid,
            "no_pass": row.counts.no_pass,
            "exact": row.is_exact,
        })
    };
    rows.iter().take(MAX_ROWS).map(row).collect()
}

/// A mailbox that came once tells the operator nothing.
fn mailboxes(emails: &Emails) -> Vec<Value> {
    let mut rows = emails.mailboxes.rows();
    rows.retain(|row| row.counts.weight() > 1);
    email_rows(
        rows,
        |mailbox| json!({ "mailbox": mailbox_id::of(mailbox), "domain": mailbox.domain }),
    )
}

fn domains(emails: &Emails) -> Vec<Value> {
    email_rows(emails.domains.rows(), |domain| json!({ "domain": domain }))
}

fn email_rows<K>(mut rows: Vec<Row<K>>, names: impl Fn(&K) -> Value) -> Vec<Value> {
    rows.sort_by_key(|row| Reverse(row.counts.weight()));
    let describe = |row: &Row<K>| {
        let mut fields = names(row.key);
        fields["verified"] = row.counts.verified.into();
        fields["refused"] = row.counts.refused.into();
        fields["exact"] = row.is_exact.into();
        fields
    };
    rows.iter().take(MAX_ROWS).map(describe).collect()
}

fn refusals(figures: &Figures) -> Vec<Value> {
    let rows = most_first(&figures.refusals).map(|((step, reason), count)| {
        let meaning = reasons::meaning(step, reason);
        json!({ "step": step, "reason": reason, "meaning": meaning, "count": count })
    });
    rows.collect()
}

fn rules(figures: &Figures, is_shown: impl Fn(&str) -> bool) -> Vec<Value> {
    let rows = most_first(&figures.rules).filter(|((rule, _), _)| is_shown(rule));
    rows.map(|((rule, then), count)| json!({ "rule": rule, "then": then, "count": count }))
        .collect()
}

fn most_first<'a, K: 'a>(
    counts: impl IntoIterator<Item = (&'a K, &'a u64)>,
) -> impl Iterator<Item = (&'a K, &'a u64)> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.into_iter()
}
