// This file draws the note on the current move, and the reasons for the position's score.

function timeOf(node) {
  const parts = [
    node.seconds !== undefined && `took ${durationText(node.seconds)}`,
    node.clock !== undefined && `${clockText(node.clock)} left`,
    node.error && PACES[node.pace],
  ];
  const text = parts.filter(Boolean).join(", ");
  return text && html("p", { id: "time", class: "faint" }, `${capitalised(text)}.`);
}

const puzzleAt = (game, node) => puzzlesByKey.get(keyOf({ game: game.number, ply: node.ply }));

function errorNote(game, node, current) {
  const { error, better, refutation, evidence } = node, puzzle = puzzleAt(game, node);
  const isElsewhere = evidence && evidence !== node && error.squares;
  return [
    html("p", { id: "why" }, html("b", { class: error.mark }, capitalised(error.mark)), `: ${node.san} ${error.why}.`),
    refutation.length > 0 && html("p", { id: "refutation", class: "line" },
      html("span", { class: "label" }, "Now"), lineButtons(refutation, current, visit)),
    html("p", { id: "purpose" }, html("b", { class: "good" }, better[1].san),
      ` was better (${scoreFor("white", error.betterScore)})${error.purpose ? `: it ${error.purpose}` : ""}.`),
    html("p", { id: "better", class: "line" },
      html("button", { class: "label good", "aria-current": current === better[0], onclick: () => visit(better[0]) }, "Better"),
      lineButtons(better.slice(1), current, visit)),
    html("p", { id: "found", class: "faint" }, findability(error, better[1].san),
      error.repeats && " The previous move overlooked the same thing."),
    html("p", { class: "actions" },
      isElsewhere && html("button", { id: "show", class: "action", onclick: () => visit(evidence) }, "Show why"),
      puzzle && html("a", { id: "try", class: "action", href: puzzleLink(puzzle, `game${game.number}`) }, "Retry this position")),
  ];
}

function commentOn(game, node, current) {
  if (node.error) return errorNote(game, node, current);
  if (node.credit) return html("p", { class: "good" }, node.credit);
  if (!node.best || node.uci === "0000") return null;
  const cost = node.loss ? `, by ${(node.loss / 100).toFixed(2)}` : "";
  return html("p", {}, node.best === node.san ? "This is the engine's choice too." : `The engine prefers ${node.best}${cost}.`);
}

// While the better line is on the board, the heading gives that line's move and score.
function headingOf(node, current) {
  if (current.isInstead || current.isBetter) {
    return heading(named(node.better[1]), scoreFor("white", node.error.betterScore), "good");
  }
  return heading(named(node), node.score && scoreFor("white", node.score), kindOf(node));
}

const introduction = (game) => [
  html("h2", { id: "title" }, `${playersOf(game)} \u00a0${game.result}`),
  html("p", { id: "event", class: "faint" }, game.facts.join(" \u00b7 ")),
  html("p", { class: "ending" }, game.ending),
  game.moves.length ? table(review.headings.slice(1), game.players) : html("p", {}, "This game has no moves."),
  review.faults.length > 0 && html("p", { class: "actions" },
    html("a", { class: "action blunder", href: "#report" }, "Part of the file could not be read")),
];

// Redraw a card. On a phone each line of moves is one scrolling row, whose scroll position is kept.
function redrawCard(id, isSameMove, ...children) {
  const lines = () => [...$(id).querySelectorAll(".line")], scrolls = lines().map((line) => line.scrollLeft);
  put(id, children);
  if (isSameMove) lines().forEach((line, at) => (line.scrollLeft = scrolls[at] ?? 0));
  $(id).querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// While the user steps through an engine line, the note still describes the move that it explains.
function drawNote(game, current) {
  const node = current.about ?? current, coming = current === node && !node.error && node.next?.error && node.next;
  // The notes give away the best move before this move and after it, so those puzzles can no longer
  // be solved at the first try.
  for (const error of [node, node.next].filter((each) => each?.error)) {
    if (puzzleAt(game, error)) noteProgress(puzzleAt(game, error), { helped: true });
  }
  redrawCard("note", current !== node,
    node.parent ? [headingOf(node, current), commentOn(game, node, current)] : introduction(game),
    node.parent && node === game.nodes.at(-1) && html("p", { class: "ending" }, game.ending),
    node.path.length > 0 && html("p", { class: "faint" }, "This is one of the author's variations, and was not analysed."),
    timeOf(node),
    commentsOf(node.comments).map((comment) => html("p", {}, comment)),
    coming && html("p", { id: "coming", class: "faint" },
      `Next comes ${named(coming)} (red arrow). Better was ${coming.better[1].san} (green).`));
}

// Browsers also send pointer events when a new row appears under a resting mouse. The mouse's last
// position is stored, to distinguish those events from real movement.
const mouse = { at: null, hasMoved: false };
document.addEventListener("pointermove", (event) => {
  const at = `${event.clientX},${event.clientY}`;
  Object.assign(mouse, { at, hasMoved: event.pointerType === "mouse" && at !== mouse.at });
}, { capture: true });

// A reason's squares are shown while the mouse moves over it, or from one tap or key press to the next.
function reasonRow([sentence, squares, cp], position) {
  const text = capitalised(place.game.sentences[sentence]);
  const label = [cp !== undefined && html("b", {}, cp && pawns(cp)), html("span", {}, text)];
  if (!squares) return html("div", { class: "reason" }, label);
  const isLit = () => row.classList.contains("lit");
  const light = (shouldBeLit) => {
    if (shouldBeLit === isLit()) return;
    $("reasons").querySelector(".lit")?.classList.remove("lit");
    row.classList.toggle("lit", shouldBeLit);
    showPosition(shouldBeLit ? { node: position, marked: squaresIn(squares) } : null);
  };
  const row = html("button", {
    class: "reason",
    onpointermove: () => mouse.hasMoved && light(true),
    onpointerleave: (event) => event.pointerType === "mouse" && light(false),
    onclick: (event) => light(event.pointerType === "mouse" || !isLit()),
  }, label);
  return row;
}

// The reasons describe the position at the end of the `settled` line, where the exchanges are over.
function drawReasons(current) {
  const node = current.isSettling ? current.about : current;
  const { remark, tactics = [], reasons = [], settled = [] } = node;
  const total = reasons.reduce((sum, [, , cp]) => sum + cp, 0), end = settled.at(-1) ?? node;
  const where = end.parent ? `after ${numberOf(end).replace(" ", "\u00a0")}${end.san}` : "at the start";
  $("reasons").hidden = !remark && !tactics.length && !reasons.length;
  redrawCard("reasons", current !== node,
    html("h3", {}, "Plumbline's reasons"),
    remark && html("p", {}, remark),
    tactics.map((tactic) => reasonRow(tactic, node)),
    settled.length > 0 && html("p", { id: "settling", class: "line" },
      html("span", { class: "label" }, "After"), lineButtons(settled, current, visit)),
    reasons.length > 0 && html("p", { class: "reason total" },
      html("b", {}, pawns(total)), html("span", {}, `Static score for White, ${where}`)),
    reasons.map((reason) => reasonRow(reason, end)));
}
