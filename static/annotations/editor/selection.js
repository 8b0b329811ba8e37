// The words that are selected in the editor. Nothing here talks to the server.
import { covers } from "../marks.js";

export class Selection {
  phrases = []; // the parse's runs, shortest first
  #anchor = null;
  #end = null;
  #smaller = [];
  #isDragging = false;

  constructor(line, target) {
    this.line = line;
    this.target = target; // a function, since the target can change
    line.onmousedown = (event) => this.#onWord(event, (word) => this.#press(word, event.shiftKey));
    line.onmouseover = (event) => {
      this.#isDragging &&= event.buttons === 1;
      if (this.#isDragging) this.#onWord(event, (word) => this.set(this.#anchor, word));
    };
    line.ondblclick = (event) => this.#onWord(event, (word) => this.#selectArgument(word));
  }

  get run() {
    if (this.#anchor === null) return null;
    return [Math.min(this.#anchor, this.#end), Math.max(this.#anchor, this.#end)];
  }

  set(anchor, end = anchor, smaller = []) {
    [this.#anchor, this.#end, this.#smaller] = [anchor, end, smaller];
    this.paint();
  }

  move(by, isExtending) {
    const from = this.#end ?? this.target()[0][0];
    const last = this.line.querySelectorAll(".word").length - 1;
    const to = Math.max(0, Math.min(last, from + by));
    this.set(isExtending ? (this.#anchor ?? to) : to, to);
  }

  grow() {
    if (!this.run) return;
    const [first, last] = this.run;
    const larger = this.phrases.find(([a, b]) => a <= first && last <= b && b - a > last - first);
    if (larger) this.set(...larger, [...this.#smaller, this.run]);
  }

  shrink() {
    if (this.#smaller.length) this.set(...this.#smaller.at(-1), this.#smaller.slice(0, -1));
  }

  paint() {
    const [first, last] = this.run ?? [-1, -1];
    for (const part of this.line.querySelectorAll("[data-word], [data-gap]")) {
      const { word, gap } = part.dataset;
      const isInside = word ? first <= +word && +word <= last : first <= +gap && +gap < last;
      part.classList.toggle("selected", isInside);
    }
  }

  #onWord(event, act) {
    const word = event.target.dataset.word;
    if (word) act(Number(word));
  }

  #press(word, isExtending) {
    this.#isDragging = true;
    this.set(isExtending ? (this.#anchor ?? word) : word, word);
  }

  /** The largest phrase around the word that leaves the target out. */
  #selectArgument(word) {
    const isBeside = (run) => !this.target().some(([first]) => covers([run], first));
    const phrase = this.phrases.findLast((run) => covers([run], word) && isBeside(run));
    if (phrase) this.set(...phrase, [[word, word]]);
  }
}
