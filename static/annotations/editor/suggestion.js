// The labeler's suggestion for the open word, beneath the editor.
import { button, el, kbd } from "../../common/dom.js";
import { directionOf, marked } from "../marks.js";

export function suggestionElement(sentence, { annotation, frame, confidence }, take) {
  const about = ["The labeler suggests ", el("b", {}, frame.name), `, with ${Math.round(100 * confidence)}% confidence`];
  return el(
    "div",
    { className: "suggestion" },
    el("div", { className: "spread small muted" }, el("span", {}, about), button("", take, kbd("Space"), " Use it")),
    el("p", { className: "sentence", dir: directionOf(sentence) }, marked(sentence, annotation, frame)),
  );
}
