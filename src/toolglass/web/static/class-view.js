// The teacher's view: how to join, calls that wait for approval, who is here, and what was handed in.

import { get, post } from "./api.js";
import { approvalControl } from "./approval.js";
import { fill, h, problem, table } from "./dom.js";
import { runList } from "./history-view.js";
import { say } from "./language.js";

const REFRESH_MS = 1000;

/**
 * @param {string} title
 * @param {...Child} body
 */
const panel = (title, ...body) => h("section", { class: "panel" }, h("h2", {}, title), body);

/** @param {Classroom} room */
function figures({ students, queue, tokens }) {
  const spent = tokens.budget ? `${tokens.spent} / ${tokens.budget}` : tokens.spent;
  const facts = [
    [say("Connected", "在线"), students.length],
    [say("With the model", "正在请求模型"), `${queue.running} / ${queue.limit}`],
    [say("In the queue", "排队中"), queue.waiting],
    [say("Tokens spent", "已用 token"), spent],
  ];
  return facts.map(([name, value]) => h("div", {}, h("dt", {}, String(name)), h("dd", {}, String(value))));
}

/** @param {NonNullable<Classroom["invitation"]>} invitation */
function invitationView({ url, code, qr }) {
  const typed = [
    h("p", {}, say("Scan, or open", "扫码，或打开")),
    h("p", { class: "address" }, url),
    h("p", {}, say("and type", "并输入加入码")),
    h("p", { class: "join-code" }, code),
  ];
  return [h("img", { src: qr, alt: say("QR code of the class's link", "课堂链接二维码") }), h("div", {}, typed)];
}

export function classView() {
  const [errors, approvals, students] = [h("div"), h("div", { class: "steps" }), h("div")];
  const invitation = h("div", { class: "invitation" });
  const totals = h("dl", { class: "totals" });
  const none = h("p", { class: "note" }, say("No call is waiting.", "没有等待批准的调用。"));
  const handedIn = runList(true);
  /** @type {Map<string, HTMLElement>} */
  const controls = new Map();
  let drawn = "";
  let handIns = 0;

  /** Controls are kept between refreshes, since the teacher may be editing one. @param {Classroom} room */
  function showApprovals(room) {
    const waiting = new Map(room.approvals.map((approval) => [`${approval.id} ${approval.call.id}`, approval]));
    for (const [key, control] of controls) if (!waiting.has(key) && controls.delete(key)) control.remove();
    for (const [key, { id, student, question, call }] of waiting) {
      if (controls.has(key)) continue;
      const control = approvalControl(call, `${student}: ${call.name}`, (verdict) =>
        post(`runs/${id}/decision`, verdict),
      );
      control.firstElementChild?.after(h("p", { class: "note" }, question));
      controls.set(key, approvals.appendChild(control));
    }
    none.hidden = waiting.size > 0;
  }

  async function refresh() {
    try {
      /** @type {Classroom & {hand_ins: number, unsaved: string}} */
      const room = await get(invitation.firstChild ? "class" : "class?invitation");
      if (room.invitation) fill(invitation, invitationView(room.invitation));
      fill(errors, room.unsaved && problem(room.unsaved));
      if (handIns !== (handIns = room.hand_ins)) void handedIn.load();
      fill(totals, figures(room));
      showApprovals(room);
      const columns = [
        say("Name", "姓名"),
        say("Address", "地址"),
        say("Running", "运行中"),
        say("Questions", "提问数"),
        "Tokens",
      ];
      const rows = room.students.map(({ name, address, live, asked, tokens }) =>
        [name, address, live, asked, tokens].map(String),
      );
      if (drawn !== (drawn = JSON.stringify(rows)))
        fill(
          students,
          rows.length ? table(columns, rows) : h("p", { class: "note" }, say("Nobody yet.", "还没有人加入。")),
        );
    } catch (error) {
      fill(errors, problem(error));
    }
    setTimeout(() => totals.isConnected && refresh(), REFRESH_MS);
  }

  void refresh();
  return [
    h("h1", {}, say("Class", "课堂")),
    errors,
    totals,
    h(
      "div",
      { class: "cards" },
      panel(say("Join", "加入课堂"), invitation),
      panel(say("Approvals", "待批准"), none, approvals),
      panel(say("Students", "学生"), students),
      panel(say("Handed in", "已提交"), handedIn.element),
    ),
  ];
}
