// A run, indexed so that showing any part of it takes no time that grows with its length.
//
// A position is the number of steps taken: 0 is the initial state, and step N leads to position N.

import type { Action, Binding, Change, Standing, Step } from "../gen/racewalk/v1/trace_pb";
import type { Run } from "./result";

/** A process from its start to its removal. Its pid can be another's before and after that. */
export interface Life {
  pid: number;
  name: string;
  /** The first position at which it exists, and the first at which it is gone. */
  born: number;
  gone: number;
  lane: number;
  variables: Map<string, Variable>;
  atEnd?: Standing;
}

interface Variable {
  name: string;
  first: string;
  /** The positions at which it has just been stored to, in order, and what it then holds. */
  positions: number[];
  values: string[];
}

/** One statement. */
export interface Row {
  position: number;
  step: Step;
  action: Action;
  life: Life;
  opensStep: boolean;
}

export interface Message {
  /** The rows of its send and its receive. */
  from: number;
  to: number;
}

export interface Reading {
  name: string;
  value: string;
  /** What it held before the latest step, if that stored to it. */
  before?: string;
}

export class Timeline {
  readonly rows: Row[] = [];
  readonly lives: Life[] = [];
  /** Each lane's first process. */
  readonly lanes: Life[] = [];
  readonly messages: Message[] = [];
  readonly globals = new Map<string, Variable>();
  /** In characters. */
  readonly longestStatement: number = 0;
  /** Whether marks would tell the steps that matter from others. */
  readonly isMarked: boolean;
  /** For each step its first row, and last the number of rows. */
  private readonly starts: number[] = [];
  private readonly alive = new Map<number, Life>();

  constructor(run: Run) {
    const sends = new Map<bigint, number>();
    for (const [index, step] of run.steps.entries()) {
      this.starts.push(this.rows.length);
      for (const action of step.actions) {
        const { transfer } = action;
        const sent = transfer && sends.get(transfer.id);
        if (transfer?.sends) sends.set(transfer.id, this.rows.length);
        else if (sent !== undefined) this.messages.push({ from: sent, to: this.rows.length });
        this.longestStatement = Math.max(this.longestStatement, action.statement.length);
        this.add(index + 1, step, action);
      }
    }
    this.starts.push(this.rows.length);
    this.isMarked = run.steps.some((step) => step.matters) && run.steps.some((step) => !step.matters);
    for (const standing of run.processes) this.life(standing.pid, standing.process).atEnd = standing;
    for (const binding of run.values) {
      // Putting each in anew leaves them in the order of their declarations.
      const variable = this.variable(binding, binding.value);
      const variables = this.variablesOf(binding.pid);
      variables.delete(keyOf(binding));
      variables.set(keyOf(binding), variable);
    }
    this.assignLanes();
  }

  /** The rows of the step that leads to a position, from the first to one past the last. */
  rowsOf(position: number): [number, number] {
    return [this.starts[position - 1] ?? 0, this.starts[position] ?? 0];
  }

  private add(position: number, step: Step, action: Action): void {
    const life = this.life(action.pid, action.process);
    this.rows.push({ position, step, action, life, opensStep: this.starts.at(-1) === this.rows.length });
    if (action.starts) this.life(action.starts.pid, action.starts.process).born = position;
    for (const change of action.changes) {
      const variable = this.variable(change, change.before);
      if (variable.positions.at(-1) === position) variable.values.pop();
      else variable.positions.push(position);
      variable.values.push(change.after);
    }
    if (action.exits) {
      life.gone = position;
      this.alive.delete(action.pid);
    }
  }

  /** A process can be written to before a statement of its own gives its name. */
  private life(pid: number, name?: string): Life {
    let life = this.alive.get(pid);
    if (!life) {
      life = { pid, name: "process", born: 0, gone: Infinity, lane: 0, variables: new Map() };
      this.alive.set(pid, life);
      this.lives.push(life);
    }
    life.name = name ?? life.name;
    return life;
  }

  private variablesOf(pid: number | undefined): Map<string, Variable> {
    return pid === undefined ? this.globals : this.life(pid).variables;
  }

  private variable(of: Change | Binding, first: string): Variable {
    const variables = this.variablesOf(of.pid);
    const variable = variables.get(keyOf(of)) ?? { name: of.name, first, positions: [], values: [] };
    variables.set(keyOf(of), variable);
    return variable;
  }

  private assignLanes(): void {
    const lanes = new Map<string, number>();
    for (const life of this.lives.sort((one, other) => one.pid - other.pid)) {
      const key = `${life.name} ${life.pid}`;
      life.lane = lanes.get(key) ?? this.lanes.push(life) - 1;
      lanes.set(key, life.lane);
    }
  }
}

/** A channel's contents have the same name as the variable that refers to it. */
function keyOf({ name, channelNumber }: Change | Binding): string {
  return channelNumber === undefined ? name : `${name} holds`;
}

export function readAt(variables: Map<string, Variable>, position: number): Reading[] {
  return Array.from(variables.values(), ({ name, first, positions, values }) => {
    const stores = countUpTo(positions, position);
    const before = positions[stores - 1] === position ? (values[stores - 2] ?? first) : undefined;
    return { name, value: values[stores - 1] ?? first, before };
  });
}

/** How many of some rising numbers are no larger than a bound. */
function countUpTo(rising: number[], bound: number): number {
  let [low, high] = [0, rising.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((rising[middle] ?? Infinity) <= bound) low = middle + 1;
    else high = middle;
  }
  return low;
}
