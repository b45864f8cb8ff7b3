//! The demo's tenant: its departments, its made-up people, and its processes.

use std::collections::BTreeMap;

use stepwell_engine::service::sessions::{self, SignIn};
use stepwell_engine::service::tenants::{self, CreateTenant, OPERATOR, generate_password};
use stepwell_engine::service::users::{self, CreateUser};
use stepwell_engine::service::{departments, deploy};
use stepwell_engine::{Caller, Engine, Result};

use crate::examples;

pub(super) const TENANT: &str = "demo";
const ADMIN: &str = "admin";
const MANAGER: &str = "manager";
const EXAMPLES: [&str; 6] = ["contracts", "expenses", "leave", "purchasing", "rental-approval", "support-ticket"];
/// Username, name, role and department. Those who are called after their role get a sign-in.
const PEOPLE: [[&str; 4]; 12] = [
    [MANAGER, "Morgan Hale", MANAGER, "Operations"],
    ["employee", "Emma Lindqvist", "employee", "Sales"],
    ["hr", "Hana Sato", "hr", "People"],
    ["support", "Sam Okafor", "support", "Operations"],
    ["lettings", "Lena Brandt", "lettings", "Sales"],
    ["finance", "Farid Rahimi", "finance", "Finance"],
    ["purchasing", "Priya Nair", "purchasing", "Finance"],
    ["legal", "Louis Moreau", "legal", "Finance"],
    ["wei", "Wei Chen", "employee", "Engineering"],
    ["tomas", "Tomás Ferreira", "employee", "Engineering"],
    ["amara", "Amara Diallo", "employee", "Sales"],
    ["ingrid", "Ingrid Berg", "finance", "Finance"],
];

/// Usernames, each with its password.
pub(super) type SignIns = Vec<(&'static str, String)>;

pub(super) struct Office {
    pub sign_ins: SignIns,
    /// By username.
    pub people: BTreeMap<&'static str, Caller>,
}

pub(super) async fn furnish(engine: &Engine, operator_password: String) -> Result<Office> {
    let admin_password = generate_password()?;
    let tenant = CreateTenant {
        slug: TENANT.into(),
        name: "Demo Company".into(),
        time_zone: None,
        admin_username: ADMIN.into(),
        admin_password: admin_password.clone(),
    };
    tenants::create(&sign_in(engine, None, OPERATOR, &operator_password).await?, tenant).await?;
    let passwords = hire(&sign_in(engine, Some(TENANT), ADMIN, &admin_password).await?).await?;
    // A caller sees the tenant as it was when they were authenticated, which was before the roles were held.
    let admin = sign_in(engine, Some(TENANT), ADMIN, &admin_password).await?;
    let examples = examples::all().into_iter().filter(|(key, _)| EXAMPLES.contains(key));
    deploy::deploy(&admin, examples.flat_map(|(_, files)| files).collect(), false).await?;

    let mut office = Office { sign_ins: vec![(ADMIN, admin_password)], people: BTreeMap::new() };
    for ([username, _, role, _], password) in PEOPLE.into_iter().zip(passwords) {
        office.people.insert(username, sign_in(engine, Some(TENANT), username, &password).await?);
        office.sign_ins.extend((username == role).then_some((username, password)));
    }
    Ok(office)
}

/// Gives the passwords.
async fn hire(admin: &Caller) -> Result<Vec<String>> {
    let (mut ids, mut passwords) = (BTreeMap::new(), Vec::new());
    for [username, name, role, department] in PEOPLE {
        if !ids.contains_key(department) {
            ids.insert(department, departments::create(admin, department, None).await?.department.id);
        }
        let user = CreateUser {
            username: username.into(),
            password: Some(passwords.push_mut(generate_password()?).clone()),
            name: Some(name.into()),
            email: Some(format!("{username}@example.com")),
            roles: vec![role.into()],
            manager: Some(if username == MANAGER { ADMIN } else { MANAGER }.into()),
            department: ids.get(department).copied(),
        };
        users::create(admin, user).await?;
    }
    Ok(passwords)
}

async fn sign_in(engine: &Engine, tenant: Option<&str>, username: &str, password: &str) -> Result<Caller> {
    let input = SignIn { tenant: tenant.map(Into::into), username: username.into(), password: password.into() };
    engine.authenticate(Some(&sessions::sign_in(engine, input, None).await?.access_token)).await
}
