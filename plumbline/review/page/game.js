// This is the view of one game. Its address is #game=3&ply=24. A position in a side line adds
// &line=1.0, and a board that the player has turned adds &flip.

const place = { game: null, node: null, flipped: false };

function gameLink(game, ply = 0, path = [], flipped = game.flipped) {
  const line = path.length ? `&line=${path.join(".")}` : "";
  return `#game=${game.number}&ply=${ply}${line}${flipped === game.flipped ? "" : "&flip"}`;
}

// An arrow is always a move that can be played in the position that is shown.
function arrowsAt(node) {
  const { next, about } = node;
  if (node.isInstead) return [[about.uci, "bad"], [next.uci, "good"]];
  if (about) return next ? [[next.uci, node.isBetter ? "good" : "reply"]] : [];
  if (node.error) return node.error.missed ? [] : node.refutation.slice(0, 1).map((x) => [x.uci, "reply"]);
  return next?.error ? [[next.uci, "bad"], [next.better[1].uci, "good"]] : [];
}

function captionOf(node) {
  if (!node.path.length) return "";
  return node.isInstead ? `Before ${named(node.about)}` : `Side line, after ${numberOf(node)}${node.san}`;
}

// Show the current position. If `other` is given, show that position instead, to illustrate a reason.
function showPosition(other) {
  const { node, flipped } = place, scene = other ?? { node, marked: node.marked, arrows: arrowsAt(node), drawings: node.drawings };
  showScene({ ...scene, flipped, caption: captionOf(scene.node) });
}

function visit(node, { isPointedAt = false } = {}) {
  const { game, flipped } = place, isInLine = node.path.length > 0;
  if ((node.about ?? node) !== (place.node?.about ?? place.node)) $("notes").scrollTop = 0;
  place.node = node;
  showPosition(null);
  showPlayers(game, node.isInstead || node.isBetter ? node.ply - 1 : node.ply, flipped);
  drawNote(game, node);
  drawReasons(node);
  drawGraphs(game.nodes, node.ply);
  followInList(node, isPointedAt);
  $("leave").hidden = !isInLine;
  $("error").hidden = isInLine;
  remember("game", gameLink(game, node.ply, node.path, flipped));
}

function showGame(address) {
  const number = address.get("game"), game = number ? gameNumbered(number) : review.games[0];
  if (!game) {
    const faults = review.faults.filter((fault) => fault.match(/\d+/)[0] === number);
    return [`This review has no game ${number}.`, ...faults].join(" ");
  }
  const nodes = mainLineOf(game), path = address.get("line")?.split(".") ?? [];
  const node = path.reduce((parent, child) => parent?.children[Number(child)], nodes[Number(address.get("ply"))]);
  if (!node) return `Game ${game.number} has no such position.`;
  if (game !== place.game) listMoves(game);
  Object.assign(place, { game, flipped: game.flipped !== address.has("flip") });
  $("games").value = game.number;
  $("error").disabled = !nodes.some((each) => each.error);
  visit(node);
}

function nextError() {
  const errors = place.game.nodes.filter((node) => node.error);
  if (errors.length) visit(errors.find((node) => node.ply > place.node.ply) ?? errors[0]);
}

function flip() {
  place.flipped = !place.flipped;
  visit(place.node);
}

// A small screen has room for the notes or for the list, but not for both.
function toggleList() {
  $("list").setAttribute("aria-pressed", document.body.classList.toggle("listing"));
  visit(place.node);
}

// Each action has the id of its button, its key and its function.
const GAME_ACTIONS = [
  ["first", "Home", () => visit(place.game.nodes[0])],
  ["back", "ArrowLeft", () => visit(place.node.parent ?? place.node)],
  ["forward", "ArrowRight", () => visit(place.node.next ?? place.node)],
  ["last", "End", () => visit(place.game.nodes.at(-1))],
  ["error", "e", nextError],
  ["leave", "Escape", () => visit(place.game.nodes[place.node.ply])],
  ["flip", "f", flip],
  ["list", null, toggleList],
];

$("graphs").addEventListener("click", (event) => {
  const { left, width } = $("graph").getBoundingClientRect(), { nodes } = place.game;
  visit(nodes[Math.round(((event.clientX - left) / width) * (nodes.length - 1))] ?? place.node);
});

put("games", review.games.map((game) => html("option", { value: game.number }, titleOf(game))));
$("games").addEventListener("change", () => (location.hash = gameLink(gameNumbered($("games").value))));
