// The JSON that the server sends, as the page's modules use it. Only the type checker reads this file.

type Child = Node | string | false | null | undefined | Child[];
type Mode = "plain" | "react";
type Arguments = Record<string, unknown>;
type TreeNode = string | [tag: string, attributes: Record<string, any>, ...children: TreeNode[]];
type Tree = TreeNode[];

interface Timed {
  started: number;
  duration: number;
}
interface StepBase extends Timed {
  round: number;
  text: string;
}
interface Action extends StepBase {
  kind: "action";
  tool: string;
  label: string;
  arguments: Arguments;
  call_id: string;
  repairs: string[];
  raw: string | null;
}
interface Observation extends StepBase {
  kind: "observation";
  tool: string;
  call_id: string;
  ok: boolean;
  uncertain: boolean;
  artifacts: Artifact[];
  links: { title: string; url: string }[];
  http: Exchange[];
  traceback: string | null;
}
type Step =
  | Action
  | Observation
  | (StepBase & ({ kind: "input" | "answer" } | { kind: "thought"; source: "model" | "generated" }));
interface Artifact {
  kind: "table" | "image" | "file";
  name: string;
  media_type?: string;
  data?: string;
  columns?: string[];
  rows?: unknown[][];
}
interface Exchange extends Timed {
  method: string;
  url: string;
  status: number | null;
  body: string;
  shared: boolean;
}
interface Figure {
  text: string;
  source: string | null;
  evidence: string;
  assumed: string[];
}
interface Pair {
  bare: string;
  tool: string;
  agree: boolean;
}
interface Retry {
  reason: string;
  at: number;
}
interface Round extends Timed {
  number: number;
  retries: Retry[];
}
interface ToolCall {
  id: string;
  name: string;
  arguments: Arguments;
}
interface Run {
  mode: Mode;
  model: string;
  started_at: number;
  duration: number;
  stop_reason: string;
  error: string | null;
  error_kind: string | null;
  usage: { total_tokens: number };
  steps: Step[];
  rounds: Round[];
  provenance: Figure[];
}

interface Finished {
  type: "finished";
  run: Run;
  tree: Tree;
  pairs?: Pair[];
  unsaved?: string | null;
}
type SideEvent =
  | Finished
  | { type: "started" }
  | { type: "loading"; text: string; done: number; total: number }
  | { type: "request"; round: Round }
  | { type: "text" | "reasoning"; text: string }
  | { type: "reset"; reason: string }
  | { type: "step"; step: Step }
  | { type: "result"; observation: Observation }
  | { type: "progress"; call_id: string; text: string }
  | { type: "approval"; call: ToolCall; required: boolean }
  | { type: "decision"; action: Action };
type RunEvent = SideEvent & { side: Mode; seq: number };

interface Verdict {
  call_id: string;
  allow: boolean;
  arguments?: Arguments;
}
interface Backend {
  wire(mode: Mode): Promise<Wire>;
  decide?: (verdict: Verdict) => Promise<unknown>;
  mayApprove?: boolean;
  actions?: Child;
}
interface Wire {
  setups: { origin: string; fields: { tools?: unknown[]; grammar?: string } }[];
  messages: { role: string }[];
  rounds: { setup: number; sent: number[]; reply: object | null; retries: Retry[] }[];
}

interface Saved {
  id: string;
  question: string;
  started_at: number;
  imported: boolean;
  handed_in_as: string;
}
interface Summary extends Saved {
  model: string;
  stop_reason: string;
  tool_calls: number;
}
interface EntryView {
  entry: Saved & { runs: Run[]; after: string | null };
  trees: Record<Mode, Tree>;
  pairs: Pair[];
  live?: boolean;
}

interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
}
interface ToolInfo {
  name: string;
  label: string;
  needs_approval: boolean;
  schema: { function: { description: string; parameters: Schema } };
}
interface SkillInfo {
  name: string;
  description: string;
  kits: string[];
}
interface Shelf {
  tools: ToolInfo[];
  skills: SkillInfo[];
  examples: { question: string; needs_tool: boolean | null; lang: string | null }[];
}
interface ServerState {
  role: "local" | "teacher" | "student";
  lang: string | null;
  takes_key: boolean;
  tools_version: number;
  tool_errors: string[];
  approvals: number;
  model: {
    name: string;
    origin: string;
    lacks_key: boolean;
    engine?: { stage: string; text: string; done: number; total: number };
  };
}
interface Classroom {
  students: { name: string; address: string; live: number; asked: number; tokens: number }[];
  queue: { running: number; waiting: number; limit: number };
  tokens: { spent: number; budget: number | null };
  approvals: { id: string; student: string; question: string; call: ToolCall }[];
  invitation?: { url: string; code: string; qr: string };
}
