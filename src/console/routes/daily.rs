//! `GET /console/api/daily` and `daily.csv`

use axum::extract::{RawQuery, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde_json::{Value, json};

use super::api::{Console, Result, Shared, parameter, site_key, unavailable};
use super::caller::Caller;
use crate::clock::{Millis, rfc3339};
use crate::config::Config;
use crate::console::history::{Counts, Day};

const COLUMNS: &str =
    "date,counted,started,challenges,passed,verified,refused,admitted,no_pass,exact";

pub(super) async fn daily(
    State(console): Shared,
    Extension(caller): Extension<Caller>,
    RawQuery(query): RawQuery,
) -> Result<Json<Value>> {
    let days = read(&console, &caller, query.as_deref()).await?;
    let days = days.iter().map(|(start, day)| {
        let mut fields = json!(day.total);
        fields["date"] = date(*start).into();
        fields
    });
    Ok(Json(json!({ "days": Vec::from_iter(days) })))
}

pub(super) async fn download(
    State(console): Shared,
    Extension(caller): Extension<Caller>,
    RawQuery(query): RawQuery,
) -> Result<impl IntoResponse> {
    let days = read(&console, &caller, query.as_deref()).await?;
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (
            CONTENT_DISPOSITION,
            "attachment; filename=\"daily-figures.csv\"",
        ),
    ];
    let table = to_csv(&console.config.get(), &days);
    Ok((headers, table.expect("a vector takes any write")))
}

async fn read(
    console: &Console,
    caller: &Caller,
    query: Option<&str>,
) -> Result<Vec<(Millis, Day)>> {
    let config = console.config.get();
    let site = caller.find_site(&config, parameter(query, "site").as_deref())?;
    console.history.catch_up().await;
    let days = console.history.days(site.map(|site| site.id).into()).await;
    days.map_err(unavailable)
}

fn date(time: Millis) -> String {
    rfc3339(time)[.."2000-01-01".len()].into()
}

/// Each name has a prefix, or a spreadsheet would take the action `-A1` for a formula and `007` for a number.
fn to_csv(config: &Config, days: &[(Millis, Day)]) -> csv::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(COLUMNS.split(','))?;
    for (start, day) in days.iter().filter(|(_, day)| day.total.weight() > 0) {
        let mut write = |counted: String, counts: Counts, is_exact: bool| {
            let funnel = [
                counts.started,
                counts.challenges,
                counts.passed,
                counts.verified,
            ];
            let others = [counts.refused, counts.admitted, counts.no_pass];
            table.serialize((date(*start), counted, funnel, others, is_exact))
        };
        write("total".into(), day.total, true)?;
        for row in day.sites.rows() {
            write(
                format!("site:{}", site_key(config, *row.key)),
                row.counts,
                row.is_exact,
            )?;
        }
        for row in day.actions.rows() {
            write(format!("action:{}", row.key), row.counts, row.is_exact)?;
        }
    }
    Ok(table.into_inner().map_err(|error| error.into_error())?)
}
