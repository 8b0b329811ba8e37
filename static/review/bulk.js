// Untick the wrong proposals, and accept what is on the screen. Nothing unseen is ever decided.
import { Editor } from "../annotations/editor/editor.js";
import { sourceOf } from "../annotations/editor/suggestion.js";
import { decision, furtherFrame, sendAnswer } from "../annotations/saving.js";
import { el, fill, isNotOurs, keyOf, mayAnnotate, newToken, pageData } from "../common/dom.js";
import { flush, letters, outbox, send } from "../common/outbox.js";
import { ask } from "../common/server.js";
import { drafts } from "../common/storage.js";
import { groupHead, Row, VERDICTS } from "./bulk-rows.js";

const REFILL_BELOW = 30;
const [holder, bar, accept, last, remaining] = ["groups", "keys", "accept", "last", "remaining"].map((id) =>
  document.getElementById(id),
);
const groups = new Map();
const frames = {};
const steps = [];
const rows = () => [...groups.values()].flatMap((group) => group.rows);
const open = () => rows().filter((row) => !row.isDecided);
const later = () => rows().filter((row) => row.isDecided && row.verdict === "l").length;
let [current, editor, total, isLoading] = [null, null, 0, false];
let since = performance.now();

function add(data) {
  const known = new Set([...rows(), ...letters()].flatMap(({ place }) => place));
  Object.assign(frames, data.frames);
  for (const { rows: proposals, ...facts } of data.groups) {
    if (!groups.has(facts.key)) {
      const element = el("section", { className: "group" }, groupHead(facts, frames[facts.frame]));
      groups.set(facts.key, { element: holder.appendChild(element), rows: [] });
    }
    const group = groups.get(facts.key);
    for (const proposal of proposals.filter(({ place }) => !known.has(place))) {
      const row = new Row(proposal, frames, { changed: (row) => (moveTo(row), count()), edit: (row) => edit(row) });
      group.rows.push(row);
      group.element.append(row.element);
    }
  }
  total = data.total;
  show();
}

function show() {
  for (const { element, rows } of groups.values()) {
    for (const row of rows) row.element.hidden = row.isDecided;
    element.hidden = rows.every((row) => row.isDecided);
  }
  remaining.textContent = total > 0 ? `${total.toLocaleString("en")} to go` : "";
  document.getElementById("drained").hidden = open().length > 0;
  holder.hidden = !open().length;
  document.getElementById("later").hidden = !later();
  count();
}

/** Those that can be read whole between the top of the window and the keys. */
function onScreen() {
  const floor = Math.min(bar.hidden ? Infinity : bar.getBoundingClientRect().top, innerHeight);
  const ceiling = Math.max(0, document.getElementById("unsaved").getBoundingClientRect().bottom);
  return open().filter(({ element }) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= ceiling - 2 && bottom <= floor + 2;
  });
}

function count() {
  bar.hidden = Boolean(editor) || !(open().length || steps.length);
  const seen = new Set(onScreen());
  for (const row of open()) row.element.classList.toggle("on-screen", seen.has(row));
  if (!editor && seen.size && !seen.has(current)) moveTo([...seen][0]); // the keys act on what can be seen
  const having = (isWanted) => [...seen].filter(({ verdict }) => isWanted(VERDICTS[verdict].status)).length;
  const [right, wrong] = [
    having((status) => status === "approved"),
    having((status) => status && status !== "approved"),
  ];
  accept.lastElementChild.textContent = `Accept ${right} on screen${wrong ? `, reject ${wrong}` : ""}`;
  accept.disabled = !seen.size;
  bar.querySelector("[data-key=u]").disabled = !steps.length;
}

function moveTo(row) {
  current?.element.classList.remove("current");
  current = row;
  current?.element.classList.add("current");
}

function step(by) {
  const next = open()[open().indexOf(current) + by];
  if (next) moveTo(next);
  current?.element.scrollIntoView({ block: "nearest" });
}

function elapsed() {
  const before = since;
  since = performance.now();
  return (since - before) / 1000;
}

