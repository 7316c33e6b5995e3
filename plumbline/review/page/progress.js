// This file keeps the player's progress in the browser's local storage, so that it survives a reload.

// The number in the prefix is the version of the stored format.
const STORAGE_PREFIX = "plumbline.1.";
// If the browser forbids local storage, progress is kept here until the page is closed.
const unstored = new Map();

function load(key) {
  if (unstored.has(key)) return unstored.get(key);
  try {
    return JSON.parse(localStorage.getItem(STORAGE_PREFIX + key)) ?? {};
  } catch {
    return {};
  }
}

function store(key, value) {
  try {
    localStorage.setItem(STORAGE_PREFIX + key, JSON.stringify(value));
  } catch {
    unstored.set(key, value);
  }
}

// A puzzle's progress has these fields, each of which may be absent:
//   helped   The player has tried a wrong move, taken a hint, or seen the answer anywhere on the page.
//   missed   The player has tried a wrong move.
//   result   "first" if it was solved at once without help, "later" if it was solved with help, or
//            "shown" if the player asked for the solution. A puzzle without a result is still open.
const storageKeyOf = (puzzle) => `${gameNumbered(puzzle.game).fingerprint}.${puzzle.ply}`;
const progressOf = (puzzle) => load(storageKeyOf(puzzle));
const noteProgress = (puzzle, changes) => store(storageKeyOf(puzzle), { ...progressOf(puzzle), ...changes });
const forgetProgress = (puzzle) => store(storageKeyOf(puzzle), {});
const isOpen = (puzzle) => !progressOf(puzzle).result;

// Only a puzzle's first result is recorded. Playing the puzzle again does not change it.
function noteResult(puzzle, wasShown) {
  const { result, helped } = progressOf(puzzle);
  noteProgress(puzzle, { helped: true, result: result ?? (wasShown ? "shown" : helped ? "later" : "first") });
}

// Each page remembers the set and the puzzle that the player had last.
const lastPlace = () => load(`place.${location.pathname}`);
const notePlace = (set, puzzle) => store(`place.${location.pathname}`, { set: set.key, puzzle: storageKeyOf(puzzle) });
