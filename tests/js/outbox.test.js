import assert from "node:assert/strict";
import { webcrypto } from "node:crypto";
import { beforeEach, test } from "node:test";
import { load } from "./load.js";

/** @typedef {{ token: string, sentence?: number, base?: string, undo?: string, assignment?: number }} Message */
/** @typedef {[status: number, body?: object] | "offline"} Answer */

/** As in a browser, the items are this object's own keys. */
class FakeStorage {
  /** @param {string} key */
  getItem(key) {
    return Reflect.get(this, key) ?? null;
  }

  /** @param {string} key @param {string} value */
  setItem(key, value) {
    Reflect.set(this, key, value);
  }

  /** @param {string} key */
  removeItem(key) {
    Reflect.deleteProperty(this, key);
  }
}

/** @type {(message: Message) => Answer} */
let answer;
/** @type {{ url: string, message: Message }[]} */
let requests;
/** @type {Map<object, { callback: () => Promise<void>, delay: number }>} */
let timers;
/** @type {Record<string, (event?: object) => unknown>} */
let listeners;
/** @type {any} */
let page;

/** @param {Record<string, unknown>} values */
function setGlobals(values) {
  for (const [name, value] of Object.entries(values)) {
    Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
  }
}

/** @param {string} url @param {{ body: string }} options */
async function fakeFetch(url, { body }) {
  const message = JSON.parse(body);
  requests.push({ url, message });
  const given = answer(message);
  if (given === "offline") throw new TypeError("Failed to fetch");
  const [status, json = {}] = given;
  return { ok: status === 200, status, json: async () => json };
}

/** @param {() => Promise<void>} callback @param {number} delay */
function fakeSetTimeout(callback, delay) {
  const timer = { callback, delay };
  timers.set(timer, timer);
  return timer;
}

const sentences = () => requests.map(({ message }) => message.sentence);
const delays = () => [...timers.values()].map(({ delay }) => delay);

/**
 * Send the messages, wait until the outbox rests, and return their tokens.
 * @param {...object} messages
 * @returns {Promise<string[]>}
 */
async function send(...messages) {
  const tokens = messages.map((message) => page.send(message, "a decision"));
  await page.flush();
  return tokens;
}

/** Have a save on top of the revision "old" refused, and return its token. */
async function refusedSave() {
  answer = () => [409, { error: "Somebody was quicker.", current: "theirs" }];
  const [token] = await send({ sentence: 1, base: "old" });
  answer = () => [200];
  return token;
}

beforeEach(async () => {
  [answer, requests, timers, listeners] = [() => [200], [], new Map(), {}];
  setGlobals({
    document: { cookie: "", body: { dataset: { projectUrl: "/p/1/", storage: "mia:1:" } } },
    localStorage: new FakeStorage(),
    crypto: webcrypto,
    fetch: fakeFetch,
    setTimeout: fakeSetTimeout,
    clearTimeout: timers.delete.bind(timers),
    addEventListener: Reflect.set.bind(null, listeners),
  });
  page = await load("common/outbox.js");
});

test("decisions are sent in order, once each, and then forgotten", async () => {
  const tokens = await send({ sentence: 1 }, { sentence: 2 }, { sentence: 3 });
  const expected = tokens.map((token, at) => ({ url: "/p/1/decisions/", message: { sentence: at + 1, token } }));
  assert.deepEqual(requests, expected);
  assert.equal(new Set(tokens).size, 3);
  assert.deepEqual([Object.keys(localStorage), delays(), page.outbox.trouble], [[], [], null]);
});

test("a decision keeps its own address and its page's assignment", async () => {
  answer = () => "offline";
  document.body.dataset.assignment = "7";
  const token = page.send({ sentence: 1 }, "a link", { to: "links/" });
  await page.flush();
  delete document.body.dataset.assignment;
  await page.flush();
  assert.deepEqual(requests[1], { url: "/p/1/links/", message: { sentence: 1, assignment: 7, token } });
});

test("without a server, the first decision is tried again under the same token", async () => {
  answer = () => "offline";
  const [first, second] = await send({ sentence: 1 }, { sentence: 2 });
  assert.deepEqual([page.outbox.trouble, page.unsent().length, delays()], ["offline", 2, [1500]]);
  answer = () => [200];
  await [...timers.values()][0].callback();
  assert.deepEqual(requests.map(({ message }) => message.token), [first, first, second]);
  assert.deepEqual([page.outbox.trouble, page.unsent(), delays()], [null, [], []]);
});

