// Decisions wait here, in order, until the server has them. Each has a token, so sending one
// twice, or from two tabs, does no harm. Only its author throws one away.
import { newToken } from "./dom.js";
import { ask } from "./server.js";
import { Shelf } from "./storage.js";

const RETRY_AFTER = 1500;
const OWN_TROUBLES = ["bug", "rank"]; // of one letter, which holds up only those that build on it
const shelf = new Shelf("outbox");
let flushing = null;
let retry;
let clock = 0;

/** Fires "change", and calls `onRemark` if the server has one. `trouble` is a key of the advice in save-state.js, or null. */
export const outbox = Object.assign(new EventTarget(), { trouble: null });

export function letters() {
  return shelf.all().sort((a, b) => a.time - b.time);
}

export function unsent() {
  return letters().filter((letter) => !letter.refusal);
}

/**
 * `about` names the decision to its author, and `place` to the queues. `edited` lets the editor
 * take it up again if it is refused. It goes `to` that address. Returns its token.
 */
export function send(message, about, { place, edited, to } = {}) {
  const token = newToken();
  clock = Math.max(clock + 1, Date.now());
  // What is saved on a page of handed-out work belongs to that, however late it arrives.
  const assignment = Number(document.body.dataset.assignment) || undefined;
  shelf.put(token, { message: { ...message, assignment, token }, about, place, edited, to, time: clock });
  announce();
  flush();
  return token;
}

/** Put a refused decision on top of the one that it clashed with. */
export function insist({ refusal, ...letter }) {
  shelf.put(letter.message.token, { ...letter, message: { ...letter.message, base: refusal.current } });
  return flush();
}

export function discard(letter) {
  shelf.remove(letter.message.token);
  announce();
}

/** Resolves once everything is sent, or sending has failed for now. */
export function flush() {
  clearTimeout(retry);
  flushing ??= deliverAll().finally(() => {
    flushing = null;
    if (unsent().length) retry = setTimeout(flush, outbox.trouble ? RETRY_AFTER * (outbox.trouble === "bug" ? 4 : 1) : 0);
  });
  return flushing;
}

async function deliverAll() {
  const held = [];
  let own = null;
  const isHeld = ({ message }) => held.some(({ token }) => token === message.token);
  for (let letter; (letter = unsent().find((each) => !isHeld(each)));) {
    const { message } = letter;
    const trouble = held.some((earlier) => buildsOn(message, earlier)) ? own : await deliver(letter);
    if (OWN_TROUBLES.includes(trouble)) {
      own = trouble;
      held.push(message);
    }
    outbox.trouble = trouble ?? own;
    announce();
    if (outbox.trouble !== own) return;
  }
  outbox.trouble = own;
  announce();
}

function buildsOn({ base, undo, on, sentence }, earlier) {
  return [base, undo, on].includes(earlier.token) || (sentence && sentence === earlier.sentence);
}

async function deliver(letter) {
  const { undo, token } = letter.message;
  if (undo && shelf.get(undo)?.refusal) {
    // What was never stored is undone by forgetting it.
    [undo, token].forEach((key) => shelf.remove(key));
    return null;
  }
  const refused = shelf.get(letter.message.base);
  if (refused?.refusal) {
    // This is a correction of a refused save, and takes its place.
    letter.message.base = refused.message.base;
    if (letter.edited) letter.edited.annotation.base = refused.message.base;
    shelf.put(token, letter);
    shelf.remove(refused.message.token);
  }
  try {
    const { remark } = await ask(letter.to ?? "decisions/", JSON.stringify(letter.message));
    shelf.remove(letter.message.token);
    if (remark) outbox.onRemark(remark);
  } catch (error) {
    if (error.status === 403 && error.answer.error) return "rank";
    if ([401, 403].includes(error.status)) return "login";
    if (error.status === 404) return "stranger";
    if (error.status === 500) return "bug";
    if (error.status === 507) return "full";
    if (![400, 409].includes(error.status)) return "offline";
    const refusal = { reason: error.message, current: error.answer.current };
    shelf.put(letter.message.token, { ...letter, refusal });
  }
  return null;
}

function announce() {
  outbox.dispatchEvent(new Event("change"));
}

addEventListener("storage", announce);
addEventListener("online", flush);
addEventListener("beforeunload", (event) => shelf.isDurable || event.preventDefault());
