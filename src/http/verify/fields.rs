//! The fields of a verify request, from its query and from a form, JSON or multipart body.

use std::convert::Infallible;
use std::fmt;

use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use serde::Deserializer;
use serde::de::{self, MapAccess, Visitor};
use serde_json::Value;
use subtle::ConstantTimeEq;
use url::form_urlencoded;
use utoipa::{IntoParams, ToSchema};

use crate::flow::{VerifyFailure, VerifyInput};
use crate::web::body::{self, BodyError};
use crate::web::json;

/// Other fields, `remoteip` among them, are ignored.
#[derive(Default, ToSchema, IntoParams)]
#[schema(as = VerifyRequest)]
#[into_params(parameter_in = Query)]
pub struct Fields {
    /// One of the site's secrets.
    secret: Option<String>,
    /// The verification id from the form.
    response: Option<String>,
    /// If given, it must be the secret's site.
    sitekey: Option<String>,
    /// If given, a pass with another `action` is spent and refused.
    expected_action: Option<String>,
    /// If given, a pass from a page with another hostname is spent and refused.
    expected_hostname: Option<String>,
    /// The address that a sign-up, contact or reset form is about. If its mailbox has passed too often
    /// or is blocked, the pass is spent and refused.
    email: Option<String>,
}

impl Fields {
    pub async fn read(request: Request) -> Result<Self, VerifyFailure> {
        let (head, body) = request.into_parts();
        let content_type = head
            .headers
            .get(CONTENT_TYPE)
            .map(|value| String::from_utf8_lossy(value.as_bytes()));
        let content_type = content_type.unwrap_or_default();
        let query = head.uri.query().unwrap_or_default();
        match body::read(body).await {
            Ok(bytes) => Self::parse(query, &content_type, &bytes).await,
            // Only a visitor makes a request this long, so the back end is not at fault.
            Err(BodyError::TooLarge(start)) if start.windows(8).any(|word| word == b"response") => {
                Err(VerifyFailure::InvalidResponse)
            }
            Err(_) => Err(VerifyFailure::BadRequest),
        }
    }

    pub async fn parse(
        query: &str,
        content_type: &str,
        body: &[u8],
    ) -> Result<Self, VerifyFailure> {
        let mut fields = Self::default();
        fields.add_form(query.as_bytes())?;
        let body = json::without_bom(body);
        if fields.secret.is_some() && fields.response.is_some() && is_empty_json(body) {
            return Ok(fields);
        }
        let media_type = content_type
            .split(';')
            .next()
            .unwrap_or_default()
            .trim()
            .to_ascii_lowercase();
        match (media_type.as_str(), body.trim_ascii()) {
            (_, []) => {}
            // A form never starts with a brace, and `curl -d` labels everything as a form.
            ("application/json", _) | ("" | "application/x-www-form-urlencoded", [b'{', ..]) => {
                fields.add_json(body)?
            }
            ("" | "application/x-www-form-urlencoded", _) => fields.add_form(body)?,
            ("multipart/form-data", _) => fields.add_multipart(content_type, body).await?,
            _ => return Err(VerifyFailure::BadRequest),
        }
        Ok(fields)
    }

    pub fn input(&self) -> VerifyInput<'_> {
        fn text(field: &Option<String>) -> &str {
            field.as_deref().unwrap_or_default().trim()
        }
        VerifyInput {
            secret: text(&self.secret),
            response: text(&self.response),
            sitekey: text(&self.sitekey),
            expected_action: text(&self.expected_action),
            expected_hostname: text(&self.expected_hostname),
            email: text(&self.email),
            idempotency_key: None,
        }
    }

    fn field(&mut self, name: &str) -> Option<&mut Option<String>> {
        match name {
            "secret" => Some(&mut self.secret),
            "response" => Some(&mut self.response),
            "sitekey" => Some(&mut self.sitekey),
            "expected_action" => Some(&mut self.expected_action),
            "expected_hostname" => Some(&mut self.expected_hostname),
            "email" => Some(&mut self.email),
            _ => None,
        }
    }

    /// A second, different value is refused: a visitor may have injected it through `response`.
    fn add(&mut self, name: &str, value: &str) -> Result<(), VerifyFailure> {
        let Some(field) = self.field(name) else {
            return Ok(());
        };
        // In constant time, since one value may be the secret and the other a visitor's guess.
        let first = field.get_or_insert_with(|| value.into());
        let is_same = first.trim().as_bytes().ct_eq(value.trim().as_bytes());
        bool::from(is_same)
            .then_some(())
            .ok_or(VerifyFailure::BadRequest)
    }

    fn add_form(&mut self, form: &[u8]) -> Result<(), VerifyFailure> {
        for raw in form.split(|&byte| byte == b'&') {
            for (name, value) in form_urlencoded::parse(raw) {
                // In a form that is not encoded, `email=ann+1&x@example.com` would count as `ann 1`, though
                // its mail goes to ann. The rest of such an address looks like an unknown field.
                if self.email.is_some() && raw.contains(&b'@') && self.field(&name).is_none() {
                    return Err(VerifyFailure::BadRequest);
                }
                self.add(&name, &value)?;
            }
        }
        Ok(())
    }

    fn add_json(&mut self, body: &[u8]) -> Result<(), VerifyFailure> {
        let mut json = serde_json::Deserializer::from_slice(body);
        json.deserialize_map(self)
            .and_then(|()| json.end())
            .map_err(|_| VerifyFailure::BadRequest)
    }

    async fn add_multipart(
        &mut self,
        content_type: &str,
        body: &[u8],
    ) -> Result<(), VerifyFailure> {
        let broken = |_| VerifyFailure::BadRequest;
        let boundary = multer::parse_boundary(content_type).map_err(broken)?;
        let mut parts = multer::Multipart::new(
            futures_util::stream::iter([Ok::<_, Infallible>(body.to_vec())]),
            boundary,
        );
        while let Some(part) = parts.next_field().await.map_err(broken)? {
            let name = part.name().unwrap_or_default().to_owned();
            self.add(
                &name,
                &String::from_utf8_lossy(&part.bytes().await.map_err(broken)?),
            )?;
        }
        Ok(())
    }
}

/// Some HTTP clients need a body for a POST, and are given one of these.
fn is_empty_json(body: &[u8]) -> bool {
    match serde_json::from_slice(body) {
        Ok(Value::Null) => true,
        Ok(Value::String(text)) => text.is_empty(),
        Ok(Value::Array(items)) => items.is_empty(),
        Ok(Value::Object(fields)) => fields.is_empty(),
        _ => false,
    }
}

impl<'de> Visitor<'de> for &mut Fields {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((name, value)) = map.next_entry::<String, Value>()? {
            let added = match value {
                Value::Null => Ok(()),
                Value::String(text) => self.add(&name, &text),
                // Other JSON values are read as text, and fail as a wrong secret or id.
                other => self.add(&name, &other.to_string()),
            };
            added.map_err(|_| de::Error::custom("a field with two values"))?;
        }
        Ok(())
    }
}
