// The server answers every question with a table.
import { useLayoutEffect, useState } from "preact/hooks";
import { field, generation } from "./state";

export type Cell = string | number | null;

export type ColumnType =
  | "text"
  | "integer"
  | "count"
  | "duration"
  | "time"
  | "bytes"
  | "bandwidth"
  | "percent"
  | "real"
  | "address";

export interface Column {
  name: string;
  type: ColumnType;
  help: string;
  is_detail: boolean;
  /** Left out where no row has a value. */
  is_optional?: boolean;
}

export type Row = Record<string, Cell>;

export interface Table<Shape = Row> {
  columns: Column[];
  rows: Shape[];
  notes: string[];
  /** Null where there are more rows than were counted. */
  total: number | null;
}

export type Parameters = Record<string, Cell | undefined>;

export interface Question {
  path: string;
  parameters?: Parameters;
  /** Makes it a POST. */
  body?: string;
  /** The answer does not depend on the capture, so it is not asked again as that grows. */
  isSteady?: boolean;
  signal?: AbortSignal;
}

export class Refusal extends Error {
  constructor(
    message: string,
    readonly remedy = "",
  ) {
    super(message);
  }
}

function addressOf({ path, parameters }: Question): string {
  const entries = Object.entries({ capture: field("capture"), ...parameters });
  const given = entries.filter(([, value]) => (value ?? "") !== "");
  return `/api/${path}?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}`;
}

async function send(question: Question): Promise<Response> {
  const response = await fetch(addressOf(question), {
    method: question.body === undefined ? "GET" : "POST",
    headers: { Authorization: `Bearer ${localStorage.getItem("token")}` },
    body: question.body,
    signal: question.signal,
  }).catch(() => {
    throw new Refusal("the server does not answer", "start `hetscope view` again");
  });
  if (response.ok) return response;
  const { message, remedy } = await response.json().catch(() => ({}));
  throw new Refusal(message ?? response.statusText, remedy);
}

export async function ask<Shape = Row>(question: Question): Promise<Table<Shape>> {
  const { cells: matrix, ...table }: Omit<Table, "rows"> & { cells: Cell[][] } = await (
    await send(question)
  ).json();
  const rows = matrix.map((cells) => {
    const row: Row = {};
    table.columns.forEach((column, index) => {
      row[column.name] = cells[index] ?? null;
    });
    return row as Shape;
  });
  return { ...table, rows };
}

export async function askFile(question: Question): Promise<Blob> {
  return (await send(question)).blob();
}

export async function saveFile(question: Question, fileName: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await askFile(question));
  link.download = fileName;
  link.click();
  URL.revokeObjectURL(link.href);
}

export function saveCsv(question: Question, name: string) {
  return saveFile({ ...question, parameters: { ...question.parameters, csv: 1 } }, `${name}.csv`);
}

export interface Answer<Value> {
  /** While the next one loads, the value before stays, so that nothing flickers. */
  value?: Value;
  refusal?: Refusal;
  isLoading: boolean;
}

/**
 * Loads again when the key changes or the capture grows. One load runs at a time and the latest
 * wish follows it, so dragging never piles work up on the server.
 */
export function useLoad<Value>(
  key: string | null,
  load: () => Promise<Value>,
  isSteady = false,
): Answer<Value> {
  const wanted = key === null || isSteady ? key : `${field("capture")} ${generation.value} ${key}`;
  const [done, setDone] = useState<{ key?: string; value?: Value; refusal?: Refusal }>({});
  const [running] = useState({ isRunning: false });
  useLayoutEffect(() => {
    if (wanted === null || wanted === done.key || running.isRunning) return;
    running.isRunning = true;
    load()
      .then(
        (value) => ({ value }),
        (refusal: Refusal) => ({ refusal }),
      )
      .then((outcome) => {
        running.isRunning = false;
        setDone({ key: wanted, ...outcome });
      });
  });
  if (wanted === null) return { isLoading: false };
  return { value: done.value, refusal: done.refusal, isLoading: wanted !== done.key };
}

export function useTable<Shape = Row>(question: Question | null): Answer<Table<Shape>> {
  return useLoad(
    question && JSON.stringify(question),
    () => ask<Shape>(question as Question),
    question?.isSteady,
  );
}

/** A pattern that only this name matches, where the name itself would match longer ones too. */
export function exactly(name: string): string {
  return name.replace(/^.|[*?[\\]/g, (character) => `[\\${character}]`);
}
