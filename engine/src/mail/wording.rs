//! The built-in templates: a few phrases for each kind and language, laid out as text and as HTML.

use super::{Language, MailKind, MailText};

const REQUEST: &str = "{% if number %}{{ number }} {% endif %}{{ title }}";

/// In these, `REQUEST` stands for [`REQUEST`].
struct Phrases {
    subject: &'static str,
    news: &'static str,
    button: &'static str,
}

/// What all kinds share in one language.
struct Frame {
    code: &'static str,
    greeting: &'static str,
    /// A variable and its label. Each is shown if it is not empty.
    facts: [(&'static str, &'static str); 6],
    colon: &'static str,
    opting_out: &'static str,
}

const ENGLISH: Frame = Frame {
    code: "en",
    greeting: "Hello {{ recipient }},",
    facts: [
        ("requester", "Requested by"),
        ("covering", "You stand in for"),
        ("due", "Due"),
        ("outcome", "Outcome"),
        ("message", "Cause"),
        ("expires", "The link works once, until"),
    ],
    colon: ": ",
    opting_out: "You can turn this kind of mail off in your settings.",
};

const CHINESE: Frame = Frame {
    code: "zh",
    greeting: "{{ recipient }}，您好：",
    facts: [
        ("requester", "申请人"),
        ("covering", "您代理的同事"),
        ("due", "截止时间"),
        ("outcome", "结果"),
        ("message", "原因"),
        ("expires", "链接仅可使用一次，有效期至"),
    ],
    colon: "：",
    opting_out: "您可以在设置中关闭此类邮件。",
};

fn english(kind: MailKind) -> Option<Phrases> {
    let (subject, news, button) = match kind {
        MailKind::NewTask => {
            ("New task: REQUEST", "{{ task or \"A task\" }} is waiting for you in REQUEST.", "Open the task")
        }
        MailKind::Reminder => {
            ("Reminder: REQUEST", "{{ task or \"A task\" }} is still waiting for you in REQUEST.", "Open the task")
        }
        MailKind::Nudge => (
            "{{ by or \"Someone\" }} is waiting: REQUEST",
            "{{ by or \"Someone\" }} asks you to attend to {{ task or \"your task\" }} in REQUEST.",
            "Open the task",
        ),
        MailKind::Escalation => (
            "Escalated to you: REQUEST",
            "{{ task or \"A task\" }} in REQUEST has waited too long, and you may now act on it.",
            "Open the task",
        ),
        MailKind::Return => {
            ("Returned to you: REQUEST", "{{ by or \"Someone\" }} has returned REQUEST to you.", "Open the request")
        }
        MailKind::Copy => (
            "For your information: REQUEST",
            "You have been sent a copy of REQUEST. You need not do anything.",
            "Open the request",
        ),
        MailKind::Result => (
            "Your request has ended{% if outcome %} ({{ outcome }}){% endif %}: REQUEST",
            "Your request REQUEST {% if status == \"CANCELLED\" %}was cancelled{% else %}has ended{% endif %}.",
            "Open the request",
        ),
        MailKind::Incident => (
            "Open incidents in {{ tenant }}: {{ count }}",
            "REQUEST has stopped at an incident. Open incidents in all: {{ count }}.",
            "Open the instance",
        ),
        MailKind::Invitation => (
            "You are invited to {{ tenant }}",
            "{{ by }} has invited you to {{ tenant }}. Your username is {{ username }}.",
            "Choose your password",
        ),
        MailKind::PasswordReset => (
            "Reset your password for {{ tenant }}",
            "Someone has asked to reset the password of {{ username }}. If it was not you, ignore this mail.",
            "Choose a new password",
        ),
        MailKind::Step | MailKind::Test => return None,
    };
    Some(Phrases { subject, news, button })
}

fn chinese(kind: MailKind) -> Option<Phrases> {
    let (subject, news, button) = match kind {
        MailKind::NewTask => ("新任务：REQUEST", "「REQUEST」的{{ task or \"任务\" }}等待您处理。", "打开任务"),
        MailKind::Reminder => ("提醒：REQUEST", "「REQUEST」的{{ task or \"任务\" }}仍在等待您处理。", "打开任务"),
        MailKind::Nudge => ("催办：REQUEST", "{{ by }}请您尽快处理「REQUEST」的{{ task or \"任务\" }}。", "打开任务"),
        MailKind::Escalation => {
            ("已升级给您：REQUEST", "「REQUEST」的{{ task or \"任务\" }}等待过久，现在您可以处理。", "打开任务")
        }
        MailKind::Return => ("已退回：REQUEST", "{{ by }}已将「REQUEST」退回给您。", "打开申请"),
        MailKind::Copy => ("抄送：REQUEST", "「REQUEST」已抄送给您，无需处理。", "打开申请"),
        MailKind::Result => (
            "您的申请已结束{% if outcome %}（{{ outcome }}）{% endif %}：REQUEST",
            "您的申请「REQUEST」{% if status == \"CANCELLED\" %}已取消{% else %}已结束{% endif %}。",
            "打开申请",
        ),
        MailKind::Incident => (
            "{{ tenant }} 有 {{ count }} 个未处理的异常",
            "「REQUEST」因异常而停止。目前共有 {{ count }} 个未处理的异常。",
            "打开实例",
        ),
        MailKind::Invitation => {
            ("邀请您加入 {{ tenant }}", "{{ by }}邀请您加入 {{ tenant }}。您的用户名是 {{ username }}。", "设置密码")
        }
        MailKind::PasswordReset => (
            "重置您在 {{ tenant }} 的密码",
            "有人申请重置 {{ username }} 的密码。如果不是您本人，请忽略此邮件。",
            "设置新密码",
        ),
        MailKind::Step | MailKind::Test => return None,
    };
    Some(Phrases { subject, news, button })
}

/// Nothing, for a kind whose words are not Stepwell's.
pub(crate) fn built_in(kind: MailKind, language: Language) -> Option<MailText> {
    let (Frame { code, greeting, facts, colon, opting_out }, phrases) = match language {
        Language::En => (ENGLISH, english(kind)?),
        Language::Zh => (CHINESE, chinese(kind)?),
    };
    let [subject, news] = [phrases.subject, phrases.news].map(|phrase| phrase.replace("REQUEST", REQUEST));
    let (button, footer) = (phrases.button, if kind.can_be_muted() { opting_out } else { "" });
    let facts = |end: &str| {
        facts
            .map(|(name, label)| format!("{{% if {name} %}}{label}{colon}{{{{ {name} }}}}{end}\n{{% endif %}}"))
            .concat()
    };
    let (text_facts, html_facts) = (facts(""), facts("<br>"));
    let text =
        format!("{greeting}\n\n{news}\n\n{text_facts}\n{button}{colon}{{{{ link }}}}\n\n{{{{ tenant }}}}\n{footer}");
    let html = format!(
        r#"<!doctype html>
<html lang="{code}">
<body style="margin:0;padding:24px;font:16px/1.5 system-ui,sans-serif;color:#1f2937">
<p>{greeting}</p>
<p>{news}</p>
<p>{html_facts}</p>
<p><a href="{{{{ link }}}}" style="display:inline-block;padding:10px 18px;border-radius:6px;background:#1d4ed8;color:#fff;text-decoration:none">{button}</a></p>
<p style="font-size:13px;color:#6b7280">{{{{ tenant }}}}<br>{footer}</p>
</body>
</html>"#
    );
    Some(MailText { subject, text, html })
}