test("a new page sends what the last one left, in order, once the browser is online", async () => {
  answer = () => "offline";
  await send({ sentence: 1 }, { sentence: 2 }, { sentence: 3 });
  const reordered = Object.fromEntries(Object.entries(localStorage).reverse());
  setGlobals({ localStorage: Object.assign(new FakeStorage(), reordered) });
  [answer, requests] = [() => [200], []];
  page = await load("common/outbox.js");
  await listeners.online();
  assert.deepEqual([sentences(), page.letters()], [[1, 2, 3], []]);
});

test("one person's decisions are never sent by another", async () => {
  answer = () => "offline";
  await send({ sentence: 1 });
  document.body.dataset.storage = "ben:1:";
  assert.deepEqual((await load("common/outbox.js")).letters(), []);
});

/** @type {[number, string][]} */
const generalTroubles = [[401, "login"], [403, "login"], [404, "stranger"], [507, "full"], [502, "offline"]];
for (const [status, trouble] of generalTroubles) {
  test(`status ${status} holds up everything, and loses nothing`, async () => {
    answer = () => [status];
    await send({ sentence: 1 }, { sentence: 2 });
    assert.deepEqual([page.outbox.trouble, sentences(), page.unsent().length], [trouble, [1], 2]);
  });
}

/** @type {[number, string, number][]} */
const ownTroubles = [[500, "bug", 6000], [403, "rank", 1500]];
for (const [status, trouble, delay] of ownTroubles) {
  test(`the trouble "${trouble}" holds up only what builds on its decision`, async () => {
    answer = ({ sentence }) => (sentence === 1 ? [status, { error: "No." }] : [200]);
    const token = page.send({ sentence: 1 }, "a decision");
    const edit = page.send({ sentence: 2, base: token }, "an edit");
    await send({ undo: edit }, { sentence: 3, on: token }, { sentence: 1 }, { sentence: 4 });
    assert.deepEqual(sentences(), [1, 4]);
    assert.deepEqual([page.outbox.trouble, page.unsent().length, delays()], [trouble, 5, [delay]]);
  });
}

for (const status of [400, 409]) {
  test(`a refusal with status ${status} waits for its author, and holds up nothing`, async () => {
    answer = ({ sentence }) => (sentence === 1 ? [status, { error: "No.", current: "theirs" }] : [200]);
    await send({ sentence: 1 }, { sentence: 2 });
    await page.flush();
    assert.deepEqual([sentences(), page.outbox.trouble, delays()], [[1, 2], null, []]);
    assert.deepEqual(page.letters()[0].refusal, { reason: "No.", current: "theirs" });
    page.discard(page.letters()[0]);
    assert.deepEqual(page.letters(), []);
  });
}

test("insisting puts a refused decision on top of the current revision", async () => {
  const token = await refusedSave();
  await page.insist(page.letters()[0]);
  assert.deepEqual([requests[1].message, page.letters()], [{ sentence: 1, base: "theirs", token }, []]);
});

test("undoing a refused decision forgets both, without asking the server", async () => {
  await send({ undo: await refusedSave() });
  assert.deepEqual([requests.length, page.letters()], [1, []]);
});

test("a correction of a refused decision takes its place and its base", async () => {
  const base = await refusedSave();
  answer = () => "offline";
  const token = page.send({ sentence: 1, base }, "an edit", { edited: { annotation: { base } } });
  await page.flush();
  const [letter, ...others] = page.letters();
  assert.deepEqual(requests[1].message, { sentence: 1, base: "old", token });
  assert.deepEqual([letter.message.base, letter.edited.annotation.base, others], ["old", "old", []]);
});

test("the page hears of the server's remarks, of each change and of other tabs", async () => {
  /** @type {(string | number)[]} */
  const heard = [];
  page.outbox.onRemark = heard.push.bind(heard);
  page.outbox.addEventListener("change", () => heard.push(page.unsent().length));
  answer = () => [200, { remark: "The frame was renamed." }];
  await send({ sentence: 1 });
  assert.deepEqual([...new Set(heard)], [1, "The frame was renamed.", 0]);
  heard.length = 0;
  listeners.storage();
  assert.deepEqual(heard, [0]);
});

test("with the browser's storage full, leaving asks first until the decision is sent", async () => {
  const isLeavingStopped = () => {
    const event = new Event("beforeunload", { cancelable: true });
    listeners.beforeunload(event);
    return event.defaultPrevented;
  };
  localStorage.setItem = () => {
    throw new Error("The quota is exceeded.");
  };
  answer = () => "offline";
  await send({ sentence: 1 });
  assert.equal(isLeavingStopped(), true);
  answer = () => [200];
  await page.flush();
  assert.deepEqual([sentences(), isLeavingStopped()], [[1, 1], false]);
});
