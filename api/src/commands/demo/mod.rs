//! `stepwell demo`: a throw-away server with a made-up office on it, and requests to try.

mod office;
mod past;

use std::net::Ipv4Addr;

use anyhow::Context;
use office::{SignIns, TENANT};
use stepwell_engine::clock::Clock;
use stepwell_engine::service::tenants::generate_password;
use stepwell_engine::{Engine, Settings};
use tracing::level_filters::LevelFilter;

use super::Format;
use super::serve::{Outbound, WebAppChoice};
use crate::{http, logging};

const USUAL_PORT: u16 = 8080;

#[derive(clap::Args)]
pub struct Demo {
    /// The port on 127.0.0.1; 0 takes a free one [default: 8080, or a free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
    #[command(flatten)]
    outbound: Outbound,
    #[command(flatten)]
    web_app: WebAppChoice,
}

impl Demo {
    pub fn run(self) -> anyhow::Result<()> {
        logging::start(LevelFilter::WARN, Format::Text);
        let bind = |port| std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = self.port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind);
        let listener = listener.context("cannot listen on that port; choose another, or --port 0")?;
        let folder = tempfile::Builder::new().prefix("stepwell-demo-").tempdir().context("cannot make a folder")?;
        actix_web::rt::System::new().block_on(async {
            let password = generate_password()?;
            let operator_password = Some(password.clone());
            let public_url = listener.local_addr()?.into();
            let allow_outbound = self.outbound.allow_outbound;
            let clock = Clock::default();
            clock.advance(-past::LENGTH);
            let settings = Settings {
                clock: clock.clone(),
                data: folder.path().into(),
                public_url,
                operator_password,
                allow_outbound,
                ..Settings::default()
            };
            let engine = Engine::open(settings).await?.engine;
            let office = office::furnish(&engine, password).await?;
            past::live_through(&office, &clock).await?;
            let welcome = welcome(&format!("http://{}", listener.local_addr()?), &office.sign_ins);
            let serving =
                http::serve(engine, listener, Default::default(), self.web_app.load()?, || print!("{welcome}"));
            serving.await.context("the server failed")
        })
    }
}

fn welcome(url: &str, sign_ins: &SignIns) -> String {
    let table: String = sign_ins.iter().map(|(username, password)| format!("  {username:<12}{password}\n")).collect();
    let signing_in = |wanted: &str| -> String {
        let requests = sign_ins.iter().filter(|(username, _)| *username == wanted).map(|(username, password)| {
            let input = format!(r#"{{tenant: "{TENANT}", username: "{username}", password: "{password}"}}"#);
            format!("$(ask '' 'mutation {{ signIn(input: {input}) {{ accessToken }} }}' | pick accessToken)")
        });
        requests.collect()
    };
    let (employee, manager) = (signing_in("employee"), signing_in("manager"));
    format!(
        include_str!("welcome.txt"),
        url = url,
        tenant = TENANT,
        table = table,
        employee = employee,
        manager = manager
    )
}
