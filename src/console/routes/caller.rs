//! Whose token a request has, and which sites they may name.

use axum::http::StatusCode;

use crate::config::Config;
use crate::console::changes::Author;
use crate::policy::site::{Site, TokenRecord};
use crate::site_id::SiteId;
use crate::web::ApiError;

#[derive(Clone)]
pub enum Caller {
    /// Has the console's own token.
    Operator,
    Site(TokenRecord),
}

impl Caller {
    pub fn is_operator(&self) -> bool {
        matches!(self, Self::Operator)
    }

    /// The key of the one site that the caller is confined to.
    pub fn own_key(&self) -> Option<&str> {
        match self {
            Self::Operator => None,
            Self::Site(token) => Some(&token.site),
        }
    }

    /// `None` stands for what belongs to no site, or to all.
    pub fn sees(&self, site: Option<SiteId>) -> bool {
        self.own_key()
            .is_none_or(|key| site == Some(SiteId::of(key)))
    }

    /// The rules that all sites share are part of the service's set-up.
    pub fn sees_rule(&self, config: &Config, name: &str) -> bool {
        self.is_operator() || config.rules.shared.iter().all(|rule| rule.name != name)
    }

    /// No key means all sites, or for a site's token its own.
    pub fn find_site<'a>(
        &self,
        config: &'a Config,
        key: Option<&str>,
    ) -> Result<Option<&'a Site>, ApiError> {
        let key = key.map(str::trim).filter(|key| !key.is_empty());
        if key.zip(self.own_key()).is_some_and(|(key, own)| key != own) {
            return Err(forbidden());
        }
        let unknown = || {
            ApiError::new(
                StatusCode::BAD_REQUEST,
                "unknown-sitekey",
                "no site has this key",
            )
        };
        let site = key
            .or(self.own_key())
            .map(|key| config.sites.by_label(key).ok_or_else(unknown));
        site.transpose()
    }

    pub fn author(&self) -> Author {
        let (name, token_id) = match self {
            Self::Operator => ("console_token".into(), None),
            Self::Site(token) => (token.name.clone(), Some(token.id.clone())),
        };
        Author { name, token_id }
    }
}

/// The same whether or not the thing asked for exists.
pub fn forbidden() -> ApiError {
    let message = "this token sees and changes one site, and nothing else";
    ApiError::new(StatusCode::FORBIDDEN, "forbidden", message)
}
