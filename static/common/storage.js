/** This person's notes on this project, kept in the browser across reloads and shared by tabs. */
export class Shelf {
  #prefix;
  #overflow = new Map(); // what the browser refused to store lasts as long as the page

  constructor(name) {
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
  }

  remove(key) {
    localStorage.removeItem(this.#prefix + key);
    this.#overflow.delete(key);
  }
}
