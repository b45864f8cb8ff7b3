//! `GET /tables/KEY/rows.csv` and `rows.xlsx`.

use actix_web::web::{Data, Path};
use actix_web::{HttpRequest, HttpResponse};
use stepwell_engine::service::tables;
use stepwell_engine::sheets::Format;

use super::{State, sheets};

pub(super) async fn export(request: HttpRequest, path: Path<(String, String)>, state: Data<State>) -> HttpResponse {
    let (key, extension) = path.into_inner();
    let Some(format) = Format::named(&extension) else {
        return HttpResponse::NotFound().content_type("text/plain").body("Ask for rows.csv or rows.xlsx.\n");
    };
    let download = async { tables::export(&state.caller(&request).await?, &key, format).await };
    sheets::respond(&key, format, download.await)
}
