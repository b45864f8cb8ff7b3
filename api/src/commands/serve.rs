//! `stepwell serve`.

use std::env::VarError;
use std::net::TcpListener;
use std::path::PathBuf;

use anyhow::{Context, bail};
use stepwell_engine::mail::PlatformMail;
use stepwell_engine::outbound::AllowedRange;
use stepwell_engine::service::tenants::OPERATOR;
use stepwell_engine::{Engine, Opened, PublicUrl, Settings};
use tracing::level_filters::LevelFilter;

use crate::http;

/// These two have no flags, because other users of a machine can read a command line.
const SECRETS_HELP: &str = "Environment only:
  STEPWELL_OPERATOR_PASSWORD  The operator's password, at the first start [default: generated and printed once]
  STEPWELL_SECRET_KEY         Encrypts stored secrets: 64 hex digits, the same on every node [default: generated under DIR]";

#[derive(clap::Args)]
#[command(after_help = SECRETS_HELP)]
pub(super) struct Serve {
    #[command(flatten)]
    storage: Storage,
    /// Where to listen for HTTP; port 0 takes a free one
    #[arg(long, env = "STEPWELL_LISTEN", value_name = "HOST:PORT", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Where people reach the server, such as https://flows.example.com; links begin with it [default: the listening address]
    #[arg(long, env = "STEPWELL_PUBLIC_URL", value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// Takes the mail of tenants that have no server: smtp://USER:PASSWORD@HOST:PORT (STARTTLS), or smtps://… (TLS)
    #[arg(long, env = "STEPWELL_SMTP_URL", value_name = "URL", hide_env_values = true, requires = "mail_from")]
    smtp_url: Option<String>,
    /// The sender of that mail, such as "Stepwell <flows@example.com>"
    #[arg(long, env = "STEPWELL_MAIL_FROM", value_name = "ADDRESS", requires = "smtp_url")]
    mail_from: Option<String>,
    /// How many proxies stand before the server, each adding its caller's address to X-Forwarded-For
    #[arg(long, env = "STEPWELL_PROXIES", value_name = "COUNT", default_value_t = 0)]
    proxies: usize,
    #[command(flatten)]
    outbound: Outbound,
    /// The least level to log: error, warn, info, debug or off
    #[arg(long, env = "STEPWELL_LOG", value_name = "LEVEL", default_value = "warn")]
    log: LevelFilter,
    #[command(flatten)]
    web_app: WebAppChoice,
}

#[derive(clap::Args)]
pub(super) struct WebAppChoice {
    /// Serve this built web app in place of the one that is built in
    #[arg(long, env = "STEPWELL_WEB_APP", value_name = "DIR")]
    web_app: Option<PathBuf>,
}

impl WebAppChoice {
    pub(super) fn load(&self) -> anyhow::Result<http::WebApp> {
        http::WebApp::load(self.web_app.as_deref())
    }
}

#[derive(clap::Args)]
pub(super) struct Storage {
    /// The folder for the SQLite database and the generated secret key; `serve` creates it if it is missing
    #[arg(long, env = "STEPWELL_DATA", value_name = "DIR", default_value = "data")]
    pub data: PathBuf,
    /// Use PostgreSQL in place of SQLite: postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=verify-full
    #[arg(long, env = "STEPWELL_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub database_url: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct Outbound {
    /// Lets webhooks, HTTP steps and other hosts that tenants choose lie in this private range; may be repeated
    #[arg(long, env = "STEPWELL_ALLOW_OUTBOUND", value_name = "CIDR", value_delimiter = ',')]
    pub allow_outbound: Vec<AllowedRange>,
}

impl Serve {
    pub(super) fn run(self) -> anyhow::Result<()> {
        start_logging(self.log);
        let listener = listen(&self.listen)?;
        let web_app = self.web_app.load()?;
        let platform_mail = self.smtp_url.zip(self.mail_from).map(|(url, from)| PlatformMail::new(&url, &from));
        let settings = Settings {
            platform_mail: platform_mail.transpose().context("--smtp-url and --mail-from")?,
            public_url: self.public_url.unwrap_or(listener.local_addr()?.into()),
            data: self.storage.data,
            database_url: self.storage.database_url,
            secret_key: secret("STEPWELL_SECRET_KEY")?
                .map(|key| key.parse())
                .transpose()
                .context("STEPWELL_SECRET_KEY")?,
            operator_password: secret("STEPWELL_OPERATOR_PASSWORD")?,
            allow_outbound: self.outbound.allow_outbound,
            ..Settings::default()
        };
        actix_web::rt::System::new().block_on(async {
            let Opened { engine, generated_operator_password } = Engine::open(settings).await?;
            if let Some(password) = generated_operator_password {
                println!("The password of `{OPERATOR}`, who creates tenants, is shown only this once: {password}");
            }
            println!("Stepwell is listening on http://{}", listener.local_addr()?);
            http::serve(engine, listener, self.proxies, web_app).await.context("the server failed")
        })
    }
}

pub(super) fn start_logging(level: LevelFilter) {
    tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).init();
}

/// Comes before the database is opened, so that a taken port does not cost the one sight of a generated password.
pub(super) fn listen(address: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address)
        .with_context(|| format!("cannot listen on `{address}`; give a free HOST:PORT as --listen"))
}

pub(super) fn secret(variable: &str) -> anyhow::Result<Option<String>> {
    match std::env::var(variable) {
        Ok(value) => Ok(Some(value)),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => bail!("{variable} is not UTF-8"),
    }
}
