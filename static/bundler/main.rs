//! Bundles, minifies and compresses the browser's files, so that building needs no Node.
//!
//! | source                    | route                                    |
//! |---------------------------|------------------------------------------|
//! | `static/widget/index.js`  | `/widget.js`                             |
//! | `static/widget/lazy/X.js` | `/widget/X.js`, a module                 |
//! | `static/lang/X.json`      | `/widget/X.json`; English is built in    |
//! | `static/compat/X/api.js`  | `/X/api.js`, with the widget ahead of it |

mod bundle;
mod css;
#[cfg(feature = "minify")]
mod minify;
mod pack;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use pack::Asset;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Strings = BTreeMap<String, String>;

/// A placeholder for the relative path from a script's route to the service's root.
const ROOT_PLACEHOLDER: &str = "%ROOT%";

/// English strings that can show only once a lazy file has loaded. That file exports them as `strings`.
const LAZY_STRINGS: [(&str, &[&str]); 3] = [
    ("match", &["match", "pickOne"]),
    ("pace", &["tooSlow", "noPuzzleSlow"]),
    (
        "refusals",
        &["badKey", "badOrigin", "blocked", "noPuzzleLimited"],
    ),
];

fn main() {
    for folder in ["compat", "lang", "widget"] {
        println!("cargo::rerun-if-changed=static/{folder}");
    }
    if let Err(error) = build() {
        println!("cargo::error={}", error.to_string().replace('\n', " "));
    }
}

fn build() -> Result<()> {
    let mut assets = Vec::new();
    let mut languages = Vec::new();
    for path in files("static/lang", "json")? {
        let tag = stem(&path);
        if tag != "en" {
            let json = serde_json::to_string(&strings(&path)?)?;
            assets.push(Asset::new(format!("/widget/{tag}.json"), json));
        }
        languages.push(tag);
    }
    let mut english = strings(Path::new("static/lang/en.json"))?;
    for path in files("static/widget/lazy", "js")? {
        let mut constants = String::new();
        if let Some((_, keys)) = LAZY_STRINGS.iter().find(|(name, _)| *name == stem(&path)) {
            let own: Strings = keys
                .iter()
                .filter_map(|key| english.remove_entry(*key))
                .collect();
            constants = format!("export const strings = {};", serde_json::to_string(&own)?);
        }
        let code = script(&path, &constants)?;
        assets.push(Asset::new(format!("/widget/{}.js", stem(&path)), code));
    }

    let version = pack::fingerprint(&assets);
    let constants = format!(
        "const ENGLISH = {}, LANGUAGES = {}.split(' '), STYLE = {}, VERSION = '{version}', ROOT = '{ROOT_PLACEHOLDER}';",
        serde_json::to_string(&english)?,
        serde_json::to_string(&languages.join(" "))?,
        serde_json::to_string(&css::minify(&read(Path::new("static/widget/style.css"))?))?,
    );
    let widget = classic_script(Path::new("static/widget/index.js"), &constants)?;
    assets.push(Asset::new(
        "/widget.js".into(),
        widget.replace(ROOT_PLACEHOLDER, "./"),
    ));

    for path in files("static/compat", "js")? {
        if path.ends_with("api.js") {
            let parts: Vec<_> = path
                .iter()
                .skip(2)
                .map(|part| part.to_string_lossy())
                .collect();
            let root = format!("./{}", "../".repeat(parts.len() - 1));
            let code = widget.replace(ROOT_PLACEHOLDER, &root) + &classic_script(&path, "")?;
            assets.push(Asset::new(format!("/{}", parts.join("/")), code));
        }
    }

    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    pack::write(&out, &assets, &version, &languages)
}

fn script(entry: &Path, constants: &str) -> Result<String> {
    let modules = bundle::modules(entry)?;
    let mut code = constants.to_owned();
    code.extend(modules.iter().map(|module| module.code.as_str()));
    #[cfg(feature = "minify")]
    {
        minify::check(modules.iter().map(|module| module.path.as_path()))?;
        code = minify::script(&code)?;
    }
    Ok(code)
}

/// A script that leaks no names and runs the same from a `<script>` tag as from an `import`.
/// It does nothing where there is no page, as when a framework renders on the server.
fn classic_script(entry: &Path, constants: &str) -> Result<String> {
    let code = script(entry, constants)?;
    Ok(format!(
        "globalThis.document&&(()=>{{\"use strict\";{code}}})();"
    ))
}

fn strings(path: &Path) -> Result<Strings> {
    Ok(serde_json::from_str(&read(path)?)
        .map_err(|error| format!("{}: {error}", path.display()))?)
}

fn read(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?)
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// Every file of a type below a folder, sorted so that builds repeat byte for byte.
fn files(folder: impl AsRef<Path>, extension: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    if folder.as_ref().is_dir() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() {
                found.extend(files(path, extension)?);
            } else if path.extension().is_some_and(|actual| actual == extension) {
                found.push(path);
            }
        }
    }
    found.sort();
    Ok(found)
}
