// The list of sentences. A click on a word opens the editor in the sentence's place.
import { button, el, fill, isNotOurs, pageData } from "../common/dom.js";
import { flush, send, unsent } from "../common/outbox.js";
import { drafts } from "../common/storage.js";
import { Editor } from "./editor/editor.js";
import { covers, directionOf, marked, wordsOf } from "./marks.js";

const { sentences, frames } = pageData() ?? { sentences: [] };
let editor = null;

class Row {
  element = el("article");

  constructor(sentence) {
    this.sentence = sentence;
    this.draw();
  }

  get draft() {
    return drafts.all().find((draft) => draft.sentence === this.sentence.id);
  }

  draw(undo) {
    const { sentence } = this;
    const targets = (isWanted) => sentence.annotations.filter(isWanted).flatMap(({ target }) => target);
    const approved = sentence.annotations.filter(({ status }) => status === "approved");
    const only = approved.length === 1 ? approved[0] : null;
    const classes = {
      known: sentence.known,
      target: targets(({ status }) => status === "approved"),
      "no-target": targets(({ status }) => status === "no_target"),
    };
    const line = el("p", { className: "sentence", dir: directionOf(sentence) }, marked(sentence, only, frames[only?.frame], classes));
    line.onclick = ({ target }) => target.dataset.word && this.openWord(Number(target.dataset.word));
    const complete = el("input", { type: "checkbox", checked: sentence.complete });
    complete.onchange = () => {
      sentence.complete = complete.checked;
      send({ sentence: sentence.id, complete: complete.checked }, "that a sentence is complete");
    };
    const foot = el(
      "div",
      { className: "sentence-foot chips" },
      el("span", {}, sentence.document, sentence.isTest && " · test set"),
      sentence.annotations.map((annotation) => this.chip(annotation)),
      undo && button("link", undo, "Undo that"),
      el("label", { className: "option", title: "No further word here is a target" }, complete, "Complete"),
    );
    fill(this.element, line, foot);
  }

  chip(annotation) {
    const frame = frames[annotation.frame]?.name;
    const state = { no_target: "no target", unfinished: `${frame ?? "no frame"}, unfinished` };
    const text = `${wordsOf(this.sentence, annotation.target)}: ${state[annotation.status] ?? frame}`;
    return button("chip", () => this.open(annotation), text);
  }

  openWord(word) {
    this.open(this.sentence.annotations.find(({ target }) => covers(target, word)), word);
  }

  open(annotation, word) {
    // The clicked sentence stays under the pointer.
    const top = this.element.getBoundingClientRect().top;
    editor?.moveOn();
    scrollBy(0, this.element.getBoundingClientRect().top - top);
    const base = (this.draft?.annotation ?? annotation)?.base;
    const opened = performance.now();
    editor = new Editor({
      sentence: this.sentence,
      annotation,
      word,
      taken: this.sentence.annotations.filter((other) => other.base !== base).flatMap(({ target }) => target),
      frame: frames[annotation?.frame],
      draftKey: this.draft?.draftKey ?? `sentence:${this.sentence.id}`,
      finish: (status, edited) => {
        editor = null;
        if (edited.frame) frames[edited.frame.id] = edited.frame;
        this.draw(status && this.save(status, edited, (performance.now() - opened) / 1000));
      },
    });
    fill(this.element, editor.element);
  }

  /** Returns how to undo it. */
  save(status, edited, seconds) {
    const { sentence } = this;
    const { base, status: _, ...annotation } = edited.annotation;
    const about = `your annotation of “${wordsOf(sentence, annotation.target)}”`;
    const token = send({ sentence: sentence.id, ...edited.source, base, status, annotation, seconds }, about, { edited });
    const before = sentence.annotations.find((other) => other.base === base);
    const others = sentence.annotations.filter((other) => other !== before);
    sentence.annotations = status === "withdrawn" ? others : [...others, { ...annotation, status, base: token }];
    return () => {
      const restored = send({ undo: token }, `undoing ${about}`);
      sentence.annotations = before ? [...others, { ...before, base: restored }] : others;
      this.draw();
    };
  }
}

// Saves that the last page left behind are not in this one yet.
const wasBehind = unsent().length > 0;
const rows = sentences.map((sentence) => new Row(sentence));
document.getElementById("sentences")?.append(...rows.map((row) => row.element));
rows.find((row) => row.draft)?.open();
document.addEventListener("submit", () => editor?.moveOn());
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([target])");
  if (!link || !editor?.isChanged || isNotOurs(event)) return;
  event.preventDefault();
  editor.moveOn();
  flush().then(() => location.assign(link.href)); // so that the next page knows of it
});
if (wasBehind) flush().then(() => unsent().length || location.reload());
