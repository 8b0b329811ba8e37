import { directionOf, marked } from "../annotations/marks.js";
import { fill, pageData } from "../common/dom.js";

function draw() {
  const data = pageData();
  document.querySelectorAll("[data-seed]").forEach((line, number) => {
    const { sentence, annotation } = data.seeds[number];
    line.dir = directionOf(sentence);
    fill(line, marked(sentence, annotation, data.frames[annotation.frame]));
  });
}

document.body.addEventListener("htmx:afterSwap", ({ target }) => target.id === "live" && draw());
draw();
