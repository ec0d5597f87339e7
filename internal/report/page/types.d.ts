// The page's data, as data.go and detail.go write it, and the shapes that the drawings share.

type Time = number | null;

interface Overview {
  program: string;
  counts: { rings: number; members: number; leads: number; known: number; runs: number; alerts: number; gone: number };
  accounts: number;
  rows: number;
  clock: "" | "calendar" | "steps";
  hasCreated: boolean;
  thin: string;
  warnings: string[];
  caps?: { clue: string; limit: string; cut: number; text: string }[];
  only?: string[];
  byMoney: boolean;
  hubSize: number;
  inputs: { name: string; rows: number; guessed: boolean; roles: string[][]; unused: string[] }[];
  fields: Field[];
  queue: Entry[];
  alerts: { ring: string; rank: number; kind: string; reason: string }[];
  leads: { rank: number; account: string; reason: string; ring: number; ringId: string }[];
  statuses: Record<string, number>;
}

interface Field {
  name: string;
  kind: string;
  columns: string[];
  values: number;
  shared_values: number;
  hubs: { value: string; accounts: number }[];
  hub_count: number;
  ignored: { value: string; accounts: number; why: string }[];
  ignored_count: number;
}

interface Entry {
  id: string;
  rank: number;
  score: number;
  grade: string;
  size: number;
  kind: string;
  reason: string;
  known: number;
  status: string;
  verdict: string;
  money: { currency: string; atRisk: number; spent: number; out: number; inside: number; in: number }[];
}

interface PackedDetail {
  leading: "network" | "trail" | "waves" | "block";
  honest: string;
  weakest: [words: string, strength: number];
  findings?: string[];
  clues?: string[];
  members: [string, string, boolean, Time, number, string, number[], number][];
  values?: [string, string, string, number, number, number, number | null, Time, Time, string, number, [number, Time][]][];
  payments?: [number, number, number, number | null, string, Time, string, number][];
  parties?: [string, string, number, boolean][];
  trail?: [number, number, number | null, string, Time, string, number][];
  victims?: [string, string, number, number | null, string, Time, string, number][];
  waves?: [string, string, boolean, number, number, number, Time, Time, string, number, [number, Time][]][];
  alike?: [string, string, number, number, string, number, number[]][];
  past?: { run: number; time: string; rank: number; score: number; grade: string; size: number; status: string; change?: string }[];
  joined?: number[];
  totals: [values: number, payments: number, trail: number, victims: number, waves: number];
  victimCount: number;
}

type Detail = ReturnType<typeof unpack>;

/** What the workbench adds to a ring's page. */
interface Tools {
  bar: Child;
  network: Child;
  valueName: (value: { field: string; text: string }) => Child;
  valueVerdict: (value: { field: string; text: string }) => Child;
  memberVerdict: (account: string) => Child;
}

type Wave = Detail["waves"][0];

/** Whether the search hit a text. */
type Matcher = (text: string) => boolean;

type Child = Node | string | null | false | Child[];

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child;
  style?: "number" | "tight";
}

interface Point {
  x: number;
  y: number;
}

/** An account on a money trail, or several of one role that share a box. */
interface Party {
  key: string;
  role: string;
  known: boolean;
  accounts: Set<{ id: string }>;
}

/** One or more payments in one currency. */
interface Paid {
  times: number;
  amount: number | null;
  currency: string;
  first: Time;
  source: string;
}

interface Flow extends Paid {
  from: Party;
  to: Party;
  last: Time;
}

/** A place in a layer: a party's box, or a lane for an arrow that passes by. */
interface Slot {
  party: Party | null;
  column: number;
  y: number;
  height: number;
  left: Leg[];
  right: Leg[];
}

/** An arrow's way from one layer to the next. */
interface Leg {
  left: Slot;
  right: Slot;
}

interface Box extends Point {
  party: Party;
  height: number;
}

/** Flows that are laid out and ready to draw. */
interface Scene {
  round: boolean;
  height: number;
  boxes: Box[];
  arrows: { flow: Flow; back: boolean; points: Point[] }[];
}
