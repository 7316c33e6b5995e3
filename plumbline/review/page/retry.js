// This is the view in which errors are retried. Its address is #retry=3.24&set=all, with the game and
// the ply of the puzzle. Plain #retry resumes where the player stopped.

// `answer` is the move whose feedback is showing, if any, and `shown` is a position in its line.
// `isOver` means that the summary of a finished set is showing instead of a puzzle.
const attempt = { set: null, puzzle: null, answers: [], answer: null, shown: null, hints: 0, isOver: false };
const RESULTS = { first: "Solved at the first try", later: "Solved with help", shown: "Solution shown" };

const errorOf = (puzzle) => mainLineOf(gameNumbered(puzzle.game))[puzzle.ply];

// The lines grow from a copy of the position, so that they do not join the game's tree.
function answersOf(puzzle) {
  const start = { ...errorOf(puzzle).parent, children: [] }, { sentences } = gameNumbered(puzzle.game);
  return puzzle.answers.map(([isAccepted, line, score, sentence, squares, plies]) => {
    const nodes = addLine(start, movesIn(line)), { uci, san } = nodes[0];
    if (squares) nodes[plies - 1].marked = squaresIn(squares);
    return { isAccepted: Boolean(isAccepted), nodes, uci, san, score, reason: sentences[sentence] };
  });
}

function answerWith(answer, isGiven = false) {
  if (answer.isAccepted) noteResult(attempt.puzzle, isGiven);
  else noteProgress(attempt.puzzle, { helped: true, missed: true });
  Object.assign(attempt, { answer, isGiven, shown: answer.nodes[0] });
  drawAttempt();
}

function showInAnswer(node) {
  attempt.shown = node;
  drawAttempt();
}

function question(error) {
  const { puzzle, answers, hints } = attempt, [from] = squaresIn(answers[0].uci);
  const piece = PIECES[error.parent.pieces[from].toLowerCase()];
  return [
    html("h2", {}, `${capitalised(moverOf(error))} to move`),
    html("p", {}, "The game went ", html("b", { class: kindOf(error) }, named(error)), ". Find a better move."),
    hints > 0 && html("p", { id: "clue" }, html("b", {}, "Hint: "), `${error.san} ${error.error.why}. ${puzzle.clue}`),
    hints > 1 && html("p", {}, html("b", {}, "Hint: "), `Move the ${piece} on ${from}.`),
    answers[0].uci === error.better[1].uci && html("p", { id: "findable", class: "faint" }, findability(error.error, "the best move")),
  ];
}

const isWinning = (score) => score === "mate" || /^#\d/.test(score) || Number(score) >= 3;

function feedback(error) {
  const { answers: [best], answer, shown, isGiven } = attempt, { isAccepted, san, reason } = answer;
  const side = moverOf(error), isPlayed = answer.uci === error.uci;
  const [title, words] = !isAccepted
    ? [isWinning(answer.score) ? "Still winning, but there is better" : "There is better",
      `${san}${isPlayed ? ", the move of the game," : ""} ${reason}.`]
    : answer === best
      ? [isGiven ? "The solution" : "Right", `${san} is the best move: it ${reason}.`]
      : ["Good too", `${san} ${reason}. The engine's choice is ${best.san} (${scoreFor(side, best.score)}), which ${best.reason}.`];
  return [
    heading(title, scoreFor(side, answer.score), isAccepted ? "good" : "blunder"),
    html("p", { id: "feedback", "data-accepted": isAccepted }, words),
    html("p", { class: "line" }, lineButtons(answer.nodes, shown, showInAnswer)),
    isAccepted && html("p", { class: "faint" }, `${named(error)}, the move of the game, ${error.error.why}.`),
  ];
}

function summaryOfSet({ puzzles }) {
  const unsure = puzzles.filter((puzzle) => progressOf(puzzle).result !== "first");
  const repeat = () => {
    for (const puzzle of unsure) noteProgress(puzzle, { result: undefined, missed: undefined });
    pose(unsure[0]);
  };
  const hasMore = PUZZLES.some(isOpen);
  return [
    html("h2", { id: "done", class: "good" }, "This set is done"),
    html("p", {}, `You solved ${puzzles.length - unsure.length} of ${counted(puzzles.length, "position")} at the first try.`),
    html("p", { class: "actions" },
      hasMore && html("a", { id: "more", class: "action primary", href: "#retry&set=all" }, "Go on to other errors"),
      unsure.length > 0 && html("button", { id: "repeat", class: "action", onclick: repeat },
        unsure.length < puzzles.length ? `Repeat the other ${unsure.length}` : "Repeat the set")),
  ];
}

