//! Forgives or corrects the way a name was typed.

/// Longer names are not compared, since the cost grows with the square of their length.
const MAX_COMPARED_BYTES: usize = 64;
const MAX_CANDIDATES: usize = 5000;
const MAX_FINDINGS_WITH_SUGGESTIONS: usize = 100;

/// How many names to compare for one more finding: none in a model that has very many, which would be slow.
pub(crate) fn worth_comparing(findings: &[crate::Finding]) -> usize {
    if findings.len() < MAX_FINDINGS_WITH_SUGGESTIONS { MAX_CANDIDATES } else { 0 }
}

/// Whether two keywords differ only in letter case, `_` and `-`.
pub(crate) fn same_keyword(one: &str, other: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = u8> {
        word.bytes().filter(|byte| !matches!(byte, b'_' | b'-')).map(|byte| byte.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

/// The known name that `typed` is most likely a slip for.
pub(crate) fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = (typed.len() <= MAX_COMPARED_BYTES).then(|| typed.to_lowercase())?;
    let tolerance = typed.chars().count().div_ceil(3);
    let distance = |name: &str| match name.to_lowercase() {
        name if typed.len() > 2 && (name.starts_with(&typed) || name.ends_with(&typed)) => tolerance,
        name => strsim::osa_distance(&typed, &name),
    };
    let candidates = known.into_iter().take(MAX_CANDIDATES).filter(|name| name.len() <= MAX_COMPARED_BYTES);
    let (distance, name) = candidates.map(|name| (distance(name), name)).min_by_key(|&(distance, _)| distance)?;
    (distance <= tolerance).then_some(name)
}

/// "did you mean …?", or else the given advice.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>, advice: &str) -> String {
    closest(typed, known).map_or_else(|| advice.to_owned(), |name| format!("did you mean `{name}`?"))
}
