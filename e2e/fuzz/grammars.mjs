// Expressions, timers and forms that are mostly well-formed, made of values at the edges of their types.

/** @typedef {import("./random.mjs").Random} Random */

const words = (/** @type {string} */ text) => text.trim().split(/\s+/);
const phrases = (/** @type {string} */ text) => text.trim().split(/\s*,\s+/);

export const NUMBERS = words(`0 1 2 3 -1 -2 7 0.5 -0.5 28 29 60 255 9999 65536 2147483647 -2147483648 4294967296
  9223372036854775807 -9223372036854775808 18446744073709551616 79228162514264337593543950335
  -79228162514264337593543950335 0.0000000000000000000000000001 7.9228162514264337593543950335 1e28 1e-400`);
const MOMENTS = words(`2030-01-31 2032-02-29 9999-12-31 0000-01-01 -009999-01-01 2030-03-31T02:30 2030-01-07T09:00Z
  9999-12-31T23:59:59Z 9999-12-30T21:59:59Z 0001-01-01T00:00+23:59 2030-10-27T02:30[Europe/Paris] 1969-12-31T23:59:59.9Z
  2030-01-31T23:59:60 24:00:00 23:59:59.999999999 09:00+14:00 2030-01-31T09:00:00@Asia/Tokyo`);
const DURATIONS = words(`P1D PT1H P1M P1Y2M P0D -P1D -P1M PT0.1S PT0.000000001S P1W P19998Y -P19998Y P7304484D
  PT175307616H PT9223372036854775807S P239976M P1M1DT1H`);
export const TEXTS = [
  ...["", " ", "a", "é", "İß", "𝒳金额", "e\u0301", "%", "%Y-%m-%d", "%999Y%:::z%.99f", "(a*)*b", "$9", "a.b", "a..b"],
  ...["[1]", "null", "__proto__", "1,5", "1.234,5", "１２", "金".repeat(90), "2 working days", "9999999 working days"],
  ...MOMENTS,
  ...DURATIONS,
];

/** What every expression can read. */
export const VARIABLES = {
  n: 5,
  t: "é金𝒳 a",
  d: "2030-01-31",
  l: [3, 1, 2],
  e: [],
  m: { a: 1, b: [{ a: null }] },
  z: null,
};

/**
 * Fills the holes of one of the forms: `_` with an expression, and `§KEY` with one of the words under that key.
 * @param {string[]} forms
 * @param {Record<string, string[]>} vocabulary Its `V` are the values.
 * @returns {(random: Random, levels?: number) => string}
 */
function grammar(forms, vocabulary) {
  const literals = { N: NUMBERS, T: TEXTS.map((text) => `"${text}"`), M: MOMENTS, D: DURATIONS };
  /** @type {Record<string, string[]>} */
  const all = { ...literals, X: [...Object.keys(VARIABLES), "true", "0", "1", "2"], ...vocabulary };
  return function expression(random, levels = 1 + random.below(2)) {
    /** @returns {string} */
    const fill = (/** @type {string} */ form) =>
      form.replace(/_|§(\w)/g, (_, key) => {
        if (!key) return expression(random, random.below(levels));
        return key === "V" ? fill(random.pick(all.V)) : random.pick(all[key]);
      });
    return fill(levels === 0 ? "§V" : random.pick(forms));
  };
}

/** A digit stands for the functions with that many arguments. */
const CALLS = ["§1(_)", "§1(_)", "§2(_, _)", "§2(_, _)", "§2(§T, §N)", "§2(§N, §N)", "§3(_, _, _)", "§3(§X, §N, §N)"];
const SHARED = ["(_ §O _)", "(_ §O _)", "(§N §O §N)", "-(_)", "[_, _]", "(_)[_]", "§X[§N]", ...CALLS];
const LIBRARY = {
  1: words(`round floor ceiling abs min max to_number to_int to_string to_json parse_json len to_upper trim split sum
    sorted reversed unique keys date instant year day hour weekday years months weeks days hours minutes seconds`),
  2: words(`round round_half_even min max to_fixed contains index_of sub_string split get extract pluck sorted join format
    days_between hours_between minutes_between`),
  3: words("replace sub_string pad pad_start get extract"),
};

export const feel = grammar(
  [
    ...SHARED,
    ...["(_).§P", "{a: _, b: a §O _}", "if _ then _ else _", "_ between _ and _", "_ in [_.._)", "_ in (_, _)"],
    ...["for x in _ return x §O _", "for x in _.._ return x", "some x in _ satisfies _", "_ instance of number"],
  ],
  {
    V: ["§N", "§N", "§T", "§X", "§X", 'date("§M")', 'date and time("§M")', 'time("§M")', 'duration("§D")', "[§N, §N]"],
    O: words("+ + - - * / ** = != < >= and or"),
    P: words("a b year month day weekday hour second years months days hours seconds"),
    1: phrases(`abs, all, any, ceiling, count, date and time, date, day of week, day of year, distinct values, duration,
      even, flatten, floor, lower case, max, mean, median, min, month of year, not, number, odd, product, reverse, sqrt,
      string length, string, sum, time, trim, upper case, week of year`),
    2: phrases(`after, append, before, concatenate, contains, date and time, decimal, get or else, get value, index of,
      list contains, matches, mean, median, modulo, product, round down, round half down, round half up, round up, split,
      string join, sublist, substring after, substring before, substring, sum, union, years and months duration`),
    3: phrases("date, time, matches, replace, sublist, substring"),
  },
);

