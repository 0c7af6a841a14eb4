// The JSON that pages.cpp and replay.cpp put into a page.

type Outcome = "elided" | "pooled" | "unclaimed" | "mismatched" | "skipped";

/** The index of a listing, and of a line in it. */
type Spot = [number, number];

interface Line {
  address: string;
  bytes: string;
  text: string;
  /** On the first of the instructions that it was compiled to. */
  source?: { number: number; text: string };
}

interface Listing {
  kind: "function" | "glue" | "outside";
  name: string;
  lines: Line[];
}

/** Null is a boundary. */
type PoolEntry = { name: string; count: number } | null;

/** An instruction or a call (`at`), a runtime event (`event`), or output (`log`). */
interface Step {
  at?: Spot;
  /** How many calls have not returned. */
  depth?: number;
  /** The instruction is a jump, so it leaves nothing to return to. */
  jumps?: boolean;
  /** This function outside the program plays the callee in a handshake. */
  offers?: boolean;
  /** The registers that differ from the step before. */
  set?: Record<string, string>;

  event?: string;
  text?: string;
  /** Objects and handshakes are numbered from 1. */
  object?: number;
  count?: number;
  handshake?: number;
  /** The handshake whose offer is now in the slot, or 0. */
  slot?: number;
  pool?: { kept: number; added: PoolEntry[] };
  /** An index into the run's problems. */
  problem?: number;
  printed?: string;

  log?: string;
}

interface CallerCheck {
  read: string;
  wanted: string;
  marker: string;
  passed: boolean;
  stub?: { address: string; read: string; wanted: string };
  pointer?: { address: string; holds: string };
}

interface Accept {
  subject: string;
  /** The call that it returns from. */
  callAt: Spot | null;
  returns: string;
  distance: number;
  wanted: number;
}

interface Handshake {
  subject: string;
  outcome: Outcome;
  reason: string;
  rule: string;
  fault: string;
  remedy: string;
  returns: string;
  returnAt: Spot | null;
  faultAt: Spot | null;
  check: CallerCheck | null;
  accept?: Accept;
}

interface Run {
  platform: string;
  design: "object-slot" | "flag" | "return-address";
  status: "returned" | "aborted" | "fault" | "limit";
  stop: string;
  capped: boolean;
  totals: Record<Outcome, number>;
  problemCount: number;
  problems: { kind: string; text: string }[];
  cost: string;
  notes: string[];

  registers: string[];
  /** Names for addresses of code. */
  places: Record<string, string>;
  steps: Step[];
  /** From what a capped run wrote after its last step. */
  laterOutput: string[];
  handshakes: Handshake[];
  objects: { name: string; address: string }[];
  listings: Listing[];
}

/** Indices into the page's parts, which together make up a run. */
type RunParts = number[];

interface Link {
  label: string;
  file: string;
}

interface Heading {
  title: string;
  lesson: string;
  contents: Link | null;
  previous: Link | null;
  next: Link | null;
}

interface Grid {
  rows: string[];
  columns: string[];
  cells: { text: string; run: RunParts | null; refusal: string }[];
}

interface Chapter {
  title: string;
  introduction: string;
  entries: { link: Link; summary: string }[];
}

type Page = { heading: Heading } & (
  | { view: "run"; run: RunParts }
  | { view: "compare"; runs: { label: string; run: RunParts }[] }
  | ({ view: "matrix" } & Grid)
  | { view: "contents"; chapters: Chapter[] }
);
