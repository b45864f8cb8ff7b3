// Small damage to a text. Most of it leaves JSON and XML well-formed, so that it reaches the code behind their readers.

import { NUMBERS, TEXTS, feel, juel, timer } from "./grammars.mjs";

/** @typedef {import("./random.mjs").Random} Random */

const REPEATS = [2, 3, 70, 300, 5000];
const MARKS = [..."\0\r\n\t\"'`<>&;,.:=\\/{}[]()$#-é𝒳\u0301\u00a0\u2028\ufeff", "<![CDATA[", "&#0;", "<!--", "\\ud800"];

/** @param {Random} random */
function oddText(random) {
  const kinds = [() => random.pick(NUMBERS), () => random.pick(TEXTS), () => timer(random)];
  return random.pick([...kinds, ...kinds, () => `=${feel(random)}`, () => `\${${juel(random)}}`])();
}

/**
 * Cuts, repeats or inserts a few characters.
 * @param {Random} random
 * @param {string} text
 */
export function mutateText(random, text) {
  const from = random.below(text.length);
  const to = from + random.below(12);
  const [before, piece, after] = [text.slice(0, from), text.slice(from, to), text.slice(to)];
  const changes = [
    () => before,
    () => before + after,
    () => before + piece.repeat(random.pick(REPEATS)) + after,
    () => before + random.pick(MARKS) + piece + after,
    () => before + oddText(random) + after,
    () => replaceOne(random, text, /\d+/g, () => random.pick(NUMBERS)),
  ];
  return random.pick(changes)().toWellFormed();
}

/**
 * @param {Random} random
 * @param {string} text
 * @param {RegExp} pattern
 * @param {(found: string, another: string) => string} change Is also given some other match.
 */
function replaceOne(random, text, pattern, change) {
  const matches = [...text.matchAll(pattern)];
  if (matches.length === 0) return text;
  const { 0: found, index } = random.pick(matches);
  return text.slice(0, index) + change(found, random.pick(matches)[0]) + text.slice(index + found.length);
}

/**
 * @param {Random} random
 * @param {string} text
 */
export function mutateXml(random, text) {
  const odd = () => oddText(random).replace(/[&<"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const element = /<([\w:]+)[^<>]*\/>|<((?!\S*(?:definitions|process))[\w:]+)[^<>]*(?<!\/)>[^]*?<\/\2>/g;
  /** @type {[RegExp, (found: string, another: string) => string][]} */
  const changes = [
    [/(?<==)"[^"]*"/g, () => `"${odd()}"`],
    [/(?<=(?:Ref|id|href|default)=)"[^"]*"/g, (_, another) => another],
    [/ [\w:]+="[^"]*"/g, (found, another) => random.pick(["", another, found + another])],
    [/(?<=>)[^<\s][^<]*/g, odd],
    [/(?<=<)[\w:]+(?=[^<>]*\/>)/g, (_, another) => another],
    [element, (found, another) => random.pick(["", another, found + another, found.replace(/>/, `>${another}`)])],
  ];
  return random.onceIn(8) ? mutateText(random, text) : replaceOne(random, text, ...random.pick(changes));
}

/**
 * Each value within, as its holder and its key.
 * @param {any} holder
 * @returns {[any, string][]}
 */
function places(holder) {
  if (holder === null || typeof holder !== "object") return [];
  return Object.keys(holder).flatMap((key) => [[holder, key], ...places(holder[key])]);
}

/**
 * @param {Random} random
 * @param {string} text
 * @param {string} donor JSON from which values are borrowed.
 */
export function mutateJson(random, text, donor = text) {
  const [root, others] = [JSON.parse(text), places(JSON.parse(donor))];
  for (let left = 1 + random.below(2); left > 0; left--) {
    const [holder, key] = random.pick(places(root)) ?? [root, "key"];
    const borrow = (/** @type {[any, string]} */ [from, name]) => structuredClone(from[name]);
    const [other, namesakes] = [random.pick(others), others.filter(([, name]) => name === key)];
    const changes = [
      () => (Array.isArray(holder) ? holder.splice(Number(key), 1) : delete holder[key]),
      () => (holder[key] = oddText(random)),
      () => (holder[key] = random.pick([null, true, [], {}, [holder[key]], Number(random.pick(NUMBERS))])),
      () => (holder[key] = mutateText(random, String(holder[key]))),
      () => (holder[key] = borrow(random.pick(namesakes) ?? other)),
      () => (holder[other[1]] = borrow(other)),
    ];
    random.pick(changes)();
  }
  return random.onceIn(10) ? mutateText(random, JSON.stringify(root)) : JSON.stringify(root);
}
