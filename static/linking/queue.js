// Linking the open DNIs, one key each.
import { nameOfKey } from "../annotations/editor/keys.js";
import { Linking } from "../annotations/linking/linking.js";
import { roleOf } from "../annotations/marks.js";
import { el, fill } from "../common/dom.js";
import { flush, send } from "../common/outbox.js";
import { explain } from "../common/server.js";
import { Deck } from "../review/deck.js";

const [stage, keys, drained, remaining, last] = ["card", "keys", "drained", "remaining", "last"].map((id) =>
  document.getElementById(id),
);
const deck = new Deck("links", show, showFailure);
const decided = [];
let shown = null;
let shownAt = 0;
let linking = null;

const ACTIONS = { s: skip, u: undo };

function show() {
  const [card] = deck.cards;
  const count = deck.cards.length + deck.more;
  if (deck.more !== null) remaining.textContent = count ? `${count.toLocaleString("en")} to go` : "";
  drained.hidden = Boolean(card) || deck.more !== 0;
  document.getElementById("passed").hidden = !deck.passed.length;
  document.getElementById("none").hidden = deck.passed.length > 0;
  if (card !== shown) {
    [shown, shownAt] = [card, performance.now()];
    linking = card && linkingOf(card);
    fill(stage, card && el("article", { className: "card panel" }, head(card), linking.element));
    linking?.show();
  }
  keys.hidden = !(shown || decided.length);
  for (const button of keys.querySelectorAll("button"))
    button.disabled = button.dataset.key === "u" ? !decided.length : !shown;
}

function showFailure(error) {
  if (!shown) fill(stage, el("p", { className: "notice warning" }, `No card could be loaded. ${explain(error)}`));
}

function linkingOf(card) {
  const frame = deck.frames[card.frame];
  const { context, base } = card;
  const chained = () => deck.refresh(); // the cards behind it have the chains as they were
  return new Linking({ frame, role: roleOf(frame, card.role), context, query: { base }, decide, chained });
}

function head({ frame, unit, sentence, context: { document: source } }) {
  const href = `${document.body.dataset.projectUrl}texts/${source.id}/?sentence=${sentence}`;
  return el(
    "div",
    { className: "card-head" },
    el("strong", {}, el("bdi", {}, deck.frames[frame].name)),
    el(
      "span",
      { className: "muted small" },
      unit && [" · ", el("bdi", {}, unit)],
      " · ",
      el("a", { href, title: "Show it in its document" }, el("bdi", {}, source.name)),
    ),
  );
}

function nameOf(card) {
  return roleOf(deck.frames[card.frame], card.role).name;
}

function post(card, message, about) {
  return send({ role: card.role, ...message }, about, { place: card.place, to: "links/decisions/" });
}

function decide({ link, unrecoverable, antecedent }) {
  const seconds = (performance.now() - shownAt) / 1000;
  const token = post(shown, { base: shown.base, link, unrecoverable, seconds }, `your link for ${nameOf(shown)}`);
  goOn(token, unrecoverable ? `${nameOf(shown)} is not recoverable` : `Linked ${nameOf(shown)} to “${antecedent}”`);
}

function skip() {
  if (!shown) return;
  deck.passed.push(shown);
  goOn(null, `Skipped ${nameOf(shown)}`);
}

function goOn(token, news) {
  decided.push({ card: deck.take(), token });
  last.textContent = news;
  show();
  scrollTo(0, 0);
}

function undo() {
  if (linking?.chaining.canUndo) return linking.press("Ctrl Z");
  if (!decided.length) return;
  const { card, token } = decided.pop();
  // Not by its revision, since another role of the annotation may have been linked since.
  const reopening = { undo: token, base: token, link: [], unrecoverable: false };
  if (token) post(card, reopening, `undoing your link for ${nameOf(card)}`);
  else deck.passed.pop();
  last.textContent = `Back to ${nameOf(card)}`;
  deck.putBack(card);
  show();
}

document.addEventListener("keydown", (event) => {
  const key = nameOfKey(event);
  // A key held down would decide cards that nobody has read.
  if (!key || (event.repeat && !key.startsWith("Arrow"))) return;
  if (ACTIONS[key]) ACTIONS[key]();
  else if (!linking?.press(key, event.shiftKey)) return;
  event.preventDefault();
});
keys.onmousedown = (event) => event.preventDefault();
keys.onclick = ({ target, detail }) => detail < 2 && ACTIONS[target.closest("button")?.dataset.key]?.();
document.body.addEventListener("jobs-changed", () => deck.refresh());
flush().then(() => deck.load());
