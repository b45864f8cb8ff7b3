// The language that the app speaks, and the messages that each feature keeps in both.

export type Language = "en" | "zh";

const STORAGE_KEY = "stepwell.language";

/** Fixed for the life of the page, so that messages are plain constants. */
export const language: Language = (localStorage.getItem(STORAGE_KEY) ?? navigator.language).startsWith("zh")
  ? "zh"
  : "en";

/** For dates and numbers. The browser's own variant of the language, such as `en-GB`, is kept. */
export const locale = navigator.language.startsWith(language)
  ? navigator.language
  : { en: "en", zh: "zh-CN" }[language];

export const LANGUAGE_NAMES: Record<Language, string> = { en: "English", zh: "中文" };

export function switchLanguage(to: Language) {
  localStorage.setItem(STORAGE_KEY, to);
  location.reload();
}

export type Translated<T = string> = readonly [english: T, chinese: T];

export function translate<T>([english, chinese]: Translated<T>): T {
  return language === "zh" ? chinese : english;
}

type Message = Translated | Translated<(...values: never[]) => string>;

/** Picks the present language from each pair. A message that lacks a translation is a type error. */
export function messages<Pairs extends Record<string, Message>>(pairs: Pairs) {
  const picked = Object.entries(pairs).map(([name, pair]) => [name, translate<unknown>(pair)]);
  return Object.fromEntries(picked) as { [Name in keyof Pairs]: Pairs[Name][0] };
}
