//! Jobs under leases, HTTP steps and mail steps.

use jiff::SignedDuration;

use crate::fixture::*;

fn job(case: &Case, element: &str) -> Job {
    let Waiting::Job(job) = case.wait(element).what else { panic!("`{element}` waits for no job") };
    *job
}

fn act(case: &mut Case, action: JobAction) {
    case.run(action.on(case.wait("job").key));
}

fn lease(case: &Case, id: i64) -> JobAction {
    JobAction::Lease(Lease { id, worker: "w".into(), until: case.bench.now + SignedDuration::from_secs(60) })
}

fn failure(attempts_left: Option<u32>) -> JobAction {
    JobAction::Fail { failure: JobFailure { message: "down".into(), details: None }, pause: None, attempts_left }
}

#[test]
fn a_job_that_outlives_each_lease_ends_in_an_incident() {
    let mut case = start(model("start -> job -> end", json!({"job": {"retries": "R3/PT1H"}})), json!({}));
    for id in 0..3 {
        let (key, taking, rival) = (case.wait("job").key, lease(&case, id), lease(&case, 99));
        act(&mut case, taking);
        case.refuses(rival.on(key), "leased to `w`").refuses(JobAction::Elapse.on(key), "not due");
        case.bench.now += SignedDuration::from_secs(60);
        act(&mut case, JobAction::Elapse);
    }
    case.is_held(Cause::Job, "failed 3 times: the lease of `w` ran out").retry(json!({}));
    assert_eq!(job(&case, "job").attempts, Attempts::default());
}

#[test]
fn failures_back_off_by_the_cycle_unless_the_worker_counts() {
    let mut case = start(model("start -> job -> end", json!({"job": {"retries": "PT1M,PT5M"}})), json!({}));
    for (minutes, attempts_left) in [(1, None), (5, None), (5, Some(1))] {
        act(&mut case, failure(attempts_left));
        let due = case.bench.now + SignedDuration::from_mins(minutes);
        assert_eq!(job(&case, "job").attempts.due_at(), Some(due));
        case.refuses(lease(&case, 1).on(case.wait("job").key), "rests until");
        case.bench.now = due;
        act(&mut case, JobAction::Elapse);
    }
    act(&mut case, failure(None));
    case.is_held(Cause::Job, "failed 4 times: down");
}

fn calling(settings: Json, variables: Json) -> Case {
    let call = merged(json!({"type": "httpTask", "url": "https://example.com/"}), &settings);
    let settings = json!({"call": call, "gone": on("call", error("GONE"))});
    start(model("start -> call -> end; gone -> handle -> end2", settings), variables)
}

fn request(settings: Json, variables: Json) -> HttpRequest {
    *job(&calling(settings, variables), "call").request.unwrap()
}

const AWKWARD: &str = "a/b?c=\"d\"&<e>@${secrets.key}";

#[test]
fn a_value_fills_only_its_own_place() {
    let sent = request(json!({"url": "https://example.com/${v}?q=${v}"}), json!({"v": "a/b@c?d#e"}));
    assert_eq!(sent.url.to_string(), "https://example.com/a%2Fb%40c%3Fd%23e?q=a%2Fb%40c%3Fd%23e");
    assert_eq!((sent.method.as_str(), sent.destination().as_str()), ("GET", "https://example.com"));
    calling(json!({"url": "https://example.com/a/${v}/b"}), json!({"v": ".."})).is_held(Cause::Script, "`..`");
    calling(json!({"headers": {"X": "${v}"}}), json!({"v": "a\r\nY: b"})).is_held(Cause::Script, "line break");
}

#[test]
fn a_body_is_escaped_for_its_content_type() {
    let body = |content_type: &str, body: Json| {
        let sent =
            request(json!({"headers": {"Content-Type": content_type}, "body": body}), json!({"v": AWKWARD, "n": 2}));
        sent.body.unwrap().fill(|_| "s\"&".into())
    };
    let expected = json!({"quoted": format!("\"{AWKWARD}"), "bare": AWKWARD, "n": [2], "key": "s\"&"});
    let typed = json!(r#"{"quoted": "\"${v}", "bare": ${v}, "n": [${n}], "key": "${secrets.key}"}"#);
    let built = json!({"map": {"quoted": "\"${v}", "bare": "${v}", "n": ["${n}"], "key": "${secrets.key}"}});
    for template in [typed, built] {
        assert_eq!(serde_json::from_str::<Json>(&body("", template)).unwrap(), expected);
    }
    let form = body("application/x-www-form-urlencoded", json!({"map": {"a b": "x&${n}", "k": "${secrets.key}"}}));
    assert_eq!(form, "a%20b=x%262&k=s%22%26");
    assert_eq!(body("text/xml", json!("<a>${v}</a>")), "<a>a/b?c=&quot;d&quot;&amp;&lt;e&gt;@${secrets.key}</a>");
}

#[test]
fn a_status_completes_throws_or_is_tried_again() {
    let statuses = json!([{"status": "4xx", "then": "complete"}, {"status": 410, "code": "GONE"}]);
    let settings = json!({"retries": "R2/PT1S", "resultVariable": "all", "response": {"id": "response.body.id"}, "statuses": statuses});
    let answered = |answer: Json| {
        let mut case = calling(settings.clone(), json!({}));
        case.answer("call", answer);
        case
    };
    answered(json!({"status": 404, "body": {"id": 7}})).completed().has(json!({"id": 7, "all": {"id": 7}}));
    answered(json!({"status": 410, "body": "no"})).waits_at("handle").has(json!({"all": "no"}));
    answered(json!({"status": 302})).is_held(Cause::Job, "GET https://example.com/ failed: the server answered 302");
    answered(json!({"body": 5})).is_held(Cause::Script, "the value for `id`");
    let mut case = answered(json!({"status": 503, "headers": {"Retry-After": "9"}}));
    let first = job(&case, "call");
    assert_eq!(first.attempts.retry_at, Some(case.bench.now + SignedDuration::from_secs(9)));
    case.answer("call", json!({"status": 500, "body": "oops"}))
        .is_held(Cause::Job, "2 times: the server answered 500: oops");
    assert_eq!(job(case.retry(json!({})), "call").request, first.request);
}

#[test]
fn a_mail_keeps_values_as_text_and_holds_nothing_up() {
    let settings = json!({"mail": {"type": "mailTask", "to": "${to}", "subject": "On ${v}", "html": "<b>${v}</b>"}});
    let sending =
        |to: Json| start(model("start -> mail -> end", settings.clone()), json!({"to": to, "v": "<i>\r\nBcc: x"}));
    let mut case =
        sending(json!(["a@example.com, b@example.com", {"email": "c@example.com"}, "d@example.com\nBcc: x", "?"]));
    let [Effect::Mail(mail)] = &case.completed().bench.effects[..] else { panic!("expected one mail") };
    assert_eq!(mail.to, ["a@example.com", "b@example.com", "c@example.com"]);
    assert_eq!((mail.subject.as_str(), mail.html.as_deref()), ("On <i>  Bcc: x", Some("<b>&lt;i&gt;\r\nBcc: x</b>")));
    assert_eq!(case.events(EventKind::Warned).len(), 2);
    assert_eq!(sending(Json::Null).completed().bench.effects, []);
}
