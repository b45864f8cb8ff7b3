//! Lists of instances: narrowed by the indexes, and then sifted by what only their state can say.

use std::cmp::Ordering;

use stepwell_kernel::{Address, Key, State, WaitKind};
use stepwell_scripting::{Value, parse_number};

use super::{Instance, assemble};
use crate::service::access::member;
use crate::service::search::{Found, MAX_SIFTED_PER_PAGE, SIFTED_PER_READ, Words};
use crate::store::{Audience, Comparison, InstanceCursor, InstanceFilter, Reach, StoredInstance, VariableCondition};
use crate::{Account, Caller, Error, PageRequest, Result};

const MAX_VARIABLE_CONDITIONS: usize = 20;

/// Newest first.
pub async fn list(
    caller: &Caller,
    filter: &InstanceFilter,
    request: &PageRequest<InstanceCursor>,
) -> Result<Found<Instance, InstanceCursor>> {
    let account = member(caller)?;
    let found = search(account, filter, request).await?;
    let initiators: Vec<_> = found.items.iter().filter_map(|instance| instance.view().initiator).collect();
    account.tenant.preload_users(initiators).await?;
    Ok(found)
}

/// How many instances [`list`] has on all its pages.
pub async fn count(caller: &Caller, filter: &InstanceFilter) -> Result<i64> {
    let account = member(caller)?;
    let reach = reach(account, filter).await?;
    if !filter.sifts() && !matches!(reach, Reach::RootsOf(_)) {
        return account.tenant.read().await?.count_instances(filter, &reach).await;
    }
    let (mut count, mut request) = (0, PageRequest { first: SIFTED_PER_READ, after: None });
    loop {
        let found = search(account, filter, &request).await?;
        (count, request.after) = (count + found.items.len() as i64, found.end);
        if !found.has_more {
            return Ok(count);
        }
    }
}

/// Those that the account may read.
pub(in crate::service) async fn search(
    account: &Account,
    filter: &InstanceFilter,
    request: &PageRequest<InstanceCursor>,
) -> Result<Found<Instance, InstanceCursor>> {
    let (reach, words) = (reach(account, filter).await?, Words::of(filter.search.as_deref()));
    let first = if filter.sifts() { SIFTED_PER_READ } else { request.first };
    let (mut found, mut rest) = (Found::empty(), PageRequest { first, after: request.after });
    for _ in 0..MAX_SIFTED_PER_PAGE / SIFTED_PER_READ {
        let read = candidates(account, filter, &reach, &rest).await?;
        for instance in read.items {
            let at = instance.cursor();
            if suits(account, &instance, filter, words.as_ref()).await? && !found.add(instance, at, request.first) {
                return Ok(found);
            }
        }
        if !read.has_more {
            return Ok(found);
        }
        rest.after = read.end;
        if found.items.len() == request.first {
            break;
        }
        tokio::task::yield_now().await;
    }
    Ok(Found { has_more: true, end: rest.after, ..found })
}

async fn reach(account: &Account, filter: &InstanceFilter) -> Result<Reach> {
    if filter.variables.len() > MAX_VARIABLE_CONDITIONS {
        return Err(Error::LimitExceeded(format!("A search may test {MAX_VARIABLE_CONDITIONS} variables.")));
    }
    if filter.version.is_some() && filter.process.is_none() {
        return Err(Error::invalid("filter.version", "a version needs a `process`"));
    }
    let user = account.person().id;
    match (filter.mine, filter.copied) {
        (true, true) => Err(Error::invalid("filter.copied", "expected `mine` or `copied`, found both")),
        (true, false) => Ok(Reach::of(Audience::initiator(user))),
        (false, true) => Ok(Reach::of(Audience::copied(user))),
        (false, false) => account.reach().await,
    }
}