function drawProgress(game) {
  const { set: { puzzles }, puzzle } = attempt, progress = puzzles.map(progressOf);
  const counts = Object.entries(RESULTS).map(([result, label]) => [label, progress.filter((x) => x.result === result).length]);
  const left = progress.filter((x) => !x.result).length;
  put("status",
    html("p", { id: "tally" }, html("b", {}, `Position ${puzzles.indexOf(puzzle) + 1} of ${puzzles.length}.`),
      left < puzzles.length && [...counts, ["Left", left]].map(([label, count], at) => (count || !at) && ` ${label}: ${count}.`)),
    unstored.size > 0 && html("p", { id: "unstored", class: "blunder" }, "This browser does not let the page save your progress."),
    html("p", { class: "faint" }, [playersOf(game), ...game.facts].join(" \u00b7 ")),
    html("p", { class: "actions" },
      html("a", { id: "source", class: "action", href: gameLink(game, puzzle.ply) }, "See it in the game")));
  progress.forEach(({ result, missed }, at) => {
    const tile = $("tiles").children[at];
    Object.assign(tile, { className: result ?? (missed ? "missed" : ""), title: RESULTS[result] ?? "Not solved yet" });
    tile.setAttribute("aria-current", puzzles[at] === puzzle);
  });
}

function download(puzzles) {
  const file = new Blob(puzzles.map((puzzle) => puzzle.pgn), { type: "application/x-chess-pgn" });
  html("a", { href: URL.createObjectURL(file), download: "puzzles.pgn" }).click();
}

// Draw what changes only with the set: a tile for each puzzle, and the buttons that export them.
function drawSet({ puzzles }) {
  const starts = puzzles.map((_, at) => at).filter((at) => at % review.chapters === 0);
  const saveButton = (first) => {
    const study = puzzles.slice(first, first + review.chapters);
    const which = starts.length > 1 ? `${first + 1} to ${first + study.length}` : "these";
    return html("button", { class: "action export", onclick: () => download(study) }, `Save ${which} as PGN`);
  };
  put("tiles", puzzles.map((puzzle) => html("button", { onclick: () => pose(puzzle) }, puzzle.name)));
  put("saving",
    html("p", { class: "actions" }, starts.map(saveButton)),
    html("p", { id: "advice", class: "faint" }, review.importAdvice));
}

function sceneOf(error) {
  const { answers, answer, shown, hints, isOver } = attempt;
  if (answer) return { node: shown, marked: shown.marked, arrows: !answer.isAccepted && shown.next ? [[shown.next.uci, "reply"]] : [] };
  if (isOver) return { node: error.parent };
  const play = (uci) => answerWith(answers.find((each) => each.uci === uci));
  return { node: error.parent, marked: hints > 1 ? squaresIn(answers[0].uci).slice(0, 1) : [], moves: answers.map((x) => x.uci), play };
}

function drawAttempt() {
  const { set, puzzle, answer, hints, isOver } = attempt;
  const game = gameNumbered(puzzle.game), error = errorOf(puzzle), flipped = moverOf(error) === "black";
  const hadFocus = $("tries").contains(document.activeElement) && document.activeElement;
  showScene({ ...sceneOf(error), flipped, carryOn });
  showPlayers(game, puzzle.ply - 1, flipped);
  put("task", isOver ? summaryOfSet(set) : answer ? feedback(error) : question(error));
  drawProgress(game);
  $("puzzle").scrollTop = 0;
  $("typing").hidden = isOver;
  $("typed").value = $("typo").textContent = "";
  $("hint").hidden = Boolean(answer);
  $("hint").disabled = hints > 1 || isOver;
  $("solution").disabled = $("next").disabled = isOver;
  $("again").hidden = !answer;
  $("again").classList.toggle("primary", Boolean(answer && !answer.isAccepted));
  $("next").classList.toggle("primary", Boolean(answer?.isAccepted));
  if (hadFocus?.hidden) $(answer ? "again" : "hint").focus();
}

