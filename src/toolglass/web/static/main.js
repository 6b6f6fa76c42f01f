// Starts the page: joins if there is a link, then shows the view that the address names.

import { ApiError, get, post } from "./api.js";
import { askView } from "./ask-view.js";
import { classView } from "./class-view.js";
import { fill, h, problem } from "./dom.js";
import { historyView } from "./history-view.js";
import { joinView } from "./join-view.js";
import { setLang } from "./language.js";
import { chosenLang, modelChoice, studentName } from "./stored.js";
import { toolsView } from "./tools-view.js";
import { applyTheme, topBar } from "./top-bar.js";

const POLL_MS = { local: 1000, teacher: 1000, student: 5000 };
const main = /** @type {HTMLElement} */ (document.getElementById("main"));
const address = () => new URLSearchParams(location.hash.slice(1));

/** Returns why joining failed, if it did. */
async function useLink() {
  const code = address().get("join");
  if (code === null) return null;
  history.replaceState(null, "", location.pathname); // the secret must not stay on a projected address bar
  return post("join", { code, name: studentName.get() }).then(
    () => null,
    (error) => error,
  );
}

/** @param {ServerState & {name?: string}} state */
async function show(state) {
  if (state.role === "student") modelChoice.set({ ...modelChoice.get(), base_url: "" });
  const bar = topBar(state.role, state.name);
  const ask = askView(state);
  const [errors, other] = [h("div"), h("div")];
  /** @type {Shelf} */
  let shelf = await get("tools");
  fill(main, errors, ask.element, other);

  function route() {
    if (address().has("join")) return location.reload();
    const views = { tools: () => toolsView(shelf), history: historyView, class: classView };
    const [name, build] = Object.entries(views).find(([name]) => address().has(name)) ?? ["ask", () => null];
    const run = address().get("run");
    ask.element.hidden = name !== "ask";
    fill(other, build());
    bar.showCurrent(name);
    ask.refresh();
    if (run && (run !== ask.conversation.id || !ask.conversation.running)) void ask.conversation.open(run);
    else if (name === "ask" && ask.conversation.id) history.replaceState(null, "", `#run=${ask.conversation.id}`);
  }

  let toolErrors = "";
  /** @param {ServerState} latest */
  async function update(latest) {
    ask.showState(latest);
    bar.showWaiting(latest.approvals);
    if (toolErrors !== (toolErrors = latest.tool_errors.join())) fill(errors, latest.tool_errors.map(problem));
    if (latest.tools_version === state.tools_version) return;
    shelf = await get("tools");
    state = latest;
    ask.showShelf(shelf);
    if (address().has("tools")) route();
  }

  async function poll() {
    await get("state")
      .then(update)
      // A restarted class has a new code. Of any other failure, whatever the user does next will tell.
      .catch((error) => error.status === 401 && location.reload());
    setTimeout(poll, POLL_MS[state.role]);
  }

  ask.showShelf(shelf);
  window.addEventListener("hashchange", route);
  route();
  await update(state);
  setTimeout(poll, POLL_MS[state.role]);
}

async function start() {
  applyTheme();
  setLang(chosenLang.get() || navigator.language);
  const linkFailure = await useLink();
  try {
    /** @type {ServerState} */
    const state = await get("state");
    setLang(chosenLang.get() || state.lang || navigator.language);
    await show(state);
  } catch (error) {
    topBar();
    window.addEventListener("hashchange", () => location.reload());
    fill(main, error instanceof ApiError && error.status === 401 ? joinView(linkFailure) : problem(error));
  }
}

void start();
