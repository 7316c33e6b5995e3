// This file builds a game's tree of positions: the main line, the author's variations and the engine's lines.

const NAGS = {
  1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!", 7: "□", 10: "=", 11: "=", 12: "=", 13: "∞",
  14: "+=", 15: "=+", 16: "±", 17: "∓", 18: "+−", 19: "−+", 22: "⊙", 23: "⊙", 32: "↻", 33: "↻",
  36: "↑", 37: "↑", 40: "→", 41: "→", 44: "=∞", 45: "=∞", 132: "⇆", 133: "⇆", 138: "⊕", 139: "⊕",
  140: "∆", 142: "⌓", 146: "N",
};

const colourOf = (letter) => (letter < "a" ? "white" : "black");

// Return an object that maps each occupied square to the letter of its piece.
function piecesIn(fen) {
  const letters = fen.split(" ")[0].replace(/\d/g, (n) => ".".repeat(n)).replaceAll("/", "");
  const entries = [...letters].map((letter, at) => ["abcdefgh"[at % 8] + (8 - (at >> 3)), letter]);
  return Object.fromEntries(entries.filter(([, letter]) => letter !== "."));
}

// Return the rook's square if the move castles. In Chess960 castling is written as king takes rook.
function castlingRook(pieces, uci) {
  const [from, to] = squaresIn(uci), king = pieces[from];
  if (king.toLowerCase() !== "k") return null;
  if (pieces[to] && colourOf(pieces[to]) === colourOf(king)) return to;
  const files = to.charCodeAt(0) - from.charCodeAt(0);
  return Math.abs(files) === 2 ? (files > 0 ? "h" : "a") + from[1] : null;
}

function piecesAfter(before, uci) {
  const [from, to] = squaresIn(uci), pieces = { ...before }, piece = before[from];
  if (!from) return pieces; // A null move changes nothing.
  const rook = castlingRook(before, uci);
  delete pieces[from];
  if (rook) {
    delete pieces[rook];
    pieces[(rook > from ? "g" : "c") + from[1]] = piece;
    pieces[(rook > from ? "f" : "d") + from[1]] = before[rook];
    return pieces;
  }
  const isEnPassant = piece.toLowerCase() === "p" && from[0] !== to[0] && !before[to];
  if (isEnPassant) delete pieces[to[0] + from[1]];
  const promoted = colourOf(piece) === "white" ? uci[4]?.toUpperCase() : uci[4];
  return { ...pieces, [to]: promoted ?? piece };
}

// A node is a move and the position after it. `half` counts plies from White's first move.
// `ply` is the ply at which its line leaves the main line, and `path` lists the indices of the children
// that lead from there to the node. In one of the engine's lines, `about` is the move that it explains.
function newNode(parent, move) {
  const pieces = piecesAfter(parent.pieces, move.uci);
  return { ...move, parent, pieces, half: parent.half + 1, children: [] };
}

function branch(parent, move, facts = {}) {
  const path = [...parent.path, parent.children.length];
  const node = Object.assign(newNode(parent, move), { ply: parent.ply, path }, facts);
  parent.children.push(node);
  return node;
}

function movesIn(line) {
  const words = line ? line.split(" ") : [];
  return words.flatMap((uci, at) => (at % 2 ? [] : [{ uci, san: words[at + 1] }]));
}

function addLine(parent, moves, facts) {
  const nodes = [];
  for (const move of moves) nodes.push(branch(nodes.at(-1) ?? parent, move, facts));
  nodes.forEach((node, at) => (node.next = nodes[at + 1]));
  nodes.forEach(addVariations);
  return nodes;
}

function addVariations(node) {
  node.alternatives = (node.variations ?? []).map((moves) => addLine(node.parent, moves));
}

// The better line begins with a copy of the position before the error, so that its first move can
// be drawn as an arrow there. `evidence` is the position in which the cause's squares are marked.
function addErrorLines(node) {
  const { error, parent } = node, facts = { about: node };
  const instead = branch(node, { uci: "0000" }, { ...facts, pieces: parent.pieces, half: parent.half });
  instead.isInstead = true;
  node.better = [instead, ...addLine(instead, movesIn(error.better), { ...facts, isBetter: true })];
  instead.next = node.better[1];
  node.refutation = addLine(node, movesIn(error.refutation), facts);
  node.evidence = error.missed || !error.plies ? node.better[error.plies] : [node, ...node.refutation][error.plies - 1];
  if (node.evidence) node.evidence.marked = squaresIn(error.squares);
}

function mainLineOf(game) {
  if (game.nodes) return game.nodes;
  const [, turn, , , , number] = game.fen.split(" "), half = 2 * number - (turn === "w" ? 2 : 1);
  const nodes = [{ ...game.start, pieces: piecesIn(game.fen), half, ply: 0, path: [], children: [] }];
  for (const move of game.moves) {
    const parent = nodes.at(-1);
    nodes.push((parent.next = Object.assign(newNode(parent, move), { ply: nodes.length, path: [] })));
  }
  for (const node of nodes) {
    addVariations(node);
    if (node.error) addErrorLines(node);
    node.settled = addLine(node, movesIn(node.settling), { about: node, isSettling: true });
  }
  return (game.nodes = nodes);
}

const moverOf = (node) => (node.half % 2 ? "white" : "black");
const turnAt = (node) => (node.half % 2 ? "black" : "white");
const numberOf = (node) => Math.ceil(node.half / 2) + (node.half % 2 ? ". " : "... ");
const kindOf = (node) => node.error?.mark ?? (node.credit ? "good" : "");

// Return the move with its NAG symbols, such as "?!". The author's symbol replaces the engine's.
function signed(node) {
  const nags = (node.nags ?? []).filter(Boolean), text = (nag) => NAGS[nag] ?? `$${nag}`;
  const engines = SIGNS[node.error?.mark] ?? (node.credit ? "!" : "");
  const judgement = nags.filter((nag) => nag <= 6).map(text).join(" ") || engines;
  return [node.san + judgement, ...nags.filter((nag) => nag > 6).map(text)].join(" ");
}
const named = (node) => numberOf(node) + signed(node);
const namedInLine = (node, at) => (at === 0 || moverOf(node) === "white" ? named(node) : signed(node));

// Make a button for each move of a line.
const lineButtons = (nodes, current, choose) =>
  nodes.map((node, at) =>
    html("button", { class: "move", "aria-current": node === current, onclick: () => choose(node) },
      namedInLine(node, at)));