function pose(puzzle) {
  Object.assign(attempt, { puzzle, answers: answersOf(puzzle), answer: null, hints: 0, isOver: false });
  notePlace(attempt.set, puzzle);
  drawAttempt();
  remember("retry", puzzleLink(puzzle, attempt.set.key));
}

// Show the first unsolved puzzle at or after an index, wrapping around at the end of the set. If all
// are solved, show the summary of the set.
function poseOpenFrom(index) {
  const { puzzles, key } = attempt.set, open = [...puzzles.slice(index), ...puzzles.slice(0, index)].find(isOpen);
  pose(open ?? puzzles.at(index - 1));
  if (open) return;
  attempt.isOver = true;
  drawAttempt();
  remember("retry", `#retry&set=${key}`);
}

function showRetry(address) {
  const last = lastPlace(), wanted = address.get("retry");
  const set = address.has("set") ? setNamed(address.get("set")) : (!wanted && setNamed(last.set)) || SETS[0];
  if (!set) return SETS.length ? "This review has no such set of errors." : "This review has no errors to retry.";
  const puzzle = set.puzzles.find((each) => keyOf(each) === wanted);
  if (wanted && !puzzle) return "This review has no such error to retry.";
  attempt.set = set;
  $("sets").value = set.key;
  drawSet(set);
  if (puzzle) pose(puzzle);
  else poseOpenFrom(set.key === last.set ? Math.max(set.puzzles.findIndex((x) => storageKeyOf(x) === last.puzzle), 0) : 0);
}

const indexInSet = () => attempt.set.puzzles.indexOf(attempt.puzzle);
const poseNext = () => poseOpenFrom(indexInSet() + 1);

function tryAgain() {
  attempt.answer = null;
  drawAttempt();
}

// The Enter key moves on after a right answer, and tries again after a wrong one.
function carryOn() {
  if (attempt.answer) (attempt.answer.isAccepted ? poseNext : tryAgain)();
}

function forgetSet() {
  const { puzzles } = attempt.set;
  if (!confirm(`Forget your progress in ${counted(puzzles.length, "position")}?`)) return;
  puzzles.forEach(forgetProgress);
  pose(puzzles[0]);
}

function giveHint() {
  noteProgress(attempt.puzzle, { helped: true });
  attempt.hints += 1;
  tryAgain();
}

// Find the moves that a text could mean. It may be two squares, or SAN with or without x, + and #.
function answersTyped(text) {
  const bare = (move) => move.replaceAll("0", "O").replace(/[\sx:+#=!?-]/g, "");
  const exact = attempt.answers.filter((answer) => bare(answer.san) === bare(text));
  const fits = (move) => bare(move).toLowerCase() === bare(text).toLowerCase();
  return exact.length ? exact : attempt.answers.filter((answer) => fits(answer.san) || fits(answer.uci));
}

$("typing").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = $("typed").value.trim(), found = answersTyped(text);
  if (!text) carryOn();
  else if (found.length === 1) answerWith(found[0]);
  else if (found.length) put("typo", `${text} could be ${found.map((answer) => answer.san).join(" or ")}.`);
  else put("typo", `${text} does not name one legal move. Type it as Nf3, Nbd2, e8=Q or g1f3.`);
});

// Each action has the id of its button, its key and its function.
const RETRY_ACTIONS = [
  ["previous", "ArrowLeft", () => pose(attempt.set.puzzles.at(indexInSet() - (attempt.isOver ? 0 : 1)))],
  ["next", "ArrowRight", poseNext],
  ["hint", "h", giveHint],
  ["again", "Escape", tryAgain],
  ["solution", "s", () => answerWith(attempt.answers[0], true)],
  ["forget", null, forgetSet],
  ["typed", "m", () => $("typed").focus()],
];

put("sets", SETS.map(({ key, label, puzzles, isDetail }) =>
  html("option", { value: key }, `${isDetail ? "\u2003" : ""}${label} (${puzzles.length})`)));
$("sets").addEventListener("change", () => (location.hash = `#retry&set=${$("sets").value}`));
