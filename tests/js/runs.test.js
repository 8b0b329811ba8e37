import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./load.js";

const runs = await load("annotations/runs.js");

/**
 * Build a sentence as the server sends it, in which each word has the gap that follows it.
 * @param {string} marked The text, with "|" between words that no space parts.
 */
function sentenceOf(marked, start = 0) {
  return { start, words: [...marked.matchAll(/([^ |]+)\|?( *)/g)].map(([, word, gap]) => [word, gap]) };
}

const sale = sentenceOf("Mia sold  the 🚲|.");
const compound = sentenceOf("Der Radverkauf lief");

test("words are laid out in code points, whatever their gaps", () => {
  const { letters, words } = runs.layoutOf(sale);
  assert.equal(letters.join(""), "Mia sold  the 🚲.");
  assert.deepEqual(words, [[0, 3], [4, 8], [10, 13], [14, 15], [15, 16]]);
});

test("a sentence whose words are replaced is laid out again", () => {
  const sentence = sentenceOf("a b");
  assert.deepEqual(runs.spanOf(sentence, [1, 1]), [2, 3]);
  sentence.words = sentenceOf("aaa b").words;
  assert.deepEqual(runs.spanOf(sentence, [1, 1]), [4, 5]);
});

test("a run of whole words has two numbers, and a part of a word has four", () => {
  assert.deepEqual(runs.runOf(sale, [10, 15]), [2, 3]);
  assert.deepEqual(runs.runOf(compound, [4, 7]), [1, 1, 0, 7]);
  assert.deepEqual(runs.runOf(compound, [7, 17]), [1, 2, 3, 2]);
});

test("the spaces at the edges of a span belong to no run", () => {
  assert.deepEqual(runs.runOf(sale, [3, 10]), [1, 1]);
});

test("every span that begins and ends in a word comes back from its run", () => {
  const letters = [..."Mia sold  the 🚲."];
  const inWords = [...letters.keys()].filter((at) => letters[at] !== " ");
  for (const from of inWords) {
    for (const last of inWords.filter((at) => at >= from)) {
      assert.deepEqual(runs.spanOf(sale, runs.runOf(sale, [from, last + 1])), [from, last + 1]);
    }
  }
});

test("a link counts in the document, and gives runs only in its own sentence", () => {
  const later = sentenceOf("Mia sold it", 100);
  assert.deepEqual(runs.runsOfLink(later, [[100, 103], [109, 111]]), [[0, 0], [2, 2]]);
  assert.deepEqual(runs.runsOfLink(later, [[90, 100], [103, 104], [111, 120]]), []);
});

test("spans that only touch do not overlap, and a span contains itself", () => {
  assert.equal(runs.overlap([0, 3], [3, 5]), false);
  assert.equal(runs.overlap([3, 5], [0, 3]), false);
  assert.equal(runs.overlap([0, 4], [3, 5]), true);
  assert.equal(runs.contains([0, 4], [0, 4]), true);
  assert.equal(runs.contains([0, 4], [3, 5]), false);
  assert.equal(runs.contains([1, 4], [0, 2]), false);
});

test("two parts of one word meet only if they share a letter", () => {
  const [rad, verkauf] = [[1, 1, 0, 7], [1, 1, 3, 0]];
  assert.equal(runs.meets(compound, [rad], [verkauf]), false);
  assert.equal(runs.meets(compound, [[0, 0], rad], [[2, 2], [1, 1]]), true);
});

test("runs sort by their first word, then by where they begin in it", () => {
  const sorted = [[0, 2], [1, 1], [1, 1, 3, 0], [2, 2]];
  assert.deepEqual([...sorted].reverse().sort(runs.inOrder), sorted);
});

test("the words of several runs are joined by an ellipsis", () => {
  assert.equal(runs.wordsOf(sale, [[0, 0], [2, 3]]), "Mia … the 🚲");
  assert.equal(runs.wordsOf(compound, [[1, 1, 3, 0]]), "verkauf");
});

test("a word is never cut inside an emoji or before a combining mark", () => {
  assert.deepEqual(runs.cutsOf(sentenceOf("a e\u0301👩\u200d💻x"), 1), [4, 7]);
  assert.deepEqual(runs.cutsOf(sale, 3), []);
});
