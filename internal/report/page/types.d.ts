// The page's data, as data.go writes it.

type Time = number | null;

interface Overview {
  program: string;
  counts: { rings: number; members: number; leads: number; known: number };
  accounts: number;
  rows: number;
  clock: "" | "calendar" | "steps";
  hasCreated: boolean;
  thin: string;
  warnings: string[];
  hubSize: number;
  inputs: { name: string; rows: number; guessed: boolean; roles: string[][]; unused: string[] }[];
  fields: Field[];
  queue: Entry[];
  leads: { rank: number; account: string; reason: string; ring: number }[];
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
  size: number;
  kind: string;
  reason: string;
  known: number;
  money: { currency: string; paid: number; spent: number; out: number; inside: number; in: number }[];
}

interface PackedDetail {
  honest: string;
  weakest: [a: string, b: string, strength: number, splits: number];
  valueCount: number;
  members: [string, string, boolean, Time, number, string, number[], number][];
  values: [string, string, number, number, number, number | null, Time, Time, string, number, [number, Time][]][];
  payments: [number, number, number, number | null, string, Time, string, number][];
}

type Detail = ReturnType<typeof unpack>;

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
