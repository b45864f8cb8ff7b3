//! Downloads of CSV and XLSX, which are never held whole.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use actix_web::http::header::{self, Charset, ContentDisposition, DispositionParam, DispositionType, ExtendedValue};
use actix_web::web::Bytes;
use futures_util::TryStreamExt;
use stepwell_engine::sheets::{Download, Format};
use stepwell_engine::{Error, Result};

/// A failure after the first byte breaks the connection off, so that a part cannot pass for the whole.
pub(super) fn respond(name: &str, format: Format, download: Result<Download>) -> HttpResponse {
    let download = match download {
        Ok(download) => download,
        Err(error) => return refusal(&error),
    };
    let name = format!("{name}.{}", format.extension());
    let name = if name.is_ascii() {
        DispositionParam::Filename(name)
    } else {
        let charset = Charset::Ext("UTF-8".into());
        DispositionParam::FilenameExt(ExtendedValue { charset, language_tag: None, value: name.into_bytes() })
    };
    HttpResponse::Ok()
        .content_type(match format {
            Format::Csv => "text/csv; charset=utf-8",
            Format::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        })
        .insert_header(ContentDisposition { disposition: DispositionType::Attachment, parameters: vec![name] })
        .insert_header((header::CACHE_CONTROL, "no-store"))
        .streaming(download.map_ok(Bytes::from))
}

fn refusal(error: &Error) -> HttpResponse {
    let status = match error {
        Error::Unauthenticated(_) => StatusCode::UNAUTHORIZED,
        Error::Forbidden(_) => StatusCode::FORBIDDEN,
        Error::NotFound(_) => StatusCode::NOT_FOUND,
        Error::ShareUsedUp(_) => StatusCode::TOO_MANY_REQUESTS,
        Error::Unavailable(_) | Error::Internal(_) => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::BAD_REQUEST,
    };
    HttpResponse::build(status)
        .content_type("text/plain; charset=utf-8")
        .insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .body(format!("{error}\n"))
}
