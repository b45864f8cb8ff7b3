//! Undoes the escapes of URLs, JSON, XML and HTML, in any mixture, and remembers where each character stood.

use std::collections::HashMap;
use std::sync::LazyLock;

/// Escapes within escapes, as of a URL in JSON in a page, are undone this deep.
const MAX_LAYERS: usize = 3;
/// Between `&` and `;`.
const MAX_ENTITY_BYTES: usize = 12;
/// HTML's names for the characters from `!`, `:`, `[`, `{` and U+00A0 onwards. `|` stands between two names of one.
const ENTITIES: [(char, &str); 5] = [
    ('!', "excl quot num dollar percnt amp apos lpar rpar ast plus comma hyphen period sol"),
    (':', "colon semi lt equals gt quest commat"),
    ('[', "lsqb|lbrack bsol rsqb|rbrack Hat lowbar grave"),
    ('{', "lcub|lbrace vert|verbar rcub|rbrace"),
    (
        '\u{a0}',
        "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute \
         micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring \
         AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml \
         times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil \
         egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash \
         ugrave uacute ucirc uuml yacute thorn yuml",
    ),
];

static NAMED: LazyLock<HashMap<&str, char>> = LazyLock::new(|| {
    let characters = ENTITIES.into_iter().flat_map(|(first, names)| names.split(' ').zip(first..));
    characters.flat_map(|(names, character)| names.split('|').map(move |name| (name, character))).collect()
});

/// One way to read a text.
pub(super) struct Reading {
    pub text: String,
    /// For each byte and for the end, the place in the original. Empty for the original itself.
    origins: Vec<u32>,
}

impl Reading {
    /// The text as it is, and then with one more layer of escapes undone each time.
    pub fn all_of(text: &str) -> impl Iterator<Item = Reading> + use<> {
        let original = Reading { text: text.to_owned(), origins: Vec::new() };
        std::iter::successors(Some(original), Reading::unescaped).take(1 + MAX_LAYERS)
    }

    pub fn origin(&self, position: usize) -> usize {
        self.origins.get(position).map_or(position, |&origin| origin as usize)
    }

    /// Nothing, if it has no escape.
    fn unescaped(&self) -> Option<Reading> {
        self.text.match_indices(['%', '&', '\\']).find_map(|(position, _)| escape(&self.text[position..]))?;
        let (mut text, mut origins, mut position) = (String::new(), Vec::new(), 0);
        while let Some(plain) = self.text[position..].chars().next() {
            let (character, length) = escape(&self.text[position..]).unwrap_or((plain, plain.len_utf8()));
            text.push(character);
            origins.resize(text.len(), self.origin(position) as u32);
            position += length;
        }
        origins.push(self.origin(position) as u32);
        Some(Reading { text, origins })
    }
}

/// The character that the text begins by spelling, and the length of that spelling.
fn escape(text: &str) -> Option<(char, usize)> {
    match text.as_bytes().first()? {
        b'%' => byte_escapes(text, "%").or_else(|| utf16_escape(text, "%u")),
        b'&' => entity(text),
        b'\\' => backslash_escape(text),
        _ => None,
    }
}

/// The number that `digits` hexadecimal digits after the prefix give.
fn hexadecimal(text: &str, prefix: &str, digits: usize) -> Option<u32> {
    let digits = text.strip_prefix(prefix)?.get(..digits)?;
    digits.chars().try_fold(0, |number, digit| Some(number * 16 + digit.to_digit(16)?))
}

/// Bytes that are not UTF-8 are Latin-1.
fn byte_escapes(text: &str, prefix: &str) -> Option<(char, usize)> {
    let width = prefix.len() + 2;
    let byte = |nth: usize| Some(hexadecimal(text.get(nth * width..)?, prefix, 2)? as u8);
    let bytes: Vec<u8> = (0..4).map_while(byte).collect();
    match bytes.utf8_chunks().next()?.valid().chars().next() {
        Some(character) => Some((character, character.len_utf8() * width)),
        None => Some((char::from(bytes[0]), width)),
    }
}

fn utf16_escape(text: &str, prefix: &str) -> Option<(char, usize)> {
    let width = prefix.len() + 4;
    let unit = |nth: usize| Some(hexadecimal(text.get(nth * width..)?, prefix, 4)? as u16);
    let character = char::decode_utf16((0..2).map_while(unit)).next()?.ok()?;
    Some((character, character.len_utf16() * width))
}

fn backslash_escape(text: &str) -> Option<(char, usize)> {
    let character = match text[1..].chars().next()? {
        'u' => return utf16_escape(text, "\\u"),
        'x' => return byte_escapes(text, "\\x"),
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'b' => '\u{8}',
        'f' => '\u{c}',
        // These begin escapes of their own, whose writers leave a backslash as it is.
        '%' | '&' => return None,
        sign if sign.is_ascii_punctuation() => sign,
        _ => return None,
    };
    Some((character, 2))
}

fn entity(text: &str) -> Option<(char, usize)> {
    let end = text.bytes().take(MAX_ENTITY_BYTES + 2).position(|byte| byte == b';')?;
    let name = &text[1..end];
    let character = match name.strip_prefix('#') {
        None => *NAMED.get(name)?,
        Some(number) => {
            let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)?
        }
    };
    Some((character, end + 1))
}
