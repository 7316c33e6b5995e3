// Which view is shown. The address says so, and so a reload, Back and a link all keep the place.

const VIEWS = {
  report: { show: showReport, actions: [] },
  game: { show: showGame, actions: GAME_ACTIONS },
  ...(SETS.length && { retry: { show: showRetry, actions: RETRY_ACTIONS } }),
};

// A step within a view replaces the address, so that Back leaves the view and not the move.
function remember(view, address) {
  $(`${view}-tab`).href = address;
  history.replaceState(null, "", address);
}

function showAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const view = Object.keys(VIEWS).find((name) => address.has(name)) ?? (review.report ? "report" : "game");
  document.body.dataset.view = view;
  for (const tab of $("tabs").children) tab.setAttribute("aria-current", tab.id === `${view}-tab`);
  VIEWS[view].show(address);
}

for (const [id, , action] of [...GAME_ACTIONS, ...RETRY_ACTIONS]) $(id).addEventListener("click", () => action());

// These keys work wherever the focus is. A picker that has it is left the up and down arrows.
document.addEventListener("keydown", (event) => {
  const { actions } = VIEWS[document.body.dataset.view];
  const action = actions.find(([, key]) => key?.toLowerCase() === event.key.toLowerCase())?.[2];
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});

window.addEventListener("hashchange", showAddress);
window.addEventListener("resize", () => document.body.dataset.view === "game" && drawGraphs(place.game.nodes, place.node.ply));
$("retry-tab").hidden = !VIEWS.retry;
showAddress();