function shownOf(proposal, status) {
  const annotation = (status !== "approved" && proposal.proposed) || proposal.annotation;
  return { annotation, source: sourceOf(proposal), seen: proposal.sentence };
}

function decideAll() {
  const seen = onScreen();
  const judged = seen.filter(({ verdict }) => VERDICTS[verdict].status);
  if (!seen.length) return;
  const seconds = elapsed() / seen.length;
  const decisions = judged.map(({ proposal, verdict }) => {
    const { status, reason } = VERDICTS[verdict];
    return decision(status, shownOf(proposal, status), { reason, seconds, token: newToken() });
  });
  const place = judged.map((row) => row.place);
  settle(seen, judged.length ? [send({ decisions }, `your decisions on ${judged.length} proposals`, { place })] : []);
}

function settle(decided, tokens) {
  for (const row of decided) row.setDecided(true);
  total -= decided.length;
  steps.push({ decided, tokens });
  last.textContent = "";
  show();
  if (open().length < REFILL_BELOW) refill();
}

async function refill() {
  if (isLoading) return;
  isLoading = true;
  await flush();
  // Rows that were left for later stay in the queue, and the next ones lie behind them.
  const query = new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(location.search)), more: later() });
  await ask(`bulk/?${query}`).then(
    (data) => add({ ...data, total: data.total - later() }),
    () => {},
  );
  isLoading = false;
}

function undo() {
  if (!steps.length) return;
  const { decided, tokens } = steps.pop();
  for (const token of tokens.toReversed()) send({ undo: token }, "undoing your last decisions");
  for (const row of decided) row.setDecided(false);
  total += decided.length;
  show();
  decided[0].element.scrollIntoView({ block: "nearest" });
  moveTo(decided[0]);
  count();
}

function edit(row, start, tokens = []) {
  editor?.moveOn();
  const { proposal, place } = row;
  moveTo(row);
  editor = new Editor({
    sentence: proposal.sentence,
    ...(start ?? {
      annotation: proposal.annotation,
      frame: frames[proposal.annotation.frame],
      source: sourceOf(proposal),
    }),
    others: start ? [start.annotation] : [],
    draftKey: `card:${place}`,
    finish: (status, edited, wantsFurther) => {
      editor = null;
      if (status) tokens.push(...sendAnswer(status, edited, shownOf(proposal), { seconds: elapsed() }, place));
      if (!start) row.keep(status, edited);
      if (wantsFurther) return edit(row, furtherFrame(edited), tokens);
      row.draw();
      if (tokens.length) settle([row], tokens);
      count();
    },
  });
  fill(row.element, editor.element);
  editor.show();
  count();
}

const judge = (verdict) => () => current?.isDecided === false && current.judge(verdict);
const ACTIONS = {
  a: decideAll,
  e: () => current?.isDecided === false && edit(current),
  u: undo,
  " ": () => judge(current?.verdict === "a" ? "r" : "a")(),
  ...Object.fromEntries([..."rftpl"].map((verdict) => [verdict, judge(verdict)])),
  arrowup: () => step(-1),
  arrowdown: () => step(1),
};

document.addEventListener("keydown", (event) => {
  const key = keyOf(event);
  if (!mayAnnotate) return;
  if (editor || !ACTIONS[key] || isNotOurs(event) || (key === " " && event.target.matches("button, input, summary")))
    return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("arrow")) ACTIONS[key]();
});
bar.onclick = (event) => {
  const button = event.target.closest("button");
  if (event.detail) button?.blur(); // or Space would press it again
  if (event.detail < 2) ACTIONS[button?.dataset.key]?.(); // a double click would take an unread screen
};
for (const name of ["scroll", "resize"]) addEventListener(name, count, { passive: true });
const leftOut = el("p", { className: "notice warning", role: "alert" });
outbox.onRemark = (text) => {
  last.textContent = text;
  if (text.includes(" Left out ")) holder.before(Object.assign(leftOut, { textContent: text }));
};
add(pageData());
const drafted = open().find(({ place }) => drafts.get(`card:${place}`));
if (drafted) edit(drafted);
