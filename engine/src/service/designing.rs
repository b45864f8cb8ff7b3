//! What a designer asks of files that are not deployed. Nothing is stored.

use stepwell_model::{Bundle, Comparison, Process, Resource, Surroundings, compare, read};
use stepwell_scripting::{Script, Source, SyntaxError};

use super::deploy::{Findings, checked_names, parse_form};
use super::policy::{Action, Extent, permit};
use crate::store::{ProcessVersion, RuleVersion};
use crate::{Caller, Error, Result, Tenant};

/// Reads files beside the tenant's forms and processes, and hands them to `work`, off the server's threads.
pub(super) async fn with_files<T: Send + 'static>(
    tenant: &Tenant,
    resources: Vec<Resource>,
    work: impl FnOnce(Bundle) -> T + Send + 'static,
) -> Result<(T, Findings)> {
    let resources = checked_names(resources)?;
    let _turn = tenant.deployment_lane().lock().await;
    let forms = tenant.read().await?.forms().await?;
    let rules = tenant.read().await?.latest_rules().await?;
    let reading = tokio::task::spawn_blocking(move || {
        let forms = forms.iter().map(parse_form).collect::<Result<_>>()?;
        let bundle = read(
            &resources,
            &Surroundings { forms, rules: RuleVersion::compile_all(&rules), ..Surroundings::default() },
        );
        let file_names = resources.into_iter().map(|file| file.name).collect();
        let findings = Findings { list: bundle.findings.clone(), file_names };
        Ok((work(bundle), findings))
    });
    reading.await.map_err(Error::internal)?
}

/// A file for each process, as `write` puts it. None, if a finding shows that part of a model would be lost.
pub async fn convert(
    caller: &Caller,
    resources: Vec<Resource>,
    (write, extension): (fn(&Process) -> String, &'static str),
) -> Result<(Vec<Resource>, Findings)> {
    let tenant = &permit(caller, Action::Design(Extent::SomeProcess))?.tenant;
    let deployed = tenant.read().await?.latest_rules().await?;
    let convert = move |bundle: Bundle| {
        // A copy of one of the tenant's rules would keep the draft from ever getting its next version.
        let write = |process: &Process| {
            let mut process = process.clone();
            process.rules.retain(|name, rule| !deployed.iter().any(|it| it.name == *name && it.code == rule.code()));
            write(&process)
        };
        let processes = bundle.processes.iter().filter(|_| !bundle.is_blocked(true)).map(|(_, it)| it.process());
        processes.map(|process| Resource::new(format!("{}.{extension}", process.key), write(process))).collect()
    };
    with_files(tenant, resources, convert).await
}

/// How a process in the files differs from its latest version.
pub async fn compare_with_latest(caller: &Caller, key: String, resources: Vec<Resource>) -> Result<Comparison> {
    let tenant = &permit(caller, Action::Design(Extent::Process(&key)))?.tenant;
    let latest = super::processes::find(caller, &key, None).await?;
    let latest = latest.ok_or_else(|| Error::NotFound(format!("No process `{key}` is deployed.")))?;
    let latest = tenant.definition(latest.id()).await?;
    let work = move |bundle: Bundle| {
        let (_, draft) = bundle.processes.iter().find(|(_, definition)| definition.process().key == key)?;
        Some(compare(&latest.definition, draft))
    };
    let (comparison, _) = with_files(tenant, resources, work).await?;
    comparison.ok_or_else(|| Error::invalid("resources", "expected a model of the process with this key"))
}

/// The file that a version came from, a file for each of its forms that lay outside that, and the process's scenarios.
pub async fn files_of(caller: &Caller, version: &ProcessVersion) -> Result<Vec<Resource>> {
    let source = super::processes::source(caller, version).await?;
    let tenant = &permit(caller, Action::Design(Extent::Process(&version.key)))?.tenant;
    let scenarios = tenant.read().await?.scenario_files(&version.key).await?;
    let deployed = super::processes::mentioned(caller, version.id()).await?;
    let gather = move || {
        let (process, alone) =
            (deployed.definition.process(), read(std::slice::from_ref(&source), &Surroundings::default()));
        let alone = alone.processes.iter().map(|(_, it)| it.process()).find(|it| it.key == process.key);
        let outside = process.forms.iter().filter(|(id, form)| alone.and_then(|it| it.forms.get(*id)) != Some(form));
        let forms = outside.map(|(id, form)| Resource::new(format!("{id}.form"), format!("{:#}\n", form.source())));
        [source].into_iter().chain(forms).chain(scenarios).collect()
    };
    tokio::task::spawn_blocking(gather).await.map_err(Error::internal)
}

pub async fn syntax_error(caller: &Caller, source: Source) -> Result<Option<SyntaxError>> {
    let rules = permit(caller, Action::Design(Extent::SomeProcess))?.tenant.read().await?.latest_rules().await?;
    let check = move || {
        let script = Script::new(source);
        let rules = if script.called_rules().next().is_some() { &rules[..] } else { &[] };
        script.error_among(&RuleVersion::compile_all(rules))
    };
    tokio::task::spawn_blocking(check).await.map_err(Error::internal)
}

/// The roles that somebody holds, by name.
pub async fn role_names(caller: &Caller) -> Result<Vec<String>> {
    let held = permit(caller, Action::Design(Extent::SomeProcess))?.tenant.held_roles().await?;
    let mut names: Vec<_> = held.iter().cloned().collect();
    names.sort();
    Ok(names)
}