/** A cell of a decision's input. */
export const unaryTest = grammar(
  ["§C _", "[_.._]", "]_.._[", "(_.._]", "_, _", "not(_, §C _)", "? §C _", "§C _, §C _"],
  {
    V: ["§N", "§N", "§T", "§X", 'date("§M")', 'date and time("§M")', 'time("§M")', 'duration("§D")'],
    C: words("< <= > >= = !="),
  },
);

export const juel = grammar(
  [...SHARED, "_.§J()", "_.§J(_)", "§T.§J(§N)", "§X.§J(§N, §N)", "now().§J(§N)", "(_ ? _ : _)", "empty _", "§W(n, _)"],
  {
    V: ["§N", "§N", "§T", "§X", "§X", "now()", "null", 'date("§M")', 'instant("§M")', "S(§T)"],
    O: words("+ - * / % div mod == lt >= && ||"),
    ...LIBRARY,
    J: words(`charAt compareTo concat contains indexOf lastIndexOf replace split substring get getOrDefault prop path
      elements asInt asLong intValue numberValue toUpperCase toDate toInstant getTime getYear getDayOfWeek before
      plusSeconds plusHours plusDays plusWeeks plusMonths plusYears minusSeconds minusDays minusMonths minusYears`),
    W: words("variables:getOrDefault variables:lowerThan variables:contains execution.setVariable"),
  },
);

export const rhai = grammar(
  [
    ...SHARED,
    ...["l.§C(_)", "l.§C(_, _)", "m.§C(_, _)", "{ n §A _; n }", "{ l[_] §A _; l }", "`a${_}`", "#{ a: _ }"],
    ...["if _ { _ } else { _ }", "{ for x in _.._ { n §A x } n }", "{ for x in range(_, _, _) { l.push(x) } l }"],
    ...["switch _ { §N => _, 0..§N => _ }", "{ try { _ } catch (x) { throw x } }", "{ loop { t §A §X } }"],
    ...["{ loop { l = [l, _] } }", "{ for x in _ { t += x } t }"],
  ],
  {
    V: ["§N", "§N", "§T", "§X", "§X", "now()", "()", 'date("§M")', 'instant("§M")', "[§N, §N]"],
    O: words("+ + - - * / % ** == < && ?? in << >> & ^"),
    A: words("= += -= *= /= %= **= <<="),
    ...LIBRARY,
    C: words("push pop shift insert remove set append truncate sort mixin"),
  },
);

export const timer = grammar(
  [
    ...["§D", "§M", "§N §U", "P§ND", "PT§NS", "R§R/§D", "R§R/§M/§D", "R§R/§D/§M", "R§R/§M/§M", "R§R/§M/§D/§M"],
    ...["§C §C §C §C §C", "0 §C §C §C §C §C", "0 0 0 §C §C ? §Y", "0 0 0 ? §C §C", "0 0 §C §C *"],
  ],
  {
    R: ["", "", "0", "1", "3", "-1", "4294967295", "18446744073709551615"],
    U: phrases("minutes, days, working days, working hours, weeks, months, years"),
    C: words("* * * * * ? 0 1 2 7 30 31 */0 */7 1/255 5-1 1,2 L LW L-30 31W 6L MON#5 2#0 SAT-MON FEB"),
    Y: words("* 1970 2030 2030/0 4999-5000 9999"),
  },
);

/**
 * A form, and what someone sends for it.
 * @param {Random} random
 */
export function filledForm(random) {
  const number = () => Number(random.pick(NUMBERS));
  const formula = () => `=${feel(random, random.below(2))}`;
  const limit = () => (random.onceIn(4) ? formula() : number());
  const text = () => random.pick(TEXTS);
  const values = [{ label: "A", value: "a" }];
  /** @type {(() => [object, unknown])[]} */
  const kinds = [
    () => [{ type: "number", validate: { min: limit() }, decimalDigits: random.below(40) }, number()],
    () => [{ type: "number", increment: random.pick(NUMBERS), serializeToString: true }, random.pick(NUMBERS)],
    () => [{ type: "textfield", validate: { pattern: text(), maxLength: limit() } }, text()],
    () => [{ type: "textfield", validate: { validationType: random.pick(["email", "phone"]) } }, text()],
    () => [{ type: "datetime", subtype: random.pick(["date", "time", "datetime"]) }, random.pick(MOMENTS)],
    () => [{ type: "taglist", values, defaultValue: formula() }, ["a", text()]],
    () => [{ type: "select", valuesExpression: formula() }, text()],
    () => [{ type: "expression", expression: formula() }, null],
    () => [{ type: "checkbox", conditional: { hide: formula() } }, true],
  ];
  const [[outer, value], [inner, cell]] = [random.pick(kinds)(), random.pick(kinds)()];
  const list = { type: "dynamiclist", path: "l", components: [{ key: "a", ...inner }] };
  return {
    form: { type: "default", components: [{ key: "n", ...outer }, list] },
    sent: { n: value, l: [{ a: cell }, { a: value }] },
  };
}
