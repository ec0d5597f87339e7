// The parts of the API that the page uses. /openapi.json describes all of it.

interface Paged {
  total: number;
  next_offset?: number;
}

interface RunInfo {
  run: string;
  written: string;
}

interface QueuedRing {
  ring: string;
  rank: number;
  score: number;
  size: number;
  kind: string;
  reason: string;
  grade?: string;
  at_risk?: string;
  status?: string;
  verdict: string;
  reopened?: string;
}

interface RingDetail extends QueuedRing {
  members: { account: string; verdict?: string }[];
  verdicts: Verdict[];
}

interface Queue extends Paged {
  rings: QueuedRing[];
  kinds: string[];
  verdicts: Record<string, number>;
  matches: GraphNode[];
}

/** What a verdict is about: a value, or else an account, or else a ring. */
interface Subject {
  ring?: string;
  account?: string;
  field?: string;
  value?: string;
}

interface Verdict extends Subject {
  id: number;
  decision: string;
  note?: string;
  by: string;
  at: string;
  undone_by?: string;
}

/** An account, or a value if it has a field. */
interface GraphNode {
  id: string;
  field?: string;
  holders?: number;
  status?: string;
  ring?: string;
  role?: string;
  known?: boolean;
  near?: string;
}

interface Neighbourhood {
  nodes: GraphNode[];
  edges: [number, number][];
  more: number;
}

interface Fact {
  fact: string;
  account: string;
  field?: string;
  value?: string;
  counterparty?: string;
  amount?: string;
  file: string;
  line: number;
}

interface Listing {
  account: string;
  status: string;
  reason: string;
  rank: number;
  ring?: string;
}

interface Account {
  account: string;
  status: string;
  known: boolean;
  reason: string;
  role?: string;
  ring?: QueuedRing;
  ring_verdict?: string;
  shared: { field: string; value: string; fingerprint?: string; other_accounts: number; for_example: string[] | null; ignored?: string; source?: string }[];
  partners: string[];
  more?: number;
}

type Roles = Record<string, string | string[] | undefined>;

interface TableRequest {
  name: string;
  roles?: Roles;
  sheet?: string;
  encoding?: string;
  date_order?: string;
  decimal?: string;
  skip_blank_accounts?: boolean;
}

interface Guess {
  tables: { name: string; columns: string[]; sample: string[][]; roles?: Roles; problem?: string }[];
  notes: string[];
  problem?: string;
}

interface Job {
  job: string;
  kind: string;
  state: string;
  stage?: string;
  done?: number;
  total?: number;
  error?: string;
  run?: string;
}