/// The next of those that the indexes leave.
async fn candidates(
    account: &Account,
    filter: &InstanceFilter,
    reach: &Reach,
    request: &PageRequest<InstanceCursor>,
) -> Result<Found<Instance, InstanceCursor>> {
    let db = account.tenant.read().await?;
    let is_narrow = filter.business_key.is_some() || filter.number.is_some() || filter.caller.is_some();
    let (page, stretch_end) = match reach {
        // Someone's own roots are read from their end, since they may be few among everyone's.
        Reach::RootsOf(audiences) if !is_narrow => {
            let roots = db.latest_roots(audiences, request.after.map(|(root, _)| root), SIFTED_PER_READ).await?;
            let stretch_end = roots.get(SIFTED_PER_READ - 1).map(|&root| (root, 0));
            (db.instances(filter, &Reach::Roots(roots), request).await?, stretch_end)
        }
        _ => (db.instances(filter, reach, request).await?, None),
    };
    let called_in = |stored: &StoredInstance| match *stored {
        StoredInstance::Root(_) => None,
        StoredInstance::Called { root, .. } => Some(Address { root, key: Key::ROOT }),
    };
    let roots = db.instances_at(&page.items.iter().filter_map(called_in).collect::<Vec<_>>()).await?;
    let items = assemble(page.items, &roots);
    let end = if page.has_more { items.last().map(Instance::cursor).or(request.after) } else { stretch_end };
    Ok(Found { has_more: page.has_more || stretch_end.is_some(), end, items })
}

async fn suits(account: &Account, instance: &Instance, filter: &InstanceFilter, words: Option<&Words>) -> Result<bool> {
    let (tenant, view) = (&account.tenant, instance.view());
    if let Some(words) = words
        && !words.are_in([instance.title().as_deref(), view.business_key.as_deref(), instance.number_in(tenant).await?])
    {
        return Ok(false);
    }
    if filter.element.is_some() || filter.has_incident.is_some() {
        let waits = tenant.inspect(instance.root(), |state: &State| state.waits(view.key)).await?;
        let is_at = |element: &String| waits.iter().any(|wait| wait.instance == view.key && wait.element == *element);
        let has_incident = waits.iter().any(|wait| wait.what.kind() == WaitKind::Incident);
        if !filter.element.as_ref().is_none_or(is_at) || filter.has_incident.is_some_and(|it| it != has_incident) {
            return Ok(false);
        }
    }
    if filter.variables.is_empty() {
        return Ok(true);
    }
    // A search must not tell anyone about a value that they could not read.
    let variables = match account.views(instance.root()) {
        true => {
            let is_tested = |name: &_| filter.variables.iter().any(|it| it.path.first() == Some(name));
            instance.read_wanted(tenant, None, &is_tested).await?
        }
        false => instance.read(tenant, None, Some(&instance.forms(account, view.key).await?)).await?,
    };
    let variables = Value::from(variables);
    Ok(filter.variables.iter().all(|condition| holds(condition, &variables)))
}

pub(in crate::service) fn holds(
    VariableCondition { path, comparison, value: wanted }: &VariableCondition,
    variables: &Value,
) -> bool {
    let found = path.iter().try_fold(variables, |value, name| match value {
        Value::Map(fields) => fields.get(name),
        _ => None,
    });
    let Some(found) = found else { return *comparison == Comparison::Equals && *wanted == Value::Null };
    match (comparison, found) {
        (Comparison::Contains, Value::List(items)) => items.iter().any(|it| order(it, wanted) == Some(Ordering::Equal)),
        (Comparison::Contains, Value::Text(text)) => text.to_lowercase().contains(&wanted.to_string().to_lowercase()),
        (Comparison::Contains, _) => false,
        (Comparison::Equals, _) => order(found, wanted).is_some_and(Ordering::is_eq),
        (Comparison::AtLeast, _) => order(found, wanted).is_some_and(Ordering::is_ge),
        (Comparison::AtMost, _) => order(found, wanted).is_some_and(Ordering::is_le),
    }
}

/// Whoever searches may not know a variable's type, so what they give is read as the type that is found.
pub(in crate::service) fn order(found: &Value, wanted: &Value) -> Option<Ordering> {
    match (found, wanted) {
        _ if found == wanted => Some(Ordering::Equal),
        (Value::Number(found), Value::Number(wanted)) => Some(found.cmp(wanted)),
        (Value::Number(found), Value::Text(text)) => Some(found.cmp(&parse_number(text.trim()).ok()?)),
        (Value::Date(found), Value::Text(text)) => Some(found.cmp(&text.trim().parse().ok()?)),
        (Value::Instant(found), Value::Text(text)) => Some(found.cmp(&text.trim().parse().ok()?)),
        (Value::Bool(found), Value::Text(text)) => Some(found.cmp(&text.trim().parse().ok()?)),
        (Value::Text(found), Value::Text(text)) => Some(found.to_lowercase().cmp(&text.to_lowercase())),
        (Value::Text(text), Value::Number(wanted)) => Some(parse_number(text).ok()?.cmp(wanted)),
        _ => None,
    }
}
