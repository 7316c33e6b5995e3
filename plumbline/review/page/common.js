// This file reads the review's data, and has the helpers that make elements and format numbers.

const $ = (id) => document.getElementById(id);
const review = JSON.parse($("review").textContent);
const SIGNS = { inaccuracy: "?!", mistake: "?", blunder: "??" };

// Set an element's attributes and replace its children. An attribute such as `onclick` becomes a
// listener. Strings become text nodes, so nothing from a user's file is ever parsed as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS($("board").namespaceURI, tag), attributes, children);

// Replace the children of an element. If one of its buttons has the keyboard's focus, the new
// button in the same place gets it.
function put(id, ...children) {
  const buttons = () => [...$(id).querySelectorAll("button, a")], focused = buttons().indexOf(document.activeElement);
  fill($(id), {}, children);
  if (focused >= 0) buttons()[focused]?.focus({ preventScroll: true });
  return $(id);
}

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const pawns = (cp) => (cp > 0 ? "+" : "") + (cp / 100).toFixed(2);
const squaresIn = (text) => text?.match(/[a-h][1-8]/g) ?? [];
const otherSide = (side) => (side === "white" ? "black" : "white");
const playersOf = (game) => `${game.white} \u2013 ${game.black}`;
const titleOf = (game) => `${game.number}. ${playersOf(game)} \u00a0${game.result}`;
const gamesByNumber = new Map(review.games.map((game) => [game.number, game]));
const gameNumbered = (number) => gamesByNumber.get(Number(number));

// Put a score such as "+0.25" or "#-3" into words that say which side it favours.
function scoreFor(side, score) {
  if (score === "mate") return "Checkmate";
  if (!score.startsWith("#")) return `${score} for ${capitalised(side)}`;
  const moves = Number(score.slice(1));
  return `${capitalised(moves > 0 ? side : otherSide(side))} mates in ${Math.abs(moves)}`;
}

// Say how many players of the same rating would have played the better move.
function findability({ foundBy, rating }, move) {
  const share = foundBy < 0.01 ? "Under 1%" : foundBy > 0.99 ? "Over 99%" : `About ${Math.round(100 * foundBy)}%`;
  return `${share} of players rated ${rating} would find ${move}.`;
}

// Write a time as a chess clock shows it: 1:05:00, 2:30, or 0:07.4 when tenths matter.
function clockText(seconds) {
  const two = (value) => String(Math.floor(value)).padStart(2, "0");
  const minutes = Math.floor(seconds / 60), tenths = Math.floor((seconds * 10 + 0.01) % 10);
  const whole = minutes < 60 ? `${minutes}` : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${whole}:${two(seconds % 60)}${seconds < 20 && tenths ? `.${tenths}` : ""}`;
}
const durationText = (seconds) =>
  seconds < 60 ? `${Number(seconds.toFixed(seconds < 10 ? 1 : 0))}s` : clockText(seconds);

// The first cell of each row is its name. A column such as "Blunders" is headed "??", to fit a phone.
function table(headings, rows) {
  const marks = { Inaccuracies: "inaccuracy", Mistakes: "mistake", Blunders: "blunder" };
  const heading = (text) =>
    html("th", { scope: "col", class: marks[text] ?? "", title: text }, SIGNS[marks[text]] ?? text);
  return html("table", {},
    html("tr", {}, html("td", {}), headings.map(heading)),
    rows.map(([name, ...cells]) =>
      html("tr", {}, html("th", { scope: "row" }, name), cells.map((cell) => html("td", {}, cell)))));
}

const heading = (name, score, kind = "") =>
  html("h2", { class: "heading" }, html("span", { class: kind }, name), html("span", { class: "score" }, score));
