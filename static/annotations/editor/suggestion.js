// The labeler's suggestion for the open word, beneath the editor.
import { button, el, kbd } from "../../common/dom.js";
import { sentenceElement } from "../marks.js";

export function suggestionElement(sentence, { annotation, frame, confidence }, take) {
  const sureness = confidence === null ? "" : `, with ${Math.round(100 * confidence)}% confidence`;
  const about = el("span", {}, "The labeler suggests ", el("b", {}, frame.name), sureness);
  return el(
    "div",
    { className: "suggestion" },
    el("div", { className: "spread small muted" }, about, button("small", take, kbd("Space"), " Use it")),
    sentenceElement(sentence, annotation, frame),
  );
}

/** What a save names, so that it keeps the suggestion's origin and score. */
export function sourceOf({ proposal, origin, model, receipt }) {
  return receipt ? { receipt } : { proposal, origin, model };
}
