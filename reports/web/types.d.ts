// The shape of the data that reports/html_report.cpp embeds, for the type checker.
declare const Chart: typeof import("chart.js").Chart;

type Point = { x: number; y: number; note?: string };
type Child = Node | string | null | undefined | false;
type Flags = Record<string, string | string[]>;
/** `largest` is the bits of a float's largest value, in decimal. */
type Format = {
  width: number;
  precision: number;
  hasInfinity: boolean;
  minExponent: number;
  hasSign: boolean;
  hasZero: boolean;
  largest: string;
};
type Witness = { operands: string[]; got: string; want: string; command?: string };
type Figures = {
  max_ulp: number | null;
  max_steps: number | null;
  max_abs: number | null;
  wrong: number;
  worst: Witness | null;
  worst_abs?: Witness;
};
type Options = { opt_level: number; constants?: Record<string, string> } & Record<string, unknown>;
type CellName = {
  op: string;
  result?: string;
  type: string;
  to?: string;
  rounding?: string;
  derivative?: number;
  lowering: string;
  device: string;
};
type Outcome = CellName & {
  status: string;
  reason: string | null;
  modelled: string[];
  calls: string[];
  added_passes?: string[];
  options: Options;
};
/** One that was not measured has only the fields of an Outcome. */
type Cell = Outcome &
  Figures & {
    operand_types: string[];
    result_type: string;
    coverage: string;
    range: string[] | null;
    exhaustive: boolean;
    inputs: number;
    skipped: number;
    skipped_kinds: string[];
    normal: Figures;
    subnormal: Figures;
    special: Record<string, number>;
    special_examples: Record<string, Witness>;
    histogram: number[];
    profile: number;
    headline: string;
    full_headline: string;
    reused?: boolean;
    reused_from?: number;
    counts_wrong: boolean;
    wrong_example?: Witness;
    input_note?: string;
    /** Only for rows. */
    max_scaled?: number | null;
    worst_scaled?: Witness | null;
    /** Only where the first operand is complex. */
    cuts?: { imaginary: boolean; low: string; high: string }[];
    command: string;
    /**
     * Run, figure or status, special mismatches, whether the inputs were the same, normal figure, wrong results, and
     * whether every input was tried.
     */
    history?: [number, number | string | null, number, number, number | null, number, boolean][];
  };
/** A bin that holds an input. */
type Bin = { index: number; ulp: number | null; special: boolean; skipped: boolean };
type Span = { low: bigint; high: bigint };
type Shift = { binade: string; what: string; witness: Witness | null };
type Change = CellName & {
  verdict: string;
  old: Cell | null;
  note: string | null;
  binades: number;
  lead: string;
  summary: { direction: string; what: string; witness: Witness | null }[];
  worse: Shift[];
  better: Shift[];
  worse_count: number;
  better_count: number;
};
type RunInfo = {
  id: number;
  label: string | null;
  started: string;
  complete: boolean;
  passed: boolean | null;
  accepted?: string;
  command?: string;
  about?: string;
  what?: string;
  selection?: Record<string, string[]>;
  environment: Record<string, string>;
};
type GateCell = CellName & {
  state: string;
  figure: string;
  note: string;
  failures: { what: string; description?: string; command?: string }[];
};
type Gate = {
  passed: boolean;
  conclusion: string;
  faults: string[];
  baseline: string | null;
  differences: string[];
  accept: string | null;
  compare?: string;
  cells: GateCell[];
};
type Candidate = { name: string; ns: number; max_ulp: number | null; figure: string; meets: boolean };
type Finding = CellName & {
  kind: string;
  description: string;
  command: string;
  reproducer: string | null;
  reproducer_text?: string;
};
type Page = {
  run: RunInfo;
  runs: RunInfo[];
  cells: Cell[];
  profiles: string[];
  edges: number[];
  formats: Record<string, Format>;
  bands: Record<string, string[]>;
  rows: { families: string[]; lengths: string[] };
  findings: Finding[];
  comparison?: { old: RunInfo; compared: number; conclusion: string; differences: string[]; changes: Change[] };
  gate?: Gate;
  fuzz?: { cells: Record<string, number> };
  advice?: {
    max_ulp: number | null;
    budget: string;
    advice: {
      op: string;
      type: string;
      best_name: string | null;
      candidates: Candidate[];
      not_measured: { name: string; status: string; reason: string }[];
    }[];
    predicates: Record<string, Record<string, string[]>>;
    conflicts: string[];
  };
  /** `flags` has the flag of each option that the page may choose; `fixed` lists the others. */
  live?: {
    ops: string[];
    options: Options;
    flags: Record<string, string>;
    fixed: string[];
    names: Record<string, string>;
    symbols: string[];
    devices: string[];
    explained: string[];
  };
};
type Evaluation = Outcome &
  Witness & {
    operand_types: string[];
    result_type: string;
    got_decimal: string;
    want_decimal: string;
    scaled?: number | null;
    ulp: number | null;
    special: string | null;
    wrong: boolean;
    skipped: boolean;
  };
type Explanation = Evaluation & {
  cause: { kind: string; text: string; step: number | null };
  disagreement?: string;
  traced: string;
  trace: { instruction: string; value: string; shadow: string; ulp: string; matters: boolean; source: string | null }[];
};
type Zoom = Outcome & {
  exhaustive: boolean;
  inputs: number;
  parts: number[];
  points: (Witness & { rank: string; tile: number; ulp: number; special: string | null })[];
};
type RunState = {
  running: boolean;
  stopped: boolean;
  line?: string;
  id?: number;
  done?: number;
  planned?: number;
  failure?: string;
  finished: number;
  unfinished: { id: number; done: number; planned: number; elsewhere: boolean }[];
};
