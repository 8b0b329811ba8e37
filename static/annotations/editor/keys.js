// What each key does in the editor.
import { isTyping, keyOf, mayAnnotate } from "../../common/dom.js";
import { commandsOf } from "./commands.js";

const ALIASES = { ArrowUp: "↑", ArrowDown: "↓", Backspace: "⌫", Delete: "⌫" };
const SCROLLING = { ArrowUp: -1, ArrowDown: 1 };

/** Nothing for a key that belongs to the browser or to a form control. */
export function nameOfKey(event) {
  const { key, target } = event;
  if (key === "Escape") return !event.isComposing && key;
  if (isTyping(event) || (event.altKey && !event.getModifierState("AltGraph"))) return null;
  if (event.ctrlKey || event.metaKey) return { z: event.shiftKey ? "Ctrl Y" : "Ctrl Z", y: "Ctrl Y" }[keyOf(event)];
  if (key === "Enter" || key === " ") return !target.matches("button, a, summary, input") && key;
  return key.length === 1 ? keyOf(event) : (key.startsWith("Arrow") || key in ALIASES) && key;
}

export class Keys {
  #isLed = false; // a full stop has come, and a command's letter follows
  #ahead = null; // keys that came before the word's frames and phrases did

  constructor(editor, signal) {
    this.editor = editor;
    document.addEventListener("keydown", (event) => this.#take(event), { signal });
    editor.element.addEventListener("mousedown", () => this.#lead(false));
    this.signal = signal;
  }

  #take(event) {
    const { editor } = this;
    const key = nameOfKey(event);
    if (!key) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (event.repeat && !/^(Arrow|Ctrl)/.test(key)) return;
    const needsPhrases = Number(key) > editor.numbers.length && !this.#isLed && !editor.isLinking;
    const needsAnswer = key !== "Escape" && (!editor.work.frame || needsPhrases);
    if (editor.loading && needsAnswer && !this.#ahead) {
      this.#ahead = [];
      editor.loading.then(() => this.#catchUp());
    }
    if (this.#ahead && key !== "Escape") this.#ahead.push([key, event.shiftKey]);
    else this.#act(key, event.shiftKey, event.target);
  }

  #catchUp() {
    const keys = this.#ahead;
    this.#ahead = null;
    for (const [key, isShifted] of keys) if (!this.signal.aborted) this.#act(key, isShifted);
  }

  #lead(isLed) {
    this.#isLed = isLed;
    this.editor.element.classList.toggle("leading", isLed);
  }

  #act(key, isShifted, target) {
    const { editor } = this;
    const { work, selection, overlay } = editor;
    const command = (name) =>
      Object.values(commandsOf(editor))
        .flat()
        .find((each) => each.key === name && !each.isOff)
        ?.act();
    const wasLed = this.#isLed;
    this.#lead(key === "." && !wasLed);
    if (wasLed) return command(`.${key}`);
    if (editor.isLinking && overlay.press(key, isShifted)) return;
    if (key === "Escape") return editor.escape(target);
    if (overlay?.scroll && key in SCROLLING) return overlay.scroll(SCROLLING[key]);
    if (!mayAnnotate) return;
    if (key === " ") return editor.takeSuggestion();
    if (key === "/") return editor.openChooser(true);
    if (/^\d$/.test(key)) return overlay ? overlay.pick?.(Number(key)) : editor.selectNumber(Number(key));
    if (overlay?.type && /^\p{L}$/u.test(key)) return overlay.type(isShifted ? key.toUpperCase() : key);
    if (overlay?.input && key === "ArrowDown") return overlay.input.focus();
    const role = (!overlay || editor.isLinking) && work.frame?.roles.find((role) => role.key === key);
    if (role) return editor.press(role, isShifted);
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by) return selection.move(selection.line.dir === "rtl" ? -by : by, isShifted);
    command(ALIASES[key] ?? key);
  }
}
