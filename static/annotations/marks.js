// A sentence with an annotation drawn on it. A run is [first word, last word].
import { el } from "../common/dom.js";

export function covers(runs, word) {
  return runs.some(([first, last]) => first <= word && word <= last);
}

export function touches(a, b) {
  return a[0] <= b[1] && b[0] <= a[1];
}

export function wordsOf(sentence, runs) {
  const text = ([first, last]) => sentence.words.slice(first, last + 1).flat().slice(0, -1).join("");
  return runs.map(text).join(" … ");
}

/** By most of its letters, since a sentence may begin with a name in another script. */
export function directionOf(sentence) {
  const count = (letters) => sentence.words.join("").match(letters)?.length ?? 0;
  const rightToLeft = count(/[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}]/gu);
  return 2 * rightToLeft > count(/\p{L}/gu) ? "rtl" : "ltr";
}

export function roleOf(frame, id) {
  return frame.roles.find((role) => role.id === id);
}

/** `classes` gives further class names for runs of words. */
export function marked(sentence, annotation, frame, classes = {}) {
  const filled = frame ? annotation.roles.map((role) => ({ ...role, ...roleOf(frame, role.id) })) : [];
  const parts = filled.flatMap((role) => role.runs.map((run) => ({ role, run })));
  // Where roles overlap, the shorter one gives the colour, and every one gets its name.
  parts.sort((a, b) => a.run[1] - a.run[0] - (b.run[1] - b.run[0]));
  const owner = (word) => parts.find((part) => covers([part.run], word));
  const named = Object.entries({ target: annotation?.target ?? [], ...classes });
  const line = document.createDocumentFragment();
  let box = line;
  sentence.words.forEach(([text, gap], number) => {
    const part = owner(number);
    if (part && box === line) box = line.appendChild(el("span", { className: `role c${part.role.colour}` }));
    const names = named.filter(([, runs]) => covers(runs, number)).map(([name]) => name);
    const word = box.appendChild(el("span", { className: ["word", ...names].join(" ") }, text));
    word.dataset.word = number;
    box.append(...parts.filter(({ run }) => run[1] === number).map(({ role }) => tag(role, role.name)));
    if (owner(number + 1) !== part) box = line;
    box.appendChild(el("span", {}, gap)).dataset.gap = number;
  });
  for (const role of filled.filter((role) => role.null)) {
    line.append(" ", el("span", { className: `missing c${role.colour}` }, tag(role, `${role.name}: ${role.null}`)));
  }
  return line;
}

function tag(role, text) {
  return el("span", { className: `tag c${role.colour}`, title: role.definition }, el("bdi", {}, text));
}

/** The frame's definition: one line, and all of it on demand. */
export function definitionOf(frame) {
  if (!frame.definition) return null;
  const start = el("summary", {}, frame.definition.split("\n")[0]);
  const whole = el("p", { className: "definition" }, frame.definition);
  return el("details", { className: "small" }, start, whole);
}
