"use strict";
const review = JSON.parse(document.getElementById("review").textContent);
const $ = (id) => document.getElementById(id);

const SQUARE = 45;
const PIECES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };
const SIGNS = { inaccuracy: "?!", mistake: "?", blunder: "??" };
const AUTHORS_SIGNS = ["", "!", "?", "!!", "??", "!?", "?!"];

// `line` is the better line or the refutation while one is being followed, and `step` a move of it.
const view = { game: review.games[0], ply: 0, line: null, step: 0, flipped: false, meant: [] };

// Strings among the children become text nodes, so nothing from a file is ever parsed as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS($("board").namespaceURI, tag), attributes, children);

const positions = () => [view.game.start, ...view.game.moves];
const current = () => positions()[view.ply];
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const pawns = (cp) => (cp > 0 ? "+" : "") + (cp / 100).toFixed(2);
const numberOf = (move) => move.number + (move.side === "white" ? ". " : "... ");

function scoreOf(position) {
  if (position.mate === null) return pawns(position.score);
  return position.mate ? `#${position.mate}` : "mate";
}

function signed(move) {
  const own = move.nags.map((nag) => AUTHORS_SIGNS[nag]).find(Boolean);
  return move.san + (own ?? SIGNS[move.mark] ?? "");
}

function cornerOf(square) {
  const file = square.charCodeAt(0) - 97, rank = square[1] - 1;
  return view.flipped ? [(7 - file) * SQUARE, rank * SQUARE] : [file * SQUARE, (7 - rank) * SQUARE];
}

function tile(square, kind, inset = 0) {
  const [x, y] = cornerOf(square), size = SQUARE - 2 * inset;
  return svg("rect", { x: x + inset, y: y + inset, width: size, height: size, class: kind });
}

const squaresOf = (move) => (move.uci && move.uci !== "0000" ? move.uci.match(/[a-h][1-8]/g) : []);

function arrow(move) {
  const [[x, y], [toX, toY]] = squaresOf(move).map(cornerOf);
  const tip = Math.hypot(toX - x, toY - y), neck = tip - 16;
  const degrees = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
  return svg("polygon", {
    class: "arrow",
    points: `8,-4 ${neck},-4 ${neck},-11 ${tip},0 ${neck},11 ${neck},4 8,4`,
    transform: `translate(${x + SQUARE / 2} ${y + SQUARE / 2}) rotate(${degrees})`,
  });
}

function drawBoard() {
  const shown = view.line ? view.line[view.step] : current();
  const cells = shown.fen.split(" ")[0].replace(/\d/g, (n) => ".".repeat(n)).replaceAll("/", "");
  const tiles = [], labels = [], pieces = [];
  [...cells].forEach((letter, at) => {
    const square = "abcdefgh"[at % 8] + (8 - (at >> 3)), [x, y] = cornerOf(square);
    tiles.push(tile(square, (at + (at >> 3)) % 2 ? "dark" : "light"));
    if (x === 0) labels.push(svg("text", { x: 1.5, y: y + 8 }, square[1]));
    if (y === 7 * SQUARE) labels.push(svg("text", { x: x + 39, y: y + 43 }, square[0]));
    if (letter === ".") return;
    const name = `${letter < "a" ? "white" : "black"}-${PIECES[letter.toLowerCase()]}`;
    pieces.push(svg("use", { href: `#${name}`, x, y, "data-square": square }));
  });
  $("board").replaceChildren(
    ...tiles,
    ...squaresOf(shown).map((square) => tile(square, "moved")),
    ...view.meant.map((square) => tile(square, "meant", 1.5)),
    ...labels,
    ...pieces,
    ...(shown.better ?? []).slice(0, 1).map(arrow),
  );
  $("board").setAttribute("aria-label", shown.fen);
}

function drawGraph() {
  const { width, height } = $("graph").getBoundingClientRect();
  const x = (ply) => (ply * width) / Math.max(view.game.moves.length, 1);
  const y = (position) => 4 + (height - 8) * (1 - position.chances);
  const outline = positions().map((position, ply) => `${x(ply)},${y(position)}`).join(" ");
  const dots = positions().flatMap((move, ply) =>
    move.mark ? [svg("circle", { cx: x(ply), cy: y(move), r: 4, class: move.mark })] : []);
  $("graph").replaceChildren(
    svg("polygon", { class: "white", points: `0,${height} ${outline} ${width},${height}` }),
    svg("line", { class: "level", x1: 0, x2: width, y1: height / 2, y2: height / 2 }),
    svg("line", { class: "cursor", x1: x(view.ply), x2: x(view.ply), y1: 0, y2: height }),
    ...dots,
  );
}

function lineOf(label, line, id) {
  const buttons = line.map((move, step) =>
    html("button", { onclick: () => go(view.ply, line, step), "aria-current": view.line === line && view.step === step },
      (step === 0 || move.side === "white" ? numberOf(move) : "") + move.san));
  return line.length ? [html("p", { id }, html("span", { class: id }, label), ...buttons)] : [];
}

