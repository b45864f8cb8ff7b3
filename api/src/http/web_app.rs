//! Serves the web app. It routes in the browser, so every address that names no file gets its one page.

use std::collections::HashMap;
use std::path::Path;

use actix_web::http::Method;
use actix_web::http::header::{self, AcceptEncoding, Encoding, Header};
use actix_web::web::{Bytes, Data};
use actix_web::{HttpRequest, HttpResponse};
use anyhow::{Context, ensure};
use walkdir::WalkDir;

/// Styles may be inline because the component and diagram libraries position things that way. Scripts may not.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data: blob:; font-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";
const PAGE: &str = "/index.html";
/// The names of the files in here change with their content.
const HASHED: &str = "/assets/";

/// Files by their address. One that compresses well has a twin that ends in `.gz`.
pub(crate) struct WebApp(HashMap<String, Bytes>);

impl WebApp {
    /// The app in this folder, or else the one that is built in.
    pub(crate) fn load(folder: Option<&Path>) -> anyhow::Result<Self> {
        let Some(folder) = folder else {
            let files = stepwell_admin_ui::files().into_iter();
            return Ok(Self(files.map(|(path, content)| (address(path), Bytes::from_static(content))).collect()));
        };
        let mut files = HashMap::new();
        for entry in WalkDir::new(folder) {
            let entry = entry.context("cannot read the web app")?;
            if entry.file_type().is_file() {
                files.insert(address(entry.path().strip_prefix(folder)?), std::fs::read(entry.path())?.into());
            }
        }
        ensure!(files.contains_key(PAGE), "`{}` is no built web app: it has no index.html", folder.display());
        Ok(Self(files))
    }
}

fn address(path: &Path) -> String {
    path.iter().flat_map(|part| ["/".into(), part.to_string_lossy()]).collect()
}

pub(super) async fn serve(request: HttpRequest, app: Data<WebApp>) -> HttpResponse {
    let is_hashed = request.path().starts_with(HASHED);
    let path = if is_hashed || app.0.contains_key(request.path()) { request.path() } else { PAGE };
    let Some(plain) = app.0.get(path).filter(|_| matches!(*request.method(), Method::GET | Method::HEAD)) else {
        return HttpResponse::NotFound().finish();
    };
    let media_type = mime_guess::from_path(path).first_or_octet_stream();
    let charset = if media_type.type_() == "text" { "; charset=utf-8" } else { "" };
    let mut response = HttpResponse::Ok();
    response
        .content_type(format!("{media_type}{charset}"))
        .insert_header((header::CACHE_CONTROL, if is_hashed { "max-age=31536000, immutable" } else { "no-cache" }))
        .insert_header((header::VARY, "Accept-Encoding"))
        .insert_header((header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY))
        .insert_header((header::REFERRER_POLICY, "no-referrer"))
        .insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"));
    match app.0.get(&format!("{path}.gz")).filter(|_| takes_gzip(&request)) {
        Some(compressed) => response.insert_header((header::CONTENT_ENCODING, "gzip")).body(compressed.clone()),
        None => response.body(plain.clone()),
    }
}

fn takes_gzip(request: &HttpRequest) -> bool {
    let offered = [Encoding::gzip(), Encoding::identity()];
    AcceptEncoding::parse(request).is_ok_and(|accepted| accepted.negotiate(offered.iter()) == Some(Encoding::gzip()))
}
