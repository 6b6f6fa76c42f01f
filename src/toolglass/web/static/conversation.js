// The questions on screen: asking, following up, rejoining and stopping.

import { follow, get, post, send } from "./api.js";
import { button, fill, h, problem } from "./dom.js";
import { say } from "./language.js";
import { handInForm } from "./hand-in.js";
import { Turn } from "./turn.js";

const MOST_TURNS_SHOWN = 20;

export class Conversation {
  /**
   * @param {ServerState} state
   * @param {() => void} onChange
   * @param {(run: Run) => void} onFinished
   */
  constructor(state, onChange, onFinished) {
    this.state = state;
    this.onChange = onChange;
    this.onFinished = onFinished;
    this.element = h("div", { class: "conversation" });
    /** The newest question's id. */
    this.id = "";
    this.running = false;
    this.watching = new AbortController();
  }

  /**
   * @param {string} id
   * @param {string} question
   * @param {Mode[]} modes
   */
  newTurn(id, question, modes) {
    const path = `runs/${encodeURIComponent(id)}`;
    const formats = { html: "HTML", md: "Markdown", json: "JSON", yaml: say("Test case", "评测用例") };
    const exports = Object.entries(formats).map(([kind, label]) =>
      h("a", { class: "button small", href: `api/${path}/export.${kind}`, download: true }, label),
    );
    const handIn = button(say("Hand in", "提交给老师"), () => handIn.replaceWith(handInForm(path)), "small");
    return new Turn(question, modes, {
      wire: (mode) => get(`${path}/wire/${mode}`),
      decide: (verdict) => post(`${path}/decision`, verdict),
      mayApprove: this.state.role !== "student",
      actions: [h("span", { class: "note" }, say("Export", "导出")), exports, this.state.role === "student" && handIn],
    });
  }

  /** @param {{question: string, after?: string} & Record<string, unknown>} asked */
  async ask(asked) {
    const watching = new AbortController();
    const response = await send("POST", "runs", asked, watching.signal);
    const id = response.headers.get("X-Toolglass-Id") ?? "";
    const modes = /** @type {Mode[]} */ (response.headers.get("X-Toolglass-Sides")?.split(","));
    const turn = this.newTurn(id, asked.question, modes);
    if (!asked.after) fill(this.element);
    this.element.append(turn.element);
    this.begin(id, watching);
    history.pushState(null, "", `#run=${id}`);
    void this.watch(turn, response);
    turn.element.scrollIntoView({ behavior: "smooth" });
  }

  /**
   * @param {string} id
   * @param {AbortController} watching
   */
  begin(id, watching) {
    this.watching.abort();
    this.watching = watching;
    this.id = id;
    this.running = false;
    this.onChange();
  }

  /**
   * @param {Turn} turn
   * @param {Response} response
   */
  async watch(turn, response) {
    const { signal } = this.watching;
    const lostNote = h(
      "p",
      { class: "problem", role: "alert" },
      say("The connection dropped. Rejoining…", "连接已断开，正在重新连接…"),
    );
    this.running = true;
    this.onChange();
    try {
      const onEvent = (/** @type {RunEvent} */ event) => {
        turn.apply(event);
        if (event.type === "finished") this.onFinished(event.run);
      };
      await follow(response, signal, onEvent, (lost) => (lost ? turn.banner.append(lostNote) : lostNote.remove()));
    } catch (error) {
      fill(turn.banner, problem(error));
    }
    if (signal.aborted) return;
    this.running = false;
    this.onChange();
  }

  /** @param {string} id A saved or running question, shown below those that it follows. Empty for none. */
  async open(id) {
    const watching = new AbortController();
    this.begin(id, watching);
    fill(this.element);
    for (let next = id, shown = 0; next && shown < MOST_TURNS_SHOWN; shown++) {
      try {
        /** @type {EntryView} */
        const view = await get(`runs/${encodeURIComponent(next)}`);
        if (watching.signal.aborted) return;
        const live = view.live && next === id && (await send("GET", `runs/${id}/events`, undefined, watching.signal));
        const turn = this.newTurn(
          next,
          view.entry.question,
          view.entry.runs.map((run) => run.mode),
        );
        this.element.prepend(turn.element);
        if (live) void this.watch(turn, live);
        else turn.showSaved(view);
        next = view.entry.after ?? "";
      } catch (error) {
        if (next === id && !watching.signal.aborted) {
          fill(this.element, problem(error));
          this.begin("", watching);
        }
        break; // an earlier turn may have been deleted
      }
    }
    this.element.lastElementChild?.scrollIntoView();
  }

  /** A question that has just ended needs no stopping, so a refusal is ignored. */
  stop = () => post(`runs/${this.id}/cancel`).catch(() => {});
}
