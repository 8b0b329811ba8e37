// Deciding on cards, one key each.
import { Editor } from "../annotations/editor/editor.js";
import { touches, wordsOf } from "../annotations/marks.js";
import { el, fill, isNotOurs } from "../common/dom.js";
import { flush, send } from "../common/outbox.js";
import { explain } from "../common/server.js";
import { drafts } from "../common/storage.js";
import { cardElement } from "./card.js";
import { Deck } from "./deck.js";

const [stage, keys, drained, remaining, last, skipped] = ["card", "keys", "drained", "remaining", "last", "skipped"].map(
  (id) => document.getElementById(id),
);
const OUTCOMES = { approved: "Accepted", rejected: "Rejected", skipped: "Skipped", no_target: "No target:", withdrawn: "Removed" };
const deck = new Deck(stage.dataset, show, showFailure);
const decided = [];
let shown = null;
let shownAt = 0;
let editor = null;

const ACTIONS = {
  // Before there is a labeler, a card only names a word: accepting it would save a blank.
  a: () => (shown?.origin === "labeler" && shown.version === null && !shown.proposed ? edit() : decide("approved")),
  r: () => decide("rejected"),
  s: () => decide("skipped"),
  e: edit,
  u: undo,
};

function show() {
  const [card] = deck.cards;
  const isDrained = !card && deck.more === 0;
  const count = deck.cards.length + deck.more;
  if (deck.more !== null) remaining.textContent = count ? `${count.toLocaleString("en")} to go` : "";
  if (isDrained && drained.hidden && decided.length) {
    flush().then(() => document.body.dispatchEvent(new Event("queue-drained")));
  }
  drained.hidden = !isDrained;
  if (card !== shown) {
    [shown, shownAt] = [card, performance.now()];
    if (card && drafts.get(draftKey(card))) return edit();
    draw();
  }
  showKeys();
}

function draw() {
  fill(stage, shown && cardElement(shown, deck.frames, stage.dataset.language, editor?.element));
}

function showKeys() {
  keys.hidden = Boolean(editor) || !(shown || decided.length);
  for (const button of keys.querySelectorAll("button")) {
    button.disabled = button.dataset.key === "u" ? !decided.length : !shown;
  }
}

function showFailure(error) {
  if (shown) return;
  fill(stage, el("p", { className: "notice warning" }, `No card could be loaded. ${explain(error)}`));
}

/** A card to recheck has no proposal, but the `base` revision that it shows. */
function sourceOf({ proposal, origin, base }) {
  return base ? { base } : { proposal, origin };
}

function draftKey(card) {
  return `card:${card.place}`;
}

/** `edited` is the editor's result, if the decision comes from there. */
function decide(status, edited) {
  if (!shown) return;
  const card = deck.take();
  const { sentence, place, proposed = card.annotation } = card;
  const annotation = edited?.annotation ?? (status === "approved" ? card.annotation : proposed);
  const about = `“${wordsOf(sentence, annotation.target)}”`;
  const seconds = (performance.now() - shownAt) / 1000;
  const post = (status, annotation, edited) => {
    const message = { sentence: sentence.id, ...sourceOf(card), status, annotation, seconds };
    return send(message, `your decision on ${about}`, { place, edited });
  };
  // Moving the target to other words says that the proposed word was wrong.
  const isMoved = !annotation.target.some((run) => proposed.target.some((old) => touches(run, old)));
  const tokens = isMoved && !card.base ? [post("rejected", proposed)] : [];
  // Skipping what is approved already must leave it so.
  const isPassed = card.base && status === "skipped";
  if (isPassed) deck.passed.push(card);
  else tokens.unshift(post(status, annotation, edited));
  // An undo brings the card back as it was edited.
  decided.push({ card: status === "approved" && !card.base ? { ...card, proposed, annotation } : card, about, tokens });
  if (status === "skipped" && !isPassed) skipped.hidden = false;
  last.textContent = `${card.base && status === "approved" ? "Kept" : OUTCOMES[status]} ${about}`;
  show();
  scrollTo(0, 0);
}

function undo() {
  if (!decided.length) return;
  const { card, about, tokens } = decided.pop();
  const [restored] = tokens.map((token) => send({ undo: token }, `undoing your decision on ${about}`));
  if (card.base && restored) card.base = restored;
  last.textContent = `Took back ${about}`;
  deck.putBack(card);
  show();
}

function edit() {
  if (!shown) return;
  editor = new Editor({
    sentence: shown.sentence,
    annotation: shown.annotation,
    frame: deck.frames[shown.annotation.frame],
    draftKey: draftKey(shown),
    source: sourceOf(shown),
    finish: (status, edited) => {
      editor = null;
      deck.frames[edited.frame.id] = edited.frame;
      if (status) return decide(status, edited);
      draw();
      showKeys();
    },
  });
  draw();
  showKeys();
  editor.element.focus();
}

document.addEventListener("keydown", (event) => {
  const action = ACTIONS[event.key.toLowerCase()];
  if (editor || !action || isNotOurs(event)) return;
  event.preventDefault();
  if (!event.repeat) action(); // a key held down would decide cards that nobody has read
});
keys.onclick = ({ target }) => ACTIONS[target.closest("button")?.dataset.key]?.();
document.body.addEventListener("jobs-changed", () => deck.refresh());
skipped.onsubmit = (event) => (event.preventDefault(), flush().then(() => skipped.submit()));
flush().then(() => deck.load());