function drawNote() {
  const move = current(), name = view.ply ? numberOf(move) + signed(move) : "Start";
  const parts = [html("p", { class: "heading" },
    html("span", { class: move.mark ?? "" }, name), html("span", {}, scoreOf(move)))];
  if (move.mark) {
    parts.push(
      html("p", {}, html("b", { class: move.mark }, capitalised(move.mark)), `: ${move.why}.`),
      ...lineOf("Better: ", move.better, "better"),
      ...lineOf("Now: ", move.refutation, "refutation"),
    );
  } else if (move.best) {
    const cost = move.loss ? `, by ${(move.loss / 100).toFixed(2)}` : "";
    parts.push(html("p", {}, move.best === move.san ? "The engine's choice too." : `The engine prefers ${move.best}${cost}.`));
  }
  if (move.comment) parts.push(html("p", { class: "comment" }, move.comment));
  $("note").replaceChildren(...parts);
}

function drawReasons() {
  const mean = (squares) => () => {
    view.meant = squares;
    drawBoard();
  };
  $("reasons").replaceChildren(...(view.line ? [] : current().reasons).map(({ text, cp, squares }) =>
    html("li", { tabindex: 0, onmouseenter: mean(squares), onfocus: mean(squares), onmouseleave: mean([]) },
      html("b", {}, pawns(cp)), html("span", {}, text))));
}

function listMoves() {
  $("moves").replaceChildren();
  view.game.moves.forEach((move, at) => {
    if (move.side === "white" || at === 0) $("moves").append(html("span", { class: "number" }, move.number));
    if (move.side === "black" && at === 0) $("moves").append(html("span", {}, "..."));
    $("moves").append(html("button", { onclick: () => go(at + 1) },
      html("span", { class: move.mark ?? "" }, signed(move)), html("small", {}, scoreOf(move))));
  });
}

function followInList() {
  const list = $("moves"), buttons = list.querySelectorAll("button"), chosen = buttons[view.ply - 1];
  buttons.forEach((button) => button.setAttribute("aria-current", button === chosen));
  // Only the list scrolls: on a phone, the board must stay in sight.
  list.scrollTop = chosen ? chosen.offsetTop - list.clientHeight / 2 : 0;
}

function tabulate(table, players, withGames) {
  const columns = [
    ...(withGames ? [["Games", (x) => x.games]] : []),
    ["Accuracy", (x) => `${Math.round(x.accuracy)}%`],
    ["Avg. loss", (x) => Math.round(x.average_loss)],
    ["?!", (x) => x.inaccuracies, "inaccuracy"],
    ["?", (x) => x.mistakes, "mistake"],
    ["??", (x) => x.blunders, "blunder"],
  ];
  table.replaceChildren(
    html("tr", {}, html("td", {}), ...columns.map(([name, , kind = ""]) => html("th", { class: kind, title: kind }, name))),
    ...players.map((player) =>
      html("tr", {}, html("td", {}, player.name), ...columns.map(([, value]) => html("td", {}, value(player))))),
  );
}

function go(ply, line = null, step = 0) {
  Object.assign(view, { ply: Math.max(0, Math.min(ply, view.game.moves.length)), line, step, meant: [] });
  for (const draw of [drawBoard, drawGraph, drawNote, drawReasons, followInList]) draw();
}

function move(by) {
  if (!view.line) go(view.ply + by);
  else if (view.step + by < 0) go(view.ply);
  else go(view.ply, view.line, Math.min(view.step + by, view.line.length - 1));
}

function nextError() {
  const marked = positions().flatMap((position, ply) => (position.mark ? [ply] : []));
  if (marked.length) go(marked.find((ply) => ply > view.ply) ?? marked[0]);
}

function flip() {
  view.flipped = !view.flipped;
  drawBoard();
}

const titleOf = ({ tags }) => `${tags.White} \u2013 ${tags.Black}  ${tags.Result}`;

function choose(game) {
  view.game = game;
  $("title").textContent = titleOf(game);
  const facts = ["Event", "Site", "Date"].map((tag) => game.tags[tag]);
  $("event").textContent = facts.filter((fact) => /[^?. ]/.test(fact)).join(" \u00b7 ");
  $("error").disabled = !game.moves.some((each) => each.mark);
  tabulate($("players"), Object.values(game.players), false);
  listMoves();
  go(0);
}

const ACTIONS = [
  ["first", "Home", () => go(0)],
  ["back", "ArrowLeft", () => move(-1)],
  ["forward", "ArrowRight", () => move(1)],
  ["last", "End", () => go(Infinity)],
  ["error", "e", nextError],
  ["flip", "f", flip],
  [null, "Escape", () => go(view.ply)],
];
for (const [id, , action] of ACTIONS) if (id) $(id).addEventListener("click", action);
document.addEventListener("keydown", (event) => {
  const action = ACTIONS.find(([, key]) => key.toLowerCase() === event.key.toLowerCase())?.[2];
  if (!action || event.altKey || event.ctrlKey || event.metaKey || event.target === $("games")) return;
  event.preventDefault();
  action();
});
$("graph").addEventListener("click", (event) => {
  const { left, width } = $("graph").getBoundingClientRect();
  go(Math.round(((event.clientX - left) / width) * view.game.moves.length));
});
$("games").addEventListener("change", () => {
  choose(review.games[$("games").selectedIndex]);
  $("games").blur();
});
window.addEventListener("resize", drawGraph);

review.games.forEach((game, at) => $("games").append(html("option", {}, `${at + 1}. ${titleOf(game)}`)));
$("games").hidden = document.querySelector("footer").hidden = review.games.length < 2;
tabulate($("summary"), review.players, true);
choose(view.game);
