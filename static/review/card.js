// One proposal: the seed above the new sentence, and the alignment beneath.
import { definitionOf, directionOf, marked } from "../annotations/marks.js";
import { el } from "../common/dom.js";

const MEASURES = {
  projection: () => "Similarity to the seed",
  labeler: (card) => `Labeler version ${card.version} · confidence`,
  import: () => "Imported proposal, confidence",
};
const SMALLEST_SCALE = 0.8; // narrower than that, the drawing scrolls instead

/** `editor` takes the new sentence's place. */
export function cardElement(card, frames, language, editor) {
  const frame = frames[card.annotation.frame];
  const line = ({ sentence, annotation }) =>
    el("p", { className: "sentence", lang: language, dir: directionOf(sentence) }, marked(sentence, annotation, frames[annotation.frame]));
  const row = (name, content) =>
    el("div", { className: `card-row ${name}` }, el("span", {}, name), content);
  return el(
    "article",
    { className: "card panel" },
    head(card, frame),
    !editor && definitionOf(frame),
    card.seed && row("seed", line(card.seed)),
    row("new", editor ?? line(card)),
    card.drawing && drawing(card.drawing),
  );
}

function head(card, frame) {
  const { confidence } = card;
  return el(
    "div",
    { className: "card-head spread" },
    el(
      "span",
      {},
      el("strong", {}, el("bdi", {}, frame.name)),
      [card.annotation.unit, card.document].map((text) => el("span", { className: "muted small" }, " · ", el("bdi", {}, text))),
    ),
    confidence !== null &&
      el(
        "span",
        { className: "muted small" },
        `${MEASURES[card.origin](card)} `,
        el("b", { className: "confidence" }, confidence.toFixed(2)),
        el("progress", { ariaHidden: true, value: confidence }),
      ),
  );
}

function drawing(markup) {
  const holder = el("div", { innerHTML: markup }); // escaped by the server's template
  const svg = holder.firstElementChild;
  const minWidth = `${SMALLEST_SCALE * svg.getAttribute("width")}px`;
  Object.assign(svg.style, { minWidth, maxWidth: "100%", height: "auto" });
  const legend = "Seed above, new sentence below. Numbers: how alike the linked words are. Solid arrows: edges that match.";
  return el("figure", { className: "drawing" }, holder, el("figcaption", {}, legend));
}
