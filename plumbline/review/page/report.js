// The report on one player, and the figures of everyone in the file. Its address is #report.

const SHOWN_ROWS = 8;

function example({ game: number, ply }) {
  const game = gameNumbered(number), node = mainLineOf(game)[ply];
  const opponent = moverOf(node) === "white" ? game.black : game.white;
  return html("a", { class: "example", href: gameLink(game, ply) },
    html("span", {}, html("b", { class: kindOf(node) }, named(node)), ` ${node.error.why}`),
    html("small", {}, `Game ${number}, against ${opponent}`));
}

// The examples are made when they are first opened, since each needs its game's positions.
function habitRow(habit, at) {
  const share = Math.min(habit.points / (review.report.habits[0].points || 1), 1);
  const examples = html("div", { class: "examples" });
  const list = (count) => fill(examples, {}, [
    habit.examples.slice(0, count).map(example),
    html("p", { class: "actions" },
      html("a", { class: "action primary", href: `#retry&set=${habit.kind}` }, `Retry ${counted(habit.count, "position")}`),
      habit.count > count && html("button", { class: "action", onclick: () => list(habit.count) }, `Show all ${habit.count}`)),
  ]);
  const row = html("details", { class: "habit", "data-kind": habit.kind, ontoggle: () => examples.firstChild || list(3) },
    html("summary", {},
      html("b", {}, capitalised(habit.label)), html("span", {}, habit.tally),
      html("span", { class: "bar" }, html("span", { style: `width: ${100 * share}%` }))),
    examples);
  row.open = at === 0;
  return row;
}

function folded(label, ...children) {
  return html("details", { class: "more" }, html("summary", {}, label), children);
}

function longTable(headings, rows) {
  const rest = rows.slice(SHOWN_ROWS);
  return [table(headings, rows.slice(0, SHOWN_ROWS)), rest.length > 0 && folded(`${rest.length} more`, table(headings, rest))];
}

function habitsCard({ habits, leading }) {
  const rows = habits.map(habitRow), rest = rows.slice(leading);
  return rows.length > 0 && html("section", { id: "habits", class: "card" },
    html("h2", {}, "What cost the most"),
    html("p", { class: "faint" }, "A point is a win's worth of winning chances."),
    rows.slice(0, leading),
    rest.length > 0 && folded(`${rest.length} more`, rest));
}

const breakdownCard = ({ title, finding, rows }) =>
  html("section", { class: "card" }, html("h2", {}, title), html("p", {}, finding), longTable(review.report.headings, rows));

function drawReport() {
  const { report, faults, players, games } = review;
  const everyone = players.length > 0 &&
    html("section", { id: "players", class: "card" }, html("h2", {}, "Players"), longTable(review.headings, players));
  put("report",
    html("h1", {}, report?.player ?? counted(games.length, "game")),
    html("p", { id: "headline" }, report?.headline ?? "For a report on one player's habits, give --player NAME to plumbline analyse."),
    faults.length > 0 && html("section", { id: "faults", class: "card" },
      html("h2", { class: "blunder" }, "Could not be read"), faults.map((fault) => html("p", {}, fault))),
    report ? html("div", { class: "columns" },
      html("div", {}, habitsCard(report), everyone), html("div", {}, report.breakdowns.map(breakdownCard))) : everyone);
}

function showReport() {
  if (!$("report").firstChild) drawReport();
  $("report").focus({ preventScroll: true });
}
