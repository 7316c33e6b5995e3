// The board: drawing a position, and taking a move by click, touch or drag.

const SQUARE = 45;
const PIECES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };

// `scene` has the `node` and `flipped`. It may have `marked` squares, `arrows` as [uci, class], a
// `caption`, and the legal `moves` in UCI notation with a function to `play` one.
const board = { scene: null, selected: null, drag: null };

function cornerOf(square) {
  const file = square.charCodeAt(0) - 97, rank = square[1] - 1;
  return board.scene.flipped ? [(7 - file) * SQUARE, rank * SQUARE] : [file * SQUARE, (7 - rank) * SQUARE];
}

const SQUARES = [..."abcdefgh"].flatMap((file) => [..."12345678"].map((rank) => file + rank));
const shadeOf = (square) => ((square.charCodeAt(0) + Number(square[1])) % 2 ? "light" : "dark");
const symbolOf = (letter) => `#${colourOf(letter)}-${PIECES[letter.toLowerCase()]}`;

function tile(square, kind, inset = 0) {
  const [x, y] = cornerOf(square), size = SQUARE - 2 * inset;
  return svg("rect", { x: x + inset, y: y + inset, width: size, height: size, class: kind, "data-square": square });
}

function coordinates(square) {
  const [x, y] = cornerOf(square), kind = `on-${shadeOf(square)}`;
  return [
    x === 0 && svg("text", { x: 1.5, y: y + 8.5, class: kind }, square[1]),
    y === 7 * SQUARE && svg("text", { x: x + 38.5, y: y + 43, class: kind }, square[0]),
  ];
}

function arrow([uci, kind]) {
  if (!squaresIn(uci).length) return null;
  const [[x, y], [toX, toY]] = squaresIn(uci).map(cornerOf);
  const tip = Math.hypot(toX - x, toY - y) - 4, neck = tip - 15;
  const degrees = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
  return svg("polygon", {
    class: `arrow ${kind}`,
    "data-move": uci,
    points: `12,-3.5 ${neck},-3.5 ${neck},-10 ${tip},0 ${neck},10 ${neck},3.5 12,3.5`,
    transform: `translate(${x + SQUARE / 2} ${y + SQUARE / 2}) rotate(${degrees})`,
  });
}

function target(square) {
  const [x, y] = cornerOf(square), isTaken = square in board.scene.node.pieces;
  const place = { cx: x + SQUARE / 2, cy: y + SQUARE / 2, r: isTaken ? 20 : 6 };
  return svg("circle", { ...place, class: isTaken ? "target taken" : "target" });
}

function drawBoard() {
  const { node, marked = [], arrows = [] } = board.scene, { selected } = board;
  const pieces = Object.entries(node.pieces);
  put("board",
    SQUARES.map((square) => tile(square, shadeOf(square))),
    squaresIn(node.uci).map((square) => tile(square, "moved")),
    selected && tile(selected, "selected"),
    marked.map((square) => tile(square, "marked", 1.5)),
    SQUARES.map(coordinates),
    pieces.map(([square, letter]) => {
      const [x, y] = cornerOf(square);
      return svg("use", { href: symbolOf(letter), x, y, "data-square": square });
    }),
    SQUARES.filter((square) => selected && movesBetween(selected, square).length).map(target),
    arrows.map(arrow));
  const listed = pieces.map(([square, letter]) => `${symbolOf(letter).slice(1).replace("-", " ")} ${square}`);
  $("board").setAttribute("aria-label", listed.join(", "));
}

function showScene(scene) {
  Object.assign(board, { scene, selected: null, drag: null });
  drawBoard();
  put("caption", scene.caption).hidden = !scene.caption;
  $("promotion").hidden = true;
  $("board").classList.toggle("playable", Boolean(scene.moves));
}

// The names beside the board, and the clocks as they stood at a position of the main line.
function showPlayers(game, ply, flipped) {
  const played = mainLineOf(game).slice(1, ply + 1);
  for (const [id, side] of [["above", flipped ? "white" : "black"], ["below", flipped ? "black" : "white"]]) {
    const last = played.findLast((node) => moverOf(node) === side);
    put(id, html("span", { class: `side ${side}` }), html("span", { class: "name" }, game[side]),
      last?.clock !== undefined && html("span", { class: `clock ${last.pace}` }, clockText(last.clock)));
  }
}

// A king may be put on its rook to castle. Several moves are a choice of promotions.
function movesBetween(from, to) {
  const { moves, node } = board.scene;
  return moves.filter((uci) => uci.startsWith(from) && [uci.slice(2, 4), castlingRook(node.pieces, uci)].includes(to));
}

function pointOf(event) {
  const { left, top, width } = $("board").getBoundingClientRect(), scale = (8 * SQUARE) / width;
  return [(event.clientX - left) * scale, (event.clientY - top) * scale];
}

function squareAt(event) {
  const corner = String(pointOf(event).map((at) => Math.floor(at / SQUARE) * SQUARE));
  return SQUARES.find((square) => String(cornerOf(square)) === corner);
}

function select(square) {
  board.selected = square;
  drawBoard();
}

// Plays the selected piece to a square, if that is legal.
function moveTo(square) {
  const moves = board.selected && square ? movesBetween(board.selected, square) : [];
  if (moves.length === 1) board.scene.play(moves[0]);
  if (moves.length > 1) askPromotion(moves);
  return moves.length > 0;
}

function askPromotion(moves) {
  const side = turnAt(board.scene.node);
  select(null);
  put("promotion", [..."qrbn"].map((letter) =>
    html("button", { "aria-label": PIECES[letter], onclick: () => board.scene.play(moves[0].slice(0, 4) + letter) },
      svg("svg", { viewBox: `0 0 ${SQUARE} ${SQUARE}` }, svg("use", { href: `#${side}-${PIECES[letter]}` })))));
  $("promotion").hidden = false;
}

// A move is made when the pointer lifts, whether it dragged the piece or tapped the target.
$("board").addEventListener("pointerdown", (event) => {
  if (!board.scene.moves || event.button || !event.isPrimary) return;
  const square = squareAt(event), { node } = board.scene, piece = node.pieces[square];
  $("promotion").hidden = true;
  $("board").setPointerCapture(event.pointerId);
  if (board.selected && movesBetween(board.selected, square).length) return;
  const isOwn = piece && colourOf(piece) === turnAt(node);
  board.drag = isOwn ? { wasSelected: board.selected === square } : null;
  select(isOwn ? square : null);
  if (isOwn) $("board").append((board.drag.piece = $("board").querySelector(`use[data-square=${square}]`)));
});

$("board").addEventListener("pointermove", (event) => {
  if (!board.drag || !event.isPrimary) return;
  const [x, y] = pointOf(event).map((at) => at - SQUARE / 2);
  fill(board.drag.piece, { x, y }, []);
});

$("board").addEventListener("pointerup", (event) => {
  const { drag, selected } = board, square = squareAt(event);
  if (!selected || event.button || !event.isPrimary) return;
  board.drag = null;
  if (!moveTo(square)) select(square === selected && !drag?.wasSelected ? selected : null);
});

$("board").addEventListener("pointercancel", () => showScene(board.scene));
// The tap that asks for a promotion must not go on to click the button that appears under it.
$("board").addEventListener("touchend", (event) => board.scene.moves && event.cancelable && event.preventDefault());
// Chromium takes a quick drag for a fling, even where nothing scrolls, and spends the next tap on stopping it.
$("board").addEventListener("touchmove", (event) => board.scene.moves && event.cancelable && event.preventDefault());
