/** This person's notes on this project, kept in the browser across reloads and shared by tabs. */
export class Shelf extends EventTarget {
  #prefix;
  #overflow = new Map(); // what the browser refused to store lasts as long as the page

  constructor(name) {
    super();
    this.#prefix = `${document.body.dataset.storage}${name}:`;
  }

  get isDurable() {
    return this.#overflow.size === 0;
  }

  get(key) {
    return this.#overflow.get(key) ?? JSON.parse(localStorage.getItem(this.#prefix + key));
  }

  all() {
    const stored = Object.keys(localStorage)
      .filter((key) => key.startsWith(this.#prefix))
      .map((key) => key.slice(this.#prefix.length));
    const keys = new Set([...stored, ...this.#overflow.keys()]);
    return [...keys].map((key) => this.get(key)).filter(Boolean);
  }

  put(key, value) {
    try {
      localStorage.setItem(this.#prefix + key, JSON.stringify(value));
      this.#overflow.delete(key);
    } catch {
      this.#overflow.set(key, value);
    }
    this.dispatchEvent(new Event("change"));
  }

  remove(key) {
    localStorage.removeItem(this.#prefix + key);
    this.#overflow.delete(key);
    this.dispatchEvent(new Event("change"));
  }
}

/** What is in an editor and not saved yet. */
export const drafts = new Shelf("draft");
