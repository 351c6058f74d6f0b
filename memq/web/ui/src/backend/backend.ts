// All that the pages know of a target. `memq web` answers over HTTP, and the HTML report from within its file.

// An integer beyond 2^53 comes as its digits, and a blob in hex.
export type Value = null | number | string | { int: string } | { blob: string };
export type Params = Record<string, Value>;

export interface Query {
  sql: string; // Of several statements, the last one's rows are the result.
  params?: Params; // By name, without the colon.
  max_rows?: number;
}

export interface Failure {
  kind: string; // Such as unavailable, sql or timeout; unreachable when the server has gone.
  message: string;
}

export interface Rows {
  columns: string[];
  rows: Value[][];
  truncated: boolean;
}

export type Result = Rows | { error: Failure };

// A profile that --baseline named, or the moment of a mark, in seconds since 1970.
export type Baseline = { path: string } | { marked_at: number };

export interface Status {
  live: boolean;
  state: string;
  pid: number | null;
  profile: string | null;
  command: string | null; // Null when merged runs differ in it.
  baseline: Baseline | null;
}

export interface Schema {
  tables: {
    name: string;
    doc: string;
    unavailable: string | null;
    columns: { name: string; type: string; doc: string }[];
  }[];
  functions: { name: string; parameters: string; doc: string }[];
}

export interface Script {
  name: string;
  purpose: string;
  sql: string;
  params: { name: string; default: Value; doc: string }[];
}

export interface Source {
  text: string;
  stale: boolean; // The file is newer than the binary.
}

// How a call fails as a whole. One query's failure is a Result.
export class BackendError extends Error {
  readonly kind: string;

  constructor({ kind, message }: Failure) {
    super(message);
    this.kind = kind;
  }
}

export interface Backend {
  // Runs all at one instant of the program, and gives a result for each.
  query(queries: Query[], signal?: AbortSignal): Promise<Result[]>;
  status(): Promise<Status>;
  schema(): Promise<Schema>;
  scripts(): Promise<Script[]>;
  // Null when the file is not to be had.
  source(path: string): Promise<Source | null>;
  // The whole result, however long.
  csv(query: Query, signal: AbortSignal): Promise<Blob>;
  // These four are called only while status() says live. save() gives the new file's path.
  pause(): Promise<void>;
  resume(): Promise<void>;
  save(): Promise<string>;
  mark(): Promise<void>; // Makes this moment the baseline.
}
