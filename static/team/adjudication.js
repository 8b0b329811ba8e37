// Ruling on disputes, one after the other.
import { Editor } from "../annotations/editor/editor.js";
import { sentenceElement } from "../annotations/marks.js";
import { wordsOf } from "../annotations/runs.js";
import { furtherFrame } from "../annotations/saving.js";
import { el, fill, isNotOurs, keyOf, pageData } from "../common/dom.js";
import { flush, letters, send, unsent } from "../common/outbox.js";
import { drafts } from "../common/storage.js";
import { Merger } from "./merger.js";
import { versionsTable } from "./versions.js";

const { disputes: loaded, frames, count } = pageData();
const [stage, keys, last] = ["dispute", "keys", "last"].map((id) => document.getElementById(id));
const underWay = new Set(letters().map(({ message }) => message.dispute));
const disputes = loaded.filter(({ id }) => !underWay.has(id));
const passed = []; // for each dispute before this one, the token of its ruling, or null
let merger, current, editor, shownAt;

const dispute = () => disputes[passed.length];
const currentRow = () => merger.rows.find(({ name }) => name === current);

const ACTIONS = {
  enter: () => {
    if (!dispute()) return goOn();
    if (!merger.open.length) return rule(merger.annotations);
    askFor(merger.open[0]);
  },
  arrowup: () => step(-1),
  arrowdown: () => step(1),
  0: () => currentRow() && merger.leaveOut(currentRow()) && advance(),
  e: () => edit(),
  r: () => rule([]),
  s: () => (passed.push(null), begin()),
  u: () => {
    if (!passed.length) return;
    const token = passed.pop();
    if (token) send({ undo: token }, `undoing your ruling on ${about()}`);
    last.textContent = `Back to ${about()}`;
    begin();
  },
};

function askFor({ name, label }) {
  current = name;
  last.textContent = `Choose a side for ${label} first`;
  draw();
}

function about() {
  return `“${wordsOf(dispute().sentence, dispute().target)}”`;
}

function begin() {
  if (!dispute()) return draw();
  [merger, shownAt] = [new Merger(dispute(), frames), performance.now()];
  current = merger.open[0]?.name;
  if (drafts.get(draftKey())) return edit();
  draw();
}

function draw() {
  keys.hidden = Boolean(editor);
  for (const button of keys.querySelectorAll("button")) {
    const { key } = button.dataset;
    button.disabled = key === "u" ? !passed.length : key !== "enter" && !dispute();
  }
  const left = count - passed.filter(Boolean).length;
  // The page waits here, so that its last ruling can still be undone.
  if (!dispute()) return fill(stage, el("p", {}, left ? `${left} to go. Enter loads the next.` : "That was the last."));
  const { sentence, context, document: name, target } = dispute();
  const { annotations } = merger;
  const heading = el(
    "p",
    { className: "muted small" },
    `${left} to go · `,
    el("bdi", {}, name),
    context && ` · … ${context}`,
  );
  const result = (annotations.length ? annotations : [{ target }]).map((each) =>
    sentenceElement(sentence, each, frames[each.frame]),
  );
  const outcome =
    annotations.map(({ frame }) => frames[frame].name).join(" and ") || (merger.open.length ? "undecided" : "no target");
  fill(
    stage,
    heading,
    versionsTable(sentence, merger, !editor && current, { take, takeAll }),
    editor?.element ??
      el("div", { id: "result" }, el("span", { className: "muted small" }, `The corpus gets: ${outcome}`), result),
  );
}

function step(by) {
  const rows = merger.rows.filter(({ differs }) => differs);
  current = rows[rows.findIndex(({ name }) => name === current) + by]?.name ?? current;
  draw();
}

function take(row, side) {
  if (!editor && row && merger.take(row, side)) ((current = row.name), advance());
}

function advance() {
  current = merger.open[0]?.name ?? current;
  last.textContent = "";
  draw();
}

function takeAll(side) {
  if (!editor && merger.sides[side]) rule(merger.sides[side].all);
}

function rule(annotations) {
  const seconds = (performance.now() - shownAt) / 1000;
  last.textContent = `${annotations.length ? "Saved" : "No target:"} ${about()}`;
  const { asOf } = document.body.dataset;
  passed.push(send({ dispute: dispute().id, annotations, seconds, as_of: asOf }, `your ruling on ${about()}`));
  begin();
}

function draftKey() {
  return `dispute:${dispute().id}`;
}

/** `saved` are the frames that the target has been given already. */
function edit(saved = []) {
  // The editor takes the first frame, and the further ones are saved as they are chosen here.
  const open = merger.open.find(({ part }) => part > 0);
  if (open) return askFor(open);
  const given = merger.sides.flatMap(({ all }) => all).find(({ frame }) => frames[frame]);
  const [annotation = given ?? { target: dispute().target }, ...further] = merger.annotations;
  editor = new Editor({
    sentence: dispute().sentence,
    ...(saved.length ? furtherFrame(saved.at(-1)) : { annotation, frame: frames[annotation.frame] }),
    others: saved.map((each) => each.annotation),
    draftKey: draftKey(),
    finish: (status, edited, wantsFurther) => {
      editor = null;
      const all = status === "approved" ? [...saved, edited] : saved;
      if (wantsFurther) return edit(all);
      const ruled = all.map((each) => each.annotation);
      const kept = further.filter(({ frame }) => ruled.length && ruled.every((each) => each.frame !== frame));
      if (all.length || status === "no_target") return rule([...ruled, ...kept]);
      draw();
    },
  });
  draw();
  editor.show();
}

function goOn() {
  const skipped = disputes.findLast((_, n) => !passed[n]);
  flush().then(() => unsent().length || location.assign(skipped ? `?after=${skipped.id}` : location.href));
}

document.addEventListener("keydown", (event) => {
  const key = keyOf(event);
  if (editor || isNotOurs(event) || (key === "enter" && event.target.matches("a, button"))) return;
  const side = Number(/^Digit([1-9])$/.exec(event.code)?.[1] ?? /^[1-9]$/.exec(key)?.[0]) - 1;
  // Where digits need Shift, it takes the row and not the whole.
  const isWhole = event.shiftKey && !/\d/.test(event.key);
  const action = side >= 0 ? () => (isWhole ? takeAll(side) : take(currentRow(), side)) : ACTIONS[key];
  if (!action || !(dispute() || key === "u" || key === "enter")) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("arrow")) action();
});
keys.onmousedown = (event) => event.preventDefault();
keys.onclick = ({ target, detail }) => detail < 2 && ACTIONS[target.closest("button")?.dataset.key]?.();
begin();
