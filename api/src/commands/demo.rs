//! `stepwell demo`: a throw-away server with a tenant, its people and the examples, and requests to try on it.

use std::net::Ipv4Addr;

use anyhow::Context;
use stepwell_engine::service::deploy;
use stepwell_engine::service::sessions::{self, SignIn};
use stepwell_engine::service::tenants::{self, CreateTenant, OPERATOR, generate_password};
use stepwell_engine::service::users::{self, CreateUser};
use stepwell_engine::{Caller, Engine, Result, Settings};
use tracing::level_filters::LevelFilter;

use super::serve::{Outbound, WebAppChoice, start_logging};
use crate::{examples, http};

const TENANT: &str = "demo";
const ADMIN: &str = "admin";
const EMPLOYEE: &str = "employee";
const MANAGER: &str = "manager";
/// Each is held by one user of the same name.
const ROLES: [&str; 8] = [EMPLOYEE, MANAGER, "hr", "support", "lettings", "finance", "purchasing", "legal"];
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

/// Usernames, each with its password.
type SignIns = Vec<(&'static str, String)>;

impl Demo {
    pub fn run(self) -> anyhow::Result<()> {
        start_logging(LevelFilter::WARN);
        let bind = |port| std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = self.port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind);
        let listener = listener.context("cannot listen on that port; choose another, or --port 0")?;
        let folder = tempfile::Builder::new().prefix("stepwell-demo-").tempdir().context("cannot make a folder")?;
        actix_web::rt::System::new().block_on(async {
            let password = generate_password()?;
            let operator_password = Some(password.clone());
            let public_url = listener.local_addr()?.into();
            let allow_outbound = self.outbound.allow_outbound;
            let settings = Settings {
                data: folder.path().into(),
                public_url,
                operator_password,
                allow_outbound,
                ..Settings::default()
            };
            let engine = Engine::open(settings).await?.engine;
            let sign_ins = furnish(&engine, password).await?;
            print!("{}", welcome(&format!("http://{}", listener.local_addr()?), &sign_ins));
            http::serve(engine, listener, 0, self.web_app.load()?).await.context("the server failed")
        })
    }
}

async fn furnish(engine: &Engine, operator_password: String) -> Result<SignIns> {
    let admin_password = generate_password()?;
    let tenant = CreateTenant {
        slug: TENANT.into(),
        name: "Demo".into(),
        time_zone: None,
        admin_username: ADMIN.into(),
        admin_password: admin_password.clone(),
    };
    tenants::create(&sign_in(engine, None, OPERATOR, operator_password).await?, tenant).await?;
    let admin = sign_in(engine, Some(TENANT), ADMIN, admin_password.clone()).await?;
    let mut sign_ins = vec![(ADMIN, admin_password)];
    for role in ROLES {
        let password = generate_password()?;
        let (username, roles) = (role.into(), vec![role.into()]);
        let user = CreateUser { username, password: Some(password.clone()), roles, ..CreateUser::default() };
        users::create(&admin, user).await?;
        sign_ins.push((role, password));
    }
    // A caller sees the tenant as it was when they were authenticated, which was before the roles were held.
    let admin = sign_in(engine, Some(TENANT), ADMIN, sign_ins[0].1.clone()).await?;
    deploy::deploy(&admin, examples::all().into_iter().flat_map(|(_, files)| files).collect(), false).await?;
    Ok(sign_ins)
}

async fn sign_in(engine: &Engine, tenant: Option<&str>, username: &str, password: String) -> Result<Caller> {
    let input = SignIn { tenant: tenant.map(Into::into), username: username.into(), password };
    engine.authenticate(Some(&sessions::sign_in(engine, input, None).await?.access_token)).await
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
    let (employee, manager) = (signing_in(EMPLOYEE), signing_in(MANAGER));
    format!(include_str!("demo.txt"), url = url, tenant = TENANT, table = table, employee = employee, manager = manager)
}
