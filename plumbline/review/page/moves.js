// This file draws the list of a game's moves with the author's notes, and the graphs of scores and times.

const commentsOf = (texts = []) => texts.map((text) => html("span", { class: "comment" }, text));

function variation(nodes) {
  return nodes.map((node, at) => {
    const previous = nodes[at - 1], isInterrupted = previous?.comments || previous?.variations;
    node.button = html("button", { class: "move", onclick: () => visit(node, { isPointedAt: true }) },
      namedInLine(node, isInterrupted ? 0 : at));
    const nested = node.alternatives.map((line) => html("span", { class: "nested" }, variation(line)));
    return [commentsOf(node.introduction), node.button, commentsOf(node.comments), nested];
  });
}

const remarksOn = (node) => [
  ...commentsOf(node.comments).map((comment) => html("p", {}, comment)),
  ...node.alternatives.map((line) => html("p", { class: "variation" }, variation(line))),
];

function listMoves({ nodes, ending }) {
  const cells = remarksOn(nodes[0]);
  let isRowOpen = false;
  for (const node of nodes.slice(1)) {
    if (!isRowOpen) cells.push(html("span", { class: "number" }, `${Math.ceil(node.half / 2)}`));
    node.button = html("button", { class: moverOf(node), onclick: () => visit(node, { isPointedAt: true }) },
      html("span", { class: kindOf(node) }, signed(node)),
      html("small", {}, node.score,
        node.seconds !== undefined && html("span", { class: `time ${node.pace}` }, durationText(node.seconds))));
    const remarks = remarksOn(node);
    cells.push(node.button, ...remarks);
    isRowOpen = moverOf(node) === "white" && !remarks.length;
  }
  const legend = nodes.length > 1 ? "Scores are in pawns for White." : "This game has no moves.";
  put("moves", html("p", { class: "faint legend" }, legend), cells, html("p", { class: "ending" }, ending));
  $("moves").scrollTop = 0;
}

// Scroll the list just enough to show the current move. A click on a move never scrolls it.
function followInList(node, isPointedAt) {
  const list = $("moves"), button = node.button ?? node.about?.button;
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  button?.setAttribute("aria-current", true);
  if (isPointedAt) return;
  const top = button?.offsetTop ?? 0, height = button?.offsetHeight ?? 0;
  const margin = Math.min(height, (list.clientHeight - height) / 2);
  const least = top + height + margin - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, least), top - margin);
}

function drawChances(nodes, ply) {
  const { width, height } = $("graph").getBoundingClientRect();
  const x = (node) => (node.ply * width) / (nodes.length - 1);
  const y = (node) => 5 + (height - 10) * (1 - node.chances);
  const outline = nodes.map((node) => `${x(node)},${y(node)}`).join(" "), cursor = x(nodes[ply]);
  put("graph",
    svg("polygon", { class: "white", points: `0,${height} ${outline} ${width},${height}` }),
    svg("line", { class: "level", x1: 0, x2: width, y1: height / 2, y2: height / 2 }),
    svg("line", { class: "cursor", x1: cursor, x2: cursor, y1: 0, y2: height }),
    nodes.filter(kindOf).map((node) => svg("circle", { cx: x(node), cy: y(node), r: 4, class: kindOf(node) })));
}

// A bar's height is the square root of the time, so that one very slow move does not flatten the rest.
function drawTimes(timed, plies) {
  const { width, height } = $("times").getBoundingClientRect(), step = width / plies;
  const longest = Math.max(...timed.map((node) => node.seconds), 1);
  put("times", timed.map((node) => {
    const size = 1 + (height / 2 - 3) * Math.sqrt(node.seconds / longest);
    const y = height / 2 - (moverOf(node) === "white" ? size : 0), wide = Math.min(1.5 * step, 12);
    return svg("rect", { x: node.ply * step - wide / 2, y, width: wide, height: size, class: node.error?.mark ?? "" });
  }));
}

function drawGraphs(nodes, ply) {
  const timed = nodes.filter((node) => node.seconds !== undefined);
  $("graphs").hidden = nodes.length === 1;
  $("times").toggleAttribute("hidden", !timed.length);
  if (!$("graphs").clientHeight) return;
  drawChances(nodes, ply);
  if (timed.length) drawTimes(timed, nodes.length - 1);
}
