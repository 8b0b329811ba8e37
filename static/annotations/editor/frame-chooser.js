// The frames of a word, by number; any other frame by typing; a new one if there is none.
import { button, el, fill, kbd, onEnter } from "../../common/dom.js";
import { ask, explain } from "../../common/server.js";

export class FrameChooser {
  #list = el("div", { className: "frame-choices" });
  #options = [];
  #search = Promise.resolve();

  /** A choice is {frame, unit?, target?}. */
  constructor(choices, choose, complain) {
    Object.assign(this, { choices, choose, complain });
    this.input = el("input", {
      type: "search",
      placeholder: choices.length ? "Another frame: type its name" : "Type a frame’s name, a word that evokes it, or a name for a new frame",
      ariaLabel: "Find a frame",
      oninput: () => (this.#search = this.#find(this.input.value.trim())),
      onkeydown: onEnter(() => this.#search.then(() => this.#pickFirst())),
    });
    this.element = el("div", { className: "stack" }, this.input, this.#list);
    this.#offer(choices);
  }

  /** The word's own frames can arrive after the chooser has opened. */
  setChoices(choices) {
    this.choices = choices;
    if (!this.input.value.trim()) this.#offer(choices);
  }

  pick(number) {
    this.#options[number - 1]?.click();
  }

  /** A typing slip must not become a frame: creating one takes a second Enter. */
  #pickFirst() {
    const [first] = this.#options;
    if (first?.classList.contains("creates")) first.focus();
    else first?.click();
  }

  async #find(query) {
    if (!query) return this.#offer(this.choices);
    try {
      const { frames } = await ask(`lexicon/search/?${new URLSearchParams({ q: query })}`);
      if (query !== this.input.value.trim()) return;
      const name = query.split(/\s+/).join("_");
      const exists = frames.some((frame) => frame.name.toLowerCase() === name.toLowerCase());
      this.#offer(frames.map((frame) => ({ frame })), exists ? null : name);
    } catch (error) {
      this.complain(explain(error));
    }
  }

  #offer(choices, newName) {
    const isTyping = this.input.value.trim() !== "";
    const key = (n) => (isTyping ? n === 0 && "Enter" : n < 9 && String(n + 1));
    const option = (n, onclick, ...parts) =>
      button("frame-choice", onclick, key(n) ? kbd(key(n)) : el("span"), parts);
    this.#options = choices.map(({ frame, unit }, n) =>
      option(
        n,
        () => this.choose(choices[n]),
        el("span", {}, el("strong", {}, frame.name), unit && ` · ${unit}`),
        el("span", { className: "muted small", title: frame.definition }, frame.definition),
      ),
    );
    if (newName) {
      const text = el("span", {}, `Create the new frame “${newName}”`);
      this.#options.push(option(choices.length, () => this.#create(newName), text));
      this.#options.at(-1).classList.add("creates");
    }
    fill(this.#list, this.#options);
  }

  async #create(name) {
    try {
      this.choose({ frame: await ask("lexicon/frames/", new URLSearchParams({ name })) });
    } catch (error) {
      this.complain(explain(error));
    }
  }
}
