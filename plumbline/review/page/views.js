// This file chooses the view from the address, so that a reload, Back and a link all keep the place.

// A view's `show` returns a sentence if the address names something that the review does not have.
const VIEWS = {
  report: { show: showReport, actions: [] },
  game: { show: showGame, actions: GAME_ACTIONS },
  retry: { show: showRetry, actions: RETRY_ACTIONS },
};

// A step within a view replaces the address, so that Back leaves the view instead of undoing the step.
function remember(view, address) {
  if (view === "game") $("game-tab").href = address;
  history.replaceState(null, "", address);
}

function showMissing(sentence) {
  document.body.dataset.view = "missing";
  put("missing", html("h1", {}, "Not in this review"), html("p", {}, sentence),
    html("p", { class: "actions" }, html("a", { class: "action primary", href: "#report" }, "Go to the report")));
}

function showAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const view = Object.keys(VIEWS).find((name) => address.has(name)) ?? (review.report ? "report" : "game");
  document.body.dataset.view = view;
  const missing = VIEWS[view].show(address);
  for (const tab of $("tabs").children) tab.setAttribute("aria-current", !missing && tab.id === `${view}-tab`);
  if (missing) showMissing(missing);
}

for (const [id, , action] of [...GAME_ACTIONS, ...RETRY_ACTIONS]) $(id).addEventListener("click", () => action());

// These keys work wherever the focus is. In the box for typing a move, only Escape works.
document.addEventListener("keydown", (event) => {
  const actions = VIEWS[document.body.dataset.view]?.actions ?? [];
  const [id, , action] = actions.find(([, key]) => key?.toLowerCase() === event.key.toLowerCase()) ?? [];
  const isTaken = event.defaultPrevented || (event.target === $("typed") && event.key !== "Escape");
  if (!action || isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (!$(id).disabled) action();
});

window.addEventListener("hashchange", showAddress);
window.addEventListener("resize", () => document.body.dataset.view === "game" && drawGraphs(place.game.nodes, place.node.ply));
$("retry-tab").hidden = !SETS.length;
showAddress();
