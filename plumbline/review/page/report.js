// This view has the report on one player, and the figures of everyone in the file. Its address is #report.

const SHOWN_ROWS = 8, SHOWN_EXAMPLES = 3;

function example({ game: number, ply }) {
  const game = gameNumbered(number), node = mainLineOf(game)[ply];
  const clock = node.clock !== undefined && `, with ${clockText(node.clock)} left`;
  return html("a", { class: "example", href: gameLink(game, ply) },
    html("span", {}, html("b", { class: kindOf(node) }, named(node)), ` ${node.error.why}`),
    html("small", {}, `Game ${number}, against ${game[otherSide(moverOf(node))]}`, clock, ". ",
      findability(node.error, "the better move")));
}

// The examples are made when their group is first opened, because each needs its game's positions.
function examplesOf({ key, examples, details }) {
  const list = html("div", { class: "examples" }), set = setNamed(key);
  const show = (count) => fill(list, {}, [
    examples.slice(0, count).map(example),
    html("p", { class: "actions" },
      set && html("a", { class: "action primary", href: `#retry&set=${key}` }, `Retry ${counted(set.puzzles.length, "position")}`),
      examples.length > count && html("button", { class: "action", onclick: () => show(examples.length) },
        `${count ? "Show" : "List"} all ${examples.length}`)),
  ]);
  return show(details?.length > 1 ? 0 : SHOWN_EXAMPLES);
}

// A group is a habit, one of its details, or the errors at one pace. `summary` is always visible.
function groupRow(group, kind, summary) {
  const body = html("div", { class: "inside" }), details = group.details?.length > 1 ? group.details : [];
  const open = () => body.firstChild || fill(body, {}, [examplesOf(group), details.map(plainRow)]);
  return html("details", { class: `group ${kind}`, "data-kind": group.key, ontoggle: open },
    html("summary", {}, html("b", {}, capitalised(group.label)), html("span", {}, group.tally), summary), body);
}
const plainRow = (group) => groupRow(group, "detail");

function habitRow(habit) {
  const share = habit.points / (Math.max(...HABITS.map((each) => each.points)) || 1);
  return groupRow(habit, "habit", [
    html("span", { class: "bar" }, html("span", { style: `width: ${100 * share}%` })),
    html("span", { class: "advice" }, habit.advice, " ", html("span", { class: "faint" }, habit.findability)),
  ]);
}

function longTable(headings, rows) {
  const rest = rows.slice(SHOWN_ROWS);
  return [
    table(headings, rows.slice(0, SHOWN_ROWS)),
    rest.length > 0 && html("details", { class: "more" }, html("summary", {}, `${rest.length} more`), table(headings, rest)),
  ];
}

const card = (id, title, ...children) => html("section", { id, class: "card" }, html("h2", {}, title), children);

function breakdownCard({ key, title, finding, rows }) {
  return card(key, title, html("p", {}, finding), longTable(review.report.headings, rows), key === "clock" && PACE_GROUPS.map(plainRow));
}

function drawReport() {
  const { report, faults, players, games } = review;
  const everyone = players.length > 0 && card("players", "Players", longTable(review.headings, players));
  const habits = HABITS.length > 0 && card("habits", "What to work on",
    html("p", { class: "faint" }, "Points are winning chances given away. A win is one point."),
    HABITS.map(habitRow));
  put("report",
    html("h1", {}, report?.player ?? counted(games.length, "game")),
    html("p", { id: "headline" }, report?.headline ?? "For a report on one player's habits, give --player NAME to plumbline analyse."),
    faults.length > 0 && card("faults", "Could not be read", faults.map((fault) => html("p", {}, fault))),
    report
      ? html("div", { class: "columns" }, html("div", {}, habits), html("div", {}, report.breakdowns.map(breakdownCard), everyone))
      : [everyone, PACE_GROUPS.length > 0 && card("clock", "Clock", PACE_GROUPS.map(plainRow))]);
}

function showReport() {
  if (!$("report").firstChild) drawReport();
  $("report").focus({ preventScroll: true });
}
