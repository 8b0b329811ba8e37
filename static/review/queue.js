// Deciding on cards, one key each.
import { Editor } from "../annotations/editor/editor.js";
import { numbered } from "../annotations/marks.js";
import { wordsOf } from "../annotations/runs.js";
import { furtherFrame, REASONS, sendAnswer } from "../annotations/saving.js";
import { el, fill, isNotOurs, keyOf, mayAnnotate } from "../common/dom.js";
import { flush, send } from "../common/outbox.js";
import { explain } from "../common/server.js";
import { drafts } from "../common/storage.js";
import { cardElement } from "./card.js";
import { Deck } from "./deck.js";

const [stage, keys, drained, remaining, last, skipped] = [
  "card",
  "keys",
  "drained",
  "remaining",
  "last",
  "skipped",
].map((id) => document.getElementById(id));
const OUTCOMES = {
  approved: "Accepted",
  rejected: "Rejected",
  skipped: "Skipped",
  no_target: "No target:",
  withdrawn: "Removed",
};
const deck = new Deck(stage.dataset.queue, show, showFailure);
const decided = [];
let shown = null;
let shownAt = 0;
let editor = null;

const ACTIONS = {
  // Before there is a labeler, a card only names a word: accepting it would save a blank.
  a: () => (shown?.origin === "labeler" && shown.version === null && !shown.proposed ? edit() : decide("approved")),
  r: () => decide("rejected"),
  ...Object.fromEntries(
    Object.entries(REASONS).map(([key, { status, reason }]) => [key, () => decide(status, { reason })]),
  ),
  s: () => decide("skipped"),
  e: () => edit(),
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
  fill(stage, shown && cardElement(shown, deck.frames, editor?.element));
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
function sourceOf({ proposal, origin, model, base }) {
  return base ? { base } : { proposal, origin, model };
}

function draftKey(card) {
  return `card:${card.place}`;
}

/** `edited` is the editor's result, if the decision comes from there. Returns its tokens. */
function post(status, { edited, reason } = {}) {
  const { sentence, place, annotation, proposed = annotation, base } = shown;
  const own = { annotation: status === "approved" ? annotation : proposed, source: sourceOf(shown), seen: sentence };
  const seconds = (performance.now() - shownAt) / 1000;
  shownAt = performance.now();
  return sendAnswer(status, edited ?? own, !base && { ...own, annotation: proposed }, { seconds, reason }, place);
}

function decide(status, { edited, reason, tokens } = {}) {
  if (!shown) return;
  // Skipping what is approved already must leave it so.
  const isPassed = shown.base && status === "skipped";
  tokens ??= isPassed ? [] : post(status, { edited, reason });
  const card = deck.take();
  const { annotation } = edited ?? card;
  const about = `“${wordsOf(edited?.seen ?? card.sentence, annotation.target)}”`;
  if (isPassed) deck.passed.push(card);
  // An undo brings the card back as it was edited.
  const isKept =
    status === "approved" && !card.base && (edited?.seen ?? card.sentence).edition === card.sentence.edition;
  decided.push({
    card: isKept ? { ...card, proposed: card.proposed ?? card.annotation, annotation } : card,
    about,
    tokens,
  });
  if (status === "skipped" && !isPassed) skipped.hidden = false;
  last.textContent = `${card.base && status === "approved" ? "Kept" : OUTCOMES[status]} ${about}`;
  show();
  scrollTo(0, 0);
}

function undo() {
  if (!decided.length) return;
  const { card, about, tokens } = decided.pop();
  const restored = tokens.toReversed().map((token) => send({ undo: token }, `undoing your decision on ${about}`));
  if (card.base && restored.length) card.base = restored.at(-1);
  last.textContent = `Took back ${about}`;
  deck.putBack(card);
  show();
}

/** `saved` are the frames that its target has been given already, with their `tokens`. */
function edit(saved = [], tokens = []) {
  if (!shown) return;
  const start = { annotation: shown.annotation, frame: deck.frames[shown.annotation.frame], source: sourceOf(shown) };
  editor = new Editor({
    sentence: shown.sentence,
    ...(saved.length ? furtherFrame(saved.at(-1)) : start),
    others: saved.map(({ annotation }) => annotation),
    draftKey: draftKey(shown),
    finish: (status, edited, wantsFurther) => {
      editor = null;
      deck.frames[edited.frame.id] = edited.frame;
      const all = status ? [...tokens, ...post(status, { edited })] : tokens;
      if (wantsFurther) return edit([...saved, edited], all);
      if (all.length) return decide(saved.length ? "approved" : status, { edited: saved[0] ?? edited, tokens: all });
      draw();
      showKeys();
    },
  });
  draw();
  showKeys();
  editor.show();
}

document.addEventListener("keydown", (event) => {
  const key = keyOf(event);
  const isNumbered = shown && numbered(shown.annotation)[Number(key) - 1];
  const action = isNumbered ? () => (edit(), editor.selectNumber(Number(key))) : ACTIONS[key];
  if (editor || !mayAnnotate || !action || isNotOurs(event)) return;
  event.preventDefault();
  if (!event.repeat) action(); // a key held down would decide cards that nobody has read
});
// The second click of a double one would decide a card that nobody has read.
keys.onclick = ({ target, detail }) => detail < 2 && ACTIONS[target.closest("button")?.dataset.key]?.();
document.body.addEventListener("jobs-changed", () => deck.refresh());
skipped.onsubmit = (event) => (event.preventDefault(), flush().then(() => skipped.submit()));
flush().then(() => deck.load());
